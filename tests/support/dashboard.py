"""Finding every page of the dashboard, for a household that is hard to show."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

from pursefold.notifications.checking_job import check_budget
from pursefold_web.pages.routes import PAGES
from tests.support.browser import plain_browser
from tests.support.hints.banks import add_link
from tests.support.notifying import add_unreadable_webhook
from tests.support.samples import furnish

MARKUP = "<img src=x onerror=alert(1)>\"'{{7*7}}"
LONG = "Unbroken" * 10
TODAY = "2026-03-25"
ROUTES = [route for route in PAGES.routes if "GET" in route.methods]
_LISTINGS = {"category": "categories"} | {
    kind: f"{kind}s" for kind in ("account", "group", "payee", "tag", "transaction", "rule", "schedule", "proposal")
}


def awkward_household(user):
    """Some of everything, in which each name and note is long and holds markup, with large negative amounts."""
    home = furnish(user.new_household(f"{MARKUP}{LONG}"))
    home.add("-98765432.10", "Fun", TODAY, payee="Dear", notes=f"{MARKUP}{LONG}")
    home.add("-12345678.90", None, TODAY, "Savings", payee="Unknown", notes=MARKUP)
    for kind in ("accounts", "groups", "categories", "payees", "tags", "schedules"):
        for row in home.items(f"/{kind}"):
            home.patch(f"/{kind}/{row['id']}", name=f"{MARKUP}{row['name']}{LONG}")
    home.seen_with(name=f"{MARKUP}{LONG}").post("/payees", name=MARKUP)
    home.seen_with("propose", name=f"{MARKUP} asks").post("/payees", name=f"{MARKUP} proposed")
    proposer = home.seen_with("propose")
    rejected = proposer.post("/transactions", account=home.items("/accounts")[0]["id"], amount="-12.34")
    with plain_browser(home.server, user) as web:
        web.post(f"/budgets/{home.id}/proposals", data={"shown": rejected["id"], "reject": rejected["id"]})
    add_unreadable_webhook(home)
    check_budget(home.server.site, home.id)
    assert rejected["id"] not in [one["id"] for one in home.items("/proposals")]
    return home


def route_of(address):
    return next((route.path for route in ROUTES if route.path_regex.match(urlsplit(address).path)), None)


def links_in(page):
    found = re.findall(r'<(?:a|button)\b[^>]*?\b(?:href|hx-get)="(/[^"#]*)', page)
    return [html.unescape(link) for link in found]


def is_page(reply):
    return reply.text.lstrip().startswith("<!doctype html>")


def crawl(client, addresses):
    """The replies to these addresses and to all that they link to, with one address of each kind."""
    replies, kinds, waiting = {}, set(), list(addresses)
    while waiting:
        address = waiting.pop(0)
        if (kind := _kind_of(address)) not in kinds:
            kinds.add(kind)
            replies[address] = reply = client.get(address)
            waiting += links_in(reply.text) if "html" in reply.headers.get("Content-Type", "") else []
    return replies


def addresses_in(home):
    """Each route that the budget's lists have the ids for. A crawl finds the others."""
    ids = {"budget": home.id, "month": TODAY[:7], "link": add_link(home), "picture": "home.png"}
    ids |= {kind: home.items(f"/{listing}")[0]["id"] for kind, listing in _LISTINGS.items()}
    of_one_kind = {"loan": "/loan", "investment": ""}
    return [
        *(f"/budgets/{home.id}/transactions/{one['id']}/attachments" for one in home.rows() if one["attachments"]),
        *(
            f"/budgets/{home.id}/accounts/{one['id']}{of_one_kind[one['kind']]}?{one['kind']}=1"
            for one in home.items("/accounts")
            if one["kind"] in of_one_kind
        ),
        *(route.path.format(**ids) for route in ROUTES if route.param_convertors.keys() <= ids.keys()),
    ]


def _kind_of(address):
    """Ids and filters change what a page shows, but not how. Only some parts of a query open another form."""
    parts = urlsplit(address)
    filters = {"start_date", "end_date", "category", "payee", "tag", "account", "month", "actor", "cursor", "next"}
    opens = sorted({name for name, _ in parse_qsl(parts.query)} - filters)
    return re.sub(r"\b[a-z]{1,3}_[0-9a-z]{12}\b|\d{4}-\d\d", "", parts.path), *opens[:1]
