"""Generated from the app's own routes, so that a new page is covered without anyone remembering it."""

import re

import pytest

from pursefold.services.people.tokens import list_grants
from pursefold_web.pages.routes import PAGES
from tests.support.browser import add_member, plain_browser

ROUTES = [(method, route.path) for route in PAGES.routes for method in route.methods]
OPEN_TO_ALL = {"/setup", "/login", "/logout", "/docs"}
POSTS = [path for method, path in ROUTES if method == "POST"]
IDS = {"budget", "account", "category", "transaction", "grant"}

# One form that every page would accept, so that only a guard can be the cause of a refusal.
FORM = {"name": "New", "group": "Living", "account": "Checking", "date": "2026-03-11", "cleared": "true"}
FORM |= {"amount": "7", "out": "7"}


def fields_in(path):
    return set(re.findall(r"{(\w+)}", path))


def ids_in(home):
    return {
        "budget": home.id,
        "month": "2026-03",
        "account": home.items("/accounts")[0]["id"],
        "category": home.items("/categories")[0]["id"],
        "transaction": home.add("-1.00", "Food")["id"],
        "grant": list_grants(home.user.caller)[0].id,
    }


def send(client, method, path, ids, **options):
    return client.request(method, path.format(**ids), data=FORM if method == "POST" else None, **options)


def test_the_form_of_these_tests_is_accepted_from_the_owner(web, home):
    ids = ids_in(home)
    for path in [path for path in POSTS if "budget" in fields_in(path)]:
        before = home.version()
        assert send(web, "POST", path, ids).status_code == 303, path
        assert home.version() == before + 1, path


def test_a_stranger_is_sent_to_sign_in(stranger, home):
    ids = ids_in(home)
    before = home.version()
    for method, path in [route for route in ROUTES if route[1] not in OPEN_TO_ALL]:
        reply = send(stranger, method, path, ids)
        assert (reply.status_code, reply.headers["Location"].partition("?")[0]) == (303, "/login"), path
        assert send(stranger, method, path, ids, headers={"HX-Request": "true"}).status_code == 401, path
        assert send(stranger, method, path, ids, headers={"Authorization": f"Bearer {home.token}"}).status_code == 303
    assert home.version() == before


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "https://example.com"},
        {"Origin": "https://example.com", "Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_a_post_needs_proof_that_it_comes_from_our_page(web, home, headers):
    ids = ids_in(home)
    before = home.version()
    del web.headers["Origin"]
    for path in POSTS:
        reply = send(web, "POST", path, ids, headers=headers)
        assert (reply.status_code, "Origin" in reply.text) == (403, True), path
    assert home.version() == before
    assert web.get("/budgets").status_code == 200


def test_another_tenants_id_answers_as_an_unknown_one(server, web, home):
    other = server.new_user().new_household("Secret")
    own, foreign = ids_in(home), ids_in(other)
    before = home.version(), other.version()
    for method, path in ROUTES:
        assert fields_in(path) <= own.keys(), f"add the ids of {path} to ids_in"
        for field in fields_in(path) & IDS:
            unknown = foreign[field].partition("_")[0] + "_" + "0" * 12
            theirs, nobodys = (send(web, method, path, own | {field: id_}) for id_ in (foreign[field], unknown))
            assert theirs.status_code == 404, (path, field)
            assert theirs.text.replace(foreign[field], unknown) == nobodys.text, (path, field)
    assert (home.version(), other.version()) == before


def test_a_viewer_sees_no_form_and_can_change_nothing(server, home):
    viewer, ids = add_member(home, "viewer"), ids_in(home)
    before = home.version()
    with plain_browser(server, viewer) as client:
        for method, path in [route for route in ROUTES if "budget" in fields_in(route[1])]:
            reply = send(client, method, path, ids, params={"edit": ids["transaction"]})
            if method == "POST" or path.endswith("/new"):
                assert reply.status_code == 403, path
            elif not path.endswith("/import-report"):
                assert reply.status_code == 200, path
                assert "hx-post" not in reply.text, path
    assert home.version() == before


@pytest.mark.parametrize("junk", ["", "\0", "<b>" * 4000, "-1e999"], ids=["blank", "nul", "long", "huge"])
def test_junk_gets_an_answer_and_no_crash(web, home, junk):
    ids = ids_in(home)
    typed = [*FORM, "payee", "category", "notes", "in", "line", "starting_balance", "currency", "email", "next"]
    asked = ["search", "in", "category", "start_date", "cursor", "edit", "payee", "hidden", "uncategorized", "code"]
    for method, path in [route for route in ROUTES if route[1] not in ("/login", "/logout")]:
        for name in typed if method == "POST" else asked:
            options = {"data": FORM | {name: junk}} if method == "POST" else {"params": {name: junk}}
            assert web.request(method, path.format(**ids), **options).status_code < 500, (path, name)
        for field in fields_in(path):
            assert send(web, method, path, ids | {field: "%00x"}).status_code in (404, 422), (path, field)
