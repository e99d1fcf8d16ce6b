"""Generated from the table of routes: each form that writes does so once, whatever the finger or the network does."""

import html
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pursefold.core import clock
from pursefold.settings import Settings
from pursefold.users.calendar_feeds import replace_feed
from pursefold.users.sessions import start_session
from pursefold.users.tokens import list_grants, set_paused
from pursefold_web.pages.routes import PAGES
from pursefold_web.ui.guards import SESSION_COOKIE
from tests.support.browser import add_member, click_anew, plain_browser, watched_page
from tests.support.dashboard import TODAY, addresses_in, crawl
from tests.support.network import Network
from tests.support.notifying import add_unreadable_webhook
from tests.support.oauth import App
from tests.support.people import code_in, invite, post_as
from tests.support.planning import await_review
from tests.support.samples import furnish
from tests.support.server import PASSWORD, running_server

B = "/budgets/{budget}"
ROUTES = [route for route in PAGES.routes if "POST" in route.methods]
_CALLS_A_BANK = "It needs a bank's answer. Its form is sent like any other, and tests/bank_sync has the rest."
_AFTER_A_SYNC = "It is shown only after a sync with a bank."
_PASSKEY = "It needs a passkey, and test_passkeys.py has one."
_FACTOR = "It needs an authenticator app, and test_second_step.py has one."
NOT_TRIED = {
    B + "/add": "Its saves wait on the device, in place of the notice. test_offline.py tries them.",
    B + "/rules/preview": "It writes nothing.",
    B + "/receipts/read": "It writes nothing.",
    B + "/first-budget/preview": "It writes nothing.",
    **{f"/notifications/push/{state}": "A script sends it, and twice is as once." for state in ("on", "off")},
    "/login/{provider}/link": "It writes nothing, and leads to a sign-in provider.",
    **dict.fromkeys(("/login/with-passkey", "/account/passkeys/new", "/account/passkeys/{passkey}/remove"), _PASSKEY),
    **dict.fromkeys(("/login/second-step", "/account/authenticator/remove", "/account/recovery-codes"), _FACTOR),
    "/account/authenticator": _FACTOR,
    "/account/identities/{identity}/unlink": "It is shown only after signing in through a provider.",
    **{B + f"/banks/{path}": _CALLS_A_BANK for path in ("new", "sync")},
    **{B + f"/banks/{{link}}/{path}": _CALLS_A_BANK for path in ("consent", "accounts", "find", "credentials", "copy")},
    **{B + f"/banks/{{link}}/{path}": _AFTER_A_SYNC for path in ("dismiss", "skipped/dismiss", "balance")},
}
STATEMENT = {
    "name": "checking.csv",
    "mimeType": "text/csv",
    "buffer": b"Date,Payee,Amount\n2026-03-20,Hardware,-17.35\n",
}
RECEIPT = {"name": "receipt.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4\n%%EOF"}
# What is typed into a form's fields of these names, in place of what they hold.
TYPED = {"name": "Fresh", "notes": "Typed", "password": PASSWORD, "email": "new@example.com", "today": TODAY}


@dataclass
class Way:
    """How to fill in a route's form, where `TYPED` and the main button are not enough."""

    typed: dict = field(default_factory=dict)
    first: Callable = lambda page: None
    who: str | None = "owner"
    changes_data: bool = True
    ends_sign_in: bool = False  # So a Retry after a lost reply can only be told to sign in.


def select_a_transaction(page):
    page.get_by_role("link", name="All accounts").click()
    page.locator(".transaction.unreviewed .pick input").first.click()


def write_a_rule(page):
    page.locator("#conditions .values input").first.fill("Market")
    page.locator("#actions .values input").first.fill("Food")


WAYS = {
    "/display": Way(changes_data=False),
    "/login": Way({"email": "{email}"}, who=None, changes_data=False),
    "/signup": Way(who=None),
    "/reset": Way(who=None),
    "/invitation": Way(who="outsider"),
    "/account/delete": Way({"confirm": "{outsider}"}, who="outsider", ends_sign_in=True),
    "/connections/tokens/new": Way({"all_budgets": "yes"}),
    "/connections/{grant}/limits": Way({"largest_amount": "250"}),
    "/connections/{grant}/lower": Way({"access": "read"}),
    B + "/rules/new": Way(first=write_a_rule),
    B + "/envelopes/{category}/target": Way({"amount": "3.10"}),
    "/account/password": Way({"password": f"{PASSWORD} again"}),
    "/budgets/import": Way({"file": "archive"}),
    B + "/settings/month-start": Way({"month_start_day": "25"}),
    B + "/settings/webhooks": Way({"url": "https://hooks.example/budget"}),
    B + "/leave": Way(who="editor"),
    B + "/delete": Way({"confirm": "Home"}),
    B + "/transactions": Way({"out": "3.10"}),
    B + "/transactions/{transaction}/attachments": Way({"file": "receipt"}),
    B + "/selection": Way(first=select_a_transaction),
    B + "/selection/accept": Way(first=select_a_transaction),
    B + "/selection/delete": Way(first=select_a_transaction),
    B + "/accounts/{account}/import": Way({"file": "statement"}),
    B + "/imports": Way({"file": "statement"}),
    B + "/months/{month}/categories/{category}": Way({"amount": "3.10"}),
}

# Opens whatever hides the form, and gives the button that sends it.
SHOW_BUTTON = """(address) => {
    const isUsable = (one) => one.type === "submit" && !one.disabled && one.tabIndex >= 0;
    const buttonOf = (sender) => {
        const buttons = sender.matches("button") ? [sender] : [...sender.elements].filter(isUsable);
        const field = sender.querySelector("input:not([type=hidden])");
        return buttons.find((one) => one.matches(".primary")) ?? buttons[0] ?? field;
    };
    const button = [...document.querySelectorAll("form[method=post], button[hx-post]")]
        .filter((one) => (one.getAttribute("action") ?? one.getAttribute("hx-post") ?? address) === address)
        .map(buttonOf).find(Boolean);
    for (let part = button; part; part = part.parentElement) {
        if (part.matches("details")) part.open = true;
        if (part.matches(".popup")) part.showPopover();
    }
    return button;
}"""
FILL_IN = """(button, typed) => {
    for (const field of button.matches("[hx-post]") ? [] : button.form.elements) {
        if (!field.name || ["hidden", "submit", "file"].includes(field.type)) continue;
        const wanted = typed[field.name];
        const isMissing = field.validity.valueMissing || field.selectedOptions?.[0]?.text === "Choose…";
        if (wanted === undefined && !isMissing) continue;
        const isWanted = (option) => option.value && option.text.includes(wanted ?? "");
        if (field.matches("select")) field.value = [...field.options].find(isWanted)?.value ?? "";
        else if (["checkbox", "radio"].includes(field.type)) field.checked = [undefined, field.value].includes(wanted);
        else field.value = wanted ?? (field.closest(".date-field") ? typed.today : "5");
        field.dispatchEvent(new Event("input", { bubbles: true }));
    }
}"""
IS_AT_REST = """() => document.readyState === "complete" && !document.querySelector("[data-busy], .htmx-request")"""


class Installation:
    """A server with some of everything, which can be put back as it was."""

    def __init__(self, server, network, folder):
        self.server, self.network = server, network
        self.users = {"owner": (owner := server.new_user()), "outsider": server.new_user(), None: None}
        self.home = home = _with_something_for_every_form(furnish(owner.new_household()))
        self.users["editor"] = add_member(home, "editor")
        self.sessions = {who: start_session(user.caller) for who, user in self.users.items() if user}
        for _ in range(2):
            start_session(owner.caller)
        owner.token("guarded", name="Paused")
        self.paused = next(one.id for one in list_grants(owner.caller) if one.name == "Paused")
        set_paused(owner.caller, self.paused, True)
        replace_feed(owner.caller, home.id, False, "en")
        self.words = {"email": owner.email, "outsider": self.users["outsider"].email}
        self.pages = self._pages()
        (self.path,) = folder.glob("*.db")
        self.original, self.resets = sqlite3.connect(":memory:"), 0
        with closing(sqlite3.connect(self.path)) as database:
            database.backup(self.original)

    def _pages(self):
        home, owner = self.home, self.users["owner"]
        newcomer = code_in(post_as(owner, "/admin/invitations"))
        reset = code_in(post_as(owner, f"/admin/users/{self.users['outsider'].caller.user_id}/reset-link"))
        budget, month = f"/budgets/{home.id}", f"/budgets/{home.id}/months/{TODAY[:7]}"
        envelopes = [f"{month}?category={one['id']}" for one in home.items("/categories")]
        edits = [f"{budget}/transactions?edit={one['id']}" for one in home.rows()]
        consent = App(owner, redirect_uris=[f"{self.server.url}/display"]).address(redirect_uri=None)
        schedules = [f"{budget}/schedules/{one['id']}" for one in home.items("/schedules")]
        payees, accounts = ({one["name"]: one["id"] for one in home.items(path)} for path in ("/payees", "/accounts"))
        agent = home.seen_with(name="Agent")
        agent.post("/tags", name="latest")
        cleared = sum(Decimal(one["amount"]) for one in home.rows(account="Checking", end_date=TODAY) if one["cleared"])
        after_a_choice = [
            "/transactions?search=market",
            f"/accounts/{accounts['Francs']}",
            f"/months/{TODAY[:7]}?panel=cover",
            f"/payees/merge?payee={payees['Unused']}&payee={payees['Kiosk']}",
            f"/review?payee={payees['Bakery']}&category={home.get('/categories/Food')['id']}",
            f"/accounts/{accounts['Checking']}?reconcile=1&bank={cleared}&as_of=2026-03-25",
            f"/activity/undo-all?actor={home.items('/changes')[0]['made_by']['id']}&since=2026-03-01",
        ]
        starts = {
            "owner": [*envelopes, *edits, *schedules, consent, *(budget + path for path in after_a_choice)],
            "editor": [f"{budget}/members", f"{budget}/settings"],
            "outsider": [f"/invitation?code={invite(home)}", "/account/delete"],
            None: ["/login", f"/invitation?code={newcomer}", f"/reset?code={reset}"],
        }
        starts["owner"].append(f"/connections/{self.paused}")
        pages, linked = {}, addresses_in(home)
        for who, addresses in starts.items():
            with plain_browser(self.server) as client:
                client.cookies.update({SESSION_COOKIE: self.sessions[who]} if who else {})
                pages[who] = crawl(client, linked) if who == "owner" else {}
                pages[who] |= {address: client.get(address) for address in addresses}
                self.archive = client.get(f"{budget}/export").content if who == "owner" else self.archive
        return pages

    def find_form(self, path, way):
        """The address of a page that shows it, and the address that it posts to."""
        for address, reply in self.pages[way.who].items():
            if reply.is_success and "html" in reply.headers["Content-Type"]:
                for tag in _senders_in(reply.text):
                    named = re.search(r'(?:action|hx-post)="([^"]*)"', tag)
                    action = html.unescape(named[1]) if named else address
                    if next(one.path for one in ROUTES if one.path_regex.match(urlsplit(action).path)) == path:
                        return address, action
        pytest.fail(f"No page shows a form for {path}. Furnish what it needs, or list it in NOT_TRIED.")

    def reset(self):
        self.network.fault, self.network.posts = None, 0
        self.resets += 1
        with closing(sqlite3.connect(self.path)) as database, database:
            self.original.backup(database)
            # The server keeps what it has derived under a budget's version.
            database.execute("UPDATE budgets SET version = version + ?", [self.resets * 100])

    def contents(self):
        """Without the tables that are written in the background."""
        with closing(sqlite3.connect(self.path)) as database:
            names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            return {
                name: database.execute(f"SELECT * FROM {name}").fetchall()
                for name in names
                if name not in ("backups", "erasures", "leases", "read_counts")
            }


def _senders_in(page):
    """The opening tags of the forms that can be sent, and of the buttons that post by themselves."""
    forms = re.findall(r'(?s)(<form\b[^>]*method="post"[^>]*>)(.*?)</form>', page)
    usable = [tag for tag, inside in forms if re.search(r"<button(?![^>]*disabled)", inside) or "saves-itself" in tag]
    return usable + re.findall(r"<button\b[^>]*hx-post[^>]*>", page)


def _with_something_for_every_form(home):
    add_unreadable_webhook(home)
    home.post("/accounts", name="Old")
    home.post("/accounts/Old/close")
    home.post("/payees", name="Unused")
    home.post("/payees", name="SQ *BLUE HERON 0423")
    home.budget("2026-02", Food="10.00")
    for payee in ("Bakery", "Butcher"):
        for day in range(1, 6):
            home.add(f"-{len(payee)}.0{day}", "Food", f"2026-03-0{day}", payee=payee)
        await_review(home, [home.add(f"-{len(payee)}.50", None, "2026-03-20", payee=payee)])
    home.add("-12.00", "Fun", "2026-03-24", payee="Club")
    monthly = {"start": "2026-03-25", "frequency": "monthly"}
    home.post("/schedules", name="Club", account="Checking", payee="Club", amount="-19.00", recurrence=monthly)
    return home


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    network, folder = Network(), tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: datetime.fromisoformat(f"{TODAY}T12:00Z"))
        with running_server(Settings(data_dir=folder, rate_limit=False), network.around) as server:
            yield Installation(server, network, folder)


@pytest.fixture(scope="module")
def tab(browser, installation):
    """One for all forms, so that the scripts are fetched once."""
    with watched_page(browser, installation.server, double_clicks=True) as page:
        page.clock.install()
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


def open_form(page, installation, path):
    """Puts everything back, and fills in the form. Returns its button."""
    way = WAYS.get(path, Way())
    address, action = installation.find_form(path, way)
    page.goto("/healthz")
    page.evaluate("sessionStorage.clear()")
    installation.reset()
    page.context.clear_cookies()
    if way.who:
        session = {"name": SESSION_COOKIE, "value": installation.sessions[way.who], "url": installation.server.url}
        page.context.add_cookies([session])
    page.goto(address)
    way.first(page)
    button = page.evaluate_handle(SHOW_BUTTON, action)
    typed = {name: text.format(**installation.words) for name, text in (TYPED | way.typed).items()}
    button.evaluate(FILL_IN, typed)
    if "file" in typed:
        archive = {"name": "home.zip", "mimeType": "application/zip", "buffer": installation.archive}
        files = {"archive": archive, "statement": STATEMENT, "receipt": RECEIPT}
        page.locator("[name=file]").set_input_files(files[typed["file"]])
    if typed.get("file") == "statement":
        page.locator("[name=previewed]").wait_for(state="attached")
        button = page.evaluate_handle(SHOW_BUTTON, action)
    page.wait_for_function(IS_AT_REST)
    page.evaluate("sessionStorage.clear()")
    installation.network.posts = 0
    return button


def press(page, button):
    """Returns where it clicked. A form of one field has no button."""
    if button.evaluate("(button) => button.matches('input')"):
        return button.press("Enter")
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    assert box, "The button is not shown."
    page.mouse.click(*(place := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    return place


def errors_on(page):
    return page.locator(".error:not(:empty), #toast-text").all_inner_texts()


def sizes(contents):
    return {name: len(rows) for name, rows in contents.items() if name != "browser_sessions"}


def test_what_is_not_tried_exists():
    assert NOT_TRIED.keys() | WAYS.keys() <= {route.path for route in ROUTES}


@pytest.mark.parametrize("path", [route.path for route in ROUTES if route.path not in NOT_TRIED])
def test_a_form_writes_once(tab, installation, path):
    page, network, notice = tab, installation.network, tab.locator("#unsaved")
    way = WAYS.get(path, Way())

    # The second click comes when the answer to the first is there, which is the worst moment.
    button = open_form(page, installation, path)
    before = installation.contents()
    place = press(page, button)
    page.wait_for_function(IS_AT_REST)
    once = installation.contents()
    has_changed = once | {"sent_forms": []} != before | {"sent_forms": []}
    assert has_changed or not way.changes_data, errors_on(page)
    assert not notice.is_visible()
    if place:
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    else:
        page.keyboard.press("Enter")
    page.wait_for_function(IS_AT_REST)
    assert (network.posts, installation.contents()) == (1, once)

    def retry(fault):
        network.fault, network.is_down = fault, False
        with page.expect_request(lambda request: request.method == "POST"):
            click_anew(notice.get_by_role("button", name="Retry"))

    button = open_form(page, installation, path)
    before, network.fault = installation.contents(), "502"
    press(page, button)
    expect(notice).to_contain_text("The server did not answer")

    retry("stall")
    expect(notice).to_be_hidden()
    # Slow work may last for as long as the server answers anything.
    network.is_down = page.locator("#toast-working").text_content() != ""
    page.clock.fast_forward(9000)
    expect(notice).to_contain_text("No answer has come")
    assert installation.contents() == before

    retry("lost reply")
    expect(notice).to_contain_text("The server did not answer")
    written = installation.contents()
    assert sizes(written) == sizes(once)

    retry(None)
    page.wait_for_function(IS_AT_REST)
    assert (notice.is_visible(), page.locator("#toast-signed-out").is_visible()) == (way.ends_sign_in,) * 2
    cookies = {"browser_sessions": [], "known_devices": []}  # Those of a lost reply never arrived.
    assert installation.contents() | cookies == written | cookies
    # A link or a token is shown only once, and the form says so.
    assert [text for text in page.locator(".error:not(:empty)").all_inner_texts() if "already done" not in text] == []
