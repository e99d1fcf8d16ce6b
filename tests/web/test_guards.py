"""Generated from the app's own routes, so that a new page is covered without anyone remembering it."""

import random

import pytest

from pursefold.store.tables.attachments import Attachment
from pursefold.store.tables.automation import Schedule, StoredRule
from pursefold.store.tables.filters import SavedReport
from pursefold.store.tables.ledger import Account, Category, Group, Payee, Tag, Transaction
from pursefold.store.tables.log import LoggedChange
from pursefold.store.tables.pending import Proposal
from pursefold.users.tokens import list_grants
from pursefold_web.pages.routes import PAGES
from tests.support.browser import add_member, plain_browser
from tests.support.hints.banks import add_link
from tests.support.notifying import add_unreadable_webhook
from tests.support.samples import Samples, furnish, ledger_rows

# Signing in, sharing and consent have guards of their own kind, and tests of their own.
ROUTES = [
    (method, route.path, set(route.param_convertors))
    for route in PAGES.routes
    for method in route.methods
    if ".users." not in route.endpoint.__module__ and not route.path.startswith("/oauth/")
]
POSTS = [path for method, path, _ in ROUTES if method == "POST"]
OPEN_TO_ALL = {"/docs", "/offline", "/worker.js"}

MODELS = {"account": Account, "category": Category, "group": Group, "payee": Payee, "tag": Tag, "rule": StoredRule}
MODELS |= {"transaction": Transaction, "schedule": Schedule, "change": LoggedChange, "proposal": Proposal}
MODELS |= {"saved_report": SavedReport}
NO_IDS = {"month": "2026-03", "chapter": "budgeting", "picture": "home.png"}

# What most forms would accept, so that a guard is the cause of a refusal.
FORM = {"name": "New", "group": "Living", "account": "Checking", "date": "2026-03-11", "cleared": "true"}
FORM |= {"amount": "7", "out": "7", "access": "read", "all_budgets": "yes"}


def ids_in(home):
    samples = Samples(furnish(home))
    ids = {field: samples.ids(model)[0] for field, model in MODELS.items()}
    (with_receipt,) = [one["id"] for one in home.rows() if one["attachments"]]
    ids |= {"transaction": with_receipt, "attachment": samples.ids(Attachment)[0]}
    ids["webhook"] = add_unreadable_webhook(home)
    return ids | NO_IDS | {"budget": home.id, "grant": list_grants(home.user.caller)[0].id, "link": add_link(home)}


@pytest.fixture
def ids(home):
    return ids_in(home)


def send(client, method, path, ids, **options):
    return client.request(method, path.format(**ids), data=FORM if method == "POST" else None, **options)


def test_a_stranger_is_sent_to_sign_in(stranger, home, ids):
    before = home.version()
    for method, path, _ in [route for route in ROUTES if route[1] not in OPEN_TO_ALL]:
        reply = send(stranger, method, path, ids, headers={"Authorization": f"Bearer {home.token}"})
        assert (reply.status_code, reply.headers["Location"].partition("?")[0]) == (303, "/login"), path
        assert send(stranger, method, path, ids, headers={"HX-Request": "true"}).status_code == 401, path
    assert home.version() == before


def test_a_post_needs_proof_that_it_comes_from_our_page(web, home, ids):
    before = home.version()
    del web.headers["Origin"]
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "https://example.com"},
        {"Origin": "https://example.com", "Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        for path in POSTS:
            reply = send(web, "POST", path, ids, headers=headers)
            assert (reply.status_code, "Origin" in reply.text) == (403, True), (path, headers)
    assert home.version() == before
    assert web.get("/budgets").status_code == 200


def test_another_tenants_id_answers_as_an_unknown_one(server, web, home, ids):
    other = server.new_user().new_household("Secret")
    foreign = ids_in(other)
    before, faults = (ledger_rows(home), ledger_rows(other)), []
    for method, path, fields in ROUTES:
        assert fields <= ids.keys(), f"add the ids of {path} to ids_in"
        for field in fields - NO_IDS.keys():
            unknown = foreign[field].partition("_")[0] + "_" + "0" * 12
            theirs, nobodys = (send(web, method, path, ids | {field: id_}) for id_ in (foreign[field], unknown))
            # A form may be found wanting before any id is looked up.
            refusals = (404, 422) if method == "POST" else (404,)
            if theirs.status_code not in refusals or theirs.text.replace(foreign[field], unknown) != nobodys.text:
                faults.append((method, path, field, theirs.status_code))
    assert faults == []
    assert (ledger_rows(home), ledger_rows(other)) == before


def test_a_viewer_sees_no_form_and_can_change_nothing(server, home, ids):
    before, faults = ledger_rows(home), []
    with plain_browser(server, add_member(home, "viewer")) as client:
        for method, path, _ in [route for route in ROUTES if "budget" in route[2]]:
            reply = send(client, method, path, ids, params={"edit": ids["transaction"]})
            offers_a_form = reply.is_success and 'method="post"' in reply.text.partition("<main")[2]
            if offers_a_form or reply.is_server_error or (method == "POST" and not reply.is_client_error):
                faults.append((method, path, reply.status_code))
    assert faults == []
    assert ledger_rows(home) == before


@pytest.mark.parametrize("junk", ["", "\0", "<b>" * 300, "-1e999"], ids=["blank", "nul", "long", "huge"])
def test_junk_gets_an_answer_and_no_crash(web, ids, junk):
    typed = [*FORM, "payee", "category", "notes", "in", "line", "starting_balance", "currency", "approve", "since"]
    asked = ["search", "category", "start_date", "end_date", "cursor", "edit", "payee", "actor", "transaction", "month"]
    rng, crashes = random.Random(junk), []
    for method, path, fields in ROUTES:
        names = typed if method == "POST" else asked
        for some in (names, rng.sample(names, 3), rng.sample(names, 3)):
            spoiled = dict.fromkeys(some, junk)
            options = {"data": FORM | spoiled} if method == "POST" else {"params": spoiled}
            if web.request(method, path.format(**ids), **options).is_server_error:
                crashes.append((method, path, some))
        for field in fields if junk == "\0" else ():
            if not send(web, method, path, ids | {field: "%00x"}).is_client_error:
                crashes.append((method, path, field))
    assert crashes == []
