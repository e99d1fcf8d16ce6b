"""Generated from the routes about people, so that a new one is covered without anyone remembering it."""

import re

import pytest

from pursefold.core.context import reading
from pursefold.domain.errors import Forbidden
from pursefold.users import administration, connections, factors, identities, invitations, members, passwords, sessions
from pursefold.users.deletion import delete_account, plan_departure
from pursefold.users.tokens import caller_for_token
from pursefold_web.pages import users
from pursefold_web.pages.routes import PAGES
from tests.support.browser import PHONE, plain_browser
from tests.support.people import get_as, invite, join
from tests.support.server import PASSWORD, running_server

OWN_PAGES = [route for route in PAGES.routes if route.endpoint.__module__.startswith(users.__name__)]
ROUTES = [(method, route.path) for route in OWN_PAGES for method in route.methods]
OPEN_TO_ALL = {("GET", "/invitation"), ("GET", "/login/{provider}"), ("GET", "/login/{provider}/callback")}
OPEN_TO_ALL |= {
    (method, path) for method, path in ROUTES if path in ("/login", "/logout", "/setup", "/signup", "/reset")
}
OPEN_TO_ALL |= {(method, "/login/second-step") for method in ("GET", "POST")}
OPEN_TO_ALL |= {("GET", "/login/passkey-options"), ("POST", "/login/with-passkey"), ("GET", "/bills.ics")}
NO_FRAME = {("GET", "/login/go-on"), ("GET", "/account/passkeys/options")}
IN_BUDGET = [(method, path.removeprefix("/budgets/{budget}")) for method, path in ROUTES if "{budget}" in path]
FOR_ANY_MEMBER = {("GET", "/settings"), ("GET", "/members"), ("POST", "/leave")}
FOR_ANY_MEMBER |= {(method, path) for method, path in IN_BUDGET if path.startswith("/calendar-feed")}
FORM = {"name": "Home", "time_zone": "UTC", "mode": "envelope", "role": "editor", "confirm": "Home"}
MARKUP = "<img/src=x>" + "Unbroken" * 8


@pytest.fixture
def admin(new_settings):
    with running_server(new_settings()) as server:
        yield server.new_user()


def ids_in(home):
    member = join(home).caller.user_id
    invite(home)
    invitation = re.search(r'id="(iv_\w+)"', get_as(home.user, f"/budgets/{home.id}/members").text)[1]
    unknown = {"provider": "none", "identity": "id_000000000000", "session": "s_000000000000"}
    unknown["passkey"] = "pk_000000000000"
    return {"budget": home.id, "member": member, "user": member, "invitation": invitation} | unknown


def send(client, method, path, ids, **options):
    return client.request(method, path.format(**ids), **{"data": FORM if method == "POST" else None} | options)


def test_a_token_opens_none_of_these_pages(stranger, home):
    ids = ids_in(home)
    stranger.headers["Authorization"] = f"Bearer {home.token}"
    stranger.cookies["pursefold_session"] = home.token
    for method, path in set(ROUTES) - OPEN_TO_ALL:
        assert send(stranger, method, path, ids).headers.get("Location", "").startswith("/login"), path


def test_the_services_refuse_even_an_administrators_token(admin):
    home = admin.new_budget()
    ids, token = ids_in(home), caller_for_token(admin.server.site, home.token)
    password = passwords.NewPassword(password=PASSWORD)
    calls = {
        members.change_role: (home.id, ids["member"], members.RoleChoice(role="owner")),
        members.hand_over: (home.id, ids["member"]),
        members.remove_member: (home.id, ids["member"]),
        members.leave_budget: (home.id,),
        invitations.invite: (home.id, invitations.NewInvitation(role="editor")),
        invitations.withdraw_invitation: (home.id, ids["invitation"]),
        invitations.accept_invitation: (invite(home),),
        passwords.change_password: (password, "", ()),
        passwords.reset_password: (password,),
        passwords.make_reset_link: (),
        sessions.start_session: (),
        sessions.list_sessions: ("",),
        sessions.revoke_session: (ids["session"],),
        sessions.revoke_other_sessions: ("",),
        identities.link_identity: (identities.ProvenIdentity(issuer="https://id.example", subject="1", email=None),),
        identities.unlink_identity: (ids["identity"],),
        identities.ways_in: (),
        administration.overview: (),
        administration.make_reset_link_for: (ids["user"],),
        administration.set_admin: (ids["user"], True),
        administration.invite_to_server: (),
        administration.withdraw_server_invitation: (ids["invitation"],),
        connections.list_connected: (),
        factors.factors_of: (),
        factors.add_app: (None, "", ""),
        factors.add_passkey: (None, ""),
        factors.remove_app: (),
        factors.remove_passkey: (ids["passkey"],),
        factors.renew_recovery_codes: (),
        factors.reset_factors: (),
        plan_departure: (),
        delete_account: (),
    }
    for function, arguments in calls.items():
        with pytest.raises(Forbidden, match="No token"):
            function(token, *arguments)
    for function in (members.list_members, invitations.list_invitations):
        with reading(token, home.id) as context, pytest.raises(Forbidden, match="No token"):
            function(context)


def test_no_other_site_can_post(web, home):
    ids = ids_in(home)
    for path in [path for method, path in ROUTES if method == "POST"]:
        reply = send(web, "POST", path, ids, headers={"Origin": "https://example.com"})
        assert (reply.status_code, "Origin" in reply.text) == (403, True), path


@pytest.mark.parametrize("role", ["editor", "viewer", None])
def test_only_an_owner_manages_a_budget(server, home, role):
    ids, user = ids_in(home), join(home, role) if role else server.new_user()
    allowed = {"editor": FOR_ANY_MEMBER | {("POST", "/settings")}, "viewer": FOR_ANY_MEMBER, None: set()}[role]
    before = home.version()
    with plain_browser(server, user) as browser:
        for method, path in set(IN_BUDGET) - allowed:
            assert send(browser, method, "/budgets/{budget}" + path, ids).status_code == (403 if role else 404), path
        assert home.version() == before
        assert ids["invitation"] not in browser.get(f"/budgets/{home.id}/members").text
        for method, path in sorted(allowed, key=lambda route: route[1] == "/leave"):
            assert send(browser, method, "/budgets/{budget}" + path, ids).status_code in (200, 303), path


def test_only_an_administrator_administers(admin):
    home = admin.server.new_user().new_budget()
    ids = ids_in(home)
    with plain_browser(admin.server, home.user) as browser:
        for method, path in [route for route in ROUTES if route[1].startswith("/admin")]:
            assert send(browser, method, path, ids).status_code == 403, path


def test_junk_gets_an_answer_and_no_crash(admin):
    ids = ids_in(admin.new_budget())
    names = [
        *FORM,
        "code",
        "next",
        "email",
        "password",
        "one_time_code",
        "passkey",
        "secret",
        "again",
        "back",
        "listed",
        "is_admin",
        "done",
    ]
    with plain_browser(admin.server, admin) as browser:
        for method, path in ROUTES:
            for field in re.findall(r"{(\w+)}", path):
                assert send(browser, method, path, ids | {field: "%00x"}).status_code == 404, (path, field)
        # These two go through whatever the form says, and would end the owner's part in the rest.
        for method, path in [route for route in ROUTES if not route[1].endswith(("/logout", "/hand-over"))]:
            for junk in ("", "\0", "<b>é" * 200):
                options = {"data" if method == "POST" else "params": dict.fromkeys(names, junk)}
                assert send(browser, method, path, ids, **options).status_code < 500, path


def test_names_stay_text_and_fit_a_phone(open_page, admin):
    home = admin.new_budget(MARKUP)
    ids, page = ids_in(home), open_page(admin.server, admin, **PHONE)
    paths = [path.format(**ids) for method, path in set(ROUTES) - OPEN_TO_ALL - NO_FRAME if method == "GET"]
    for path in [*paths, f"/invitation?code={invite(home)}"]:
        page.goto(path)
        assert MARKUP in page.locator("body").text_content(), path
        assert page.locator("img[src=x]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
