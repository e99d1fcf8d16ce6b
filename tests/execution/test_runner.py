"""Dry runs, idempotency keys, batches and proposals."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from pursefold.domain import limits
from pursefold.domain.errors import Conflict, Forbidden, NotFound
from pursefold.execution.approval import ChangedMeanwhile, approve_proposal, effect_of_proposal, reject_proposal
from pursefold.store.tables.pending import KeyedReply
from pursefold.users.tokens import GrantLimits, caller_for_token, lower_grant, revoke_grant
from tests.support.browser import add_member
from tests.support.samples import ledger_rows

ROW = {"account": "Checking", "date": "2026-03-10", "amount": "-12.00", "category": "Food"}


@pytest.fixture
def proposer(home):
    return home.seen_with("propose", name="Planner")


def effect(home, proposal):
    return effect_of_proposal(home.user.caller, home.id, proposal["id"])


def approve(home, proposal, seen=None):
    return approve_proposal(home.user.caller, home.id, proposal["id"], (seen or effect(home, proposal)).fingerprint)


def status(home, proposal):
    return home.get(f"/proposals/{proposal['id']}")["status"]


def test_a_dry_run_gives_the_reply_and_the_effect(home, set_time):
    set_time("2026-04-15T12:00Z")
    version = home.version()
    reply = home.post("/transactions?dry_run=true", **ROW, payee="Never seen")
    march, april = reply["dry_run"]["months"]
    assert (reply["payee"], home.version(), home.items("/payees")) == ("Never seen", version, [])
    assert reply["dry_run"]["accounts"] == [
        {"name": "Checking", "foreign_currency": None, "before": "0.00", "after": "-12.00"}
    ]
    assert (march["balances"][0]["after"], april["to_budget"]["after"]) == ("-12.00", "-12.00")


def test_making_a_budget_takes_no_dry_run_and_no_proposal(user):
    assert user.api().send("POST", "/budgets?dry_run=true", name="New").status_code == 422
    assert user.api("propose").send("POST", "/budgets", name="New").status_code == 403
    assert user.api().items("/budgets") == []


def test_a_token_for_certain_budgets_makes_no_other(home):
    assert home.user.api(budgets=[home.id]).send("POST", "/budgets", name="New").status_code == 403


def test_a_write_sent_many_times_with_one_key_runs_once(home):
    def send(key="k", api=home, **more):
        return api.request(
            "POST", "/transactions", {"Idempotency-Key": key}, json=ROW | {"allow_duplicate": True} | more
        )

    assert send(category="Nowhere").status_code == 404  # An error does not use the key up.
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: send(), range(6)))
    assert {(one.status_code, one.text, one.headers["Pursefold-Change"]) for one in replies} == {
        (201, replies[0].text, home.get("/changes")["items"][0]["id"])
    }
    assert send(amount="-1.00").status_code == 422
    assert len(home.rows()) == 1
    assert send(api=home.seen_with()).status_code == 201
    assert len(home.rows()) == 2


def test_a_reply_that_was_stored_before_an_upgrade_is_sent_as_it_was(home):
    def send():
        return home.request("POST", "/transactions", {"Idempotency-Key": "k"}, json=ROW)

    older = {name: value for name, value in send().json().items() if name != "budget_amount"}
    with home.server.site.database.write() as connection:
        stored = update(KeyedReply).where(KeyedReply.budget_id == home.id)
        connection.execute(stored.values(reply=json.dumps({"result": older})))
    assert (send().json(), len(home.rows())) == (older, 1)


def test_a_budget_made_twice_with_one_key_is_one_budget(user):
    api = user.api()
    replies = [api.request("POST", "/budgets", {"Idempotency-Key": "k"}, json={"name": "New"}).json() for _ in range(2)]
    assert replies[0] == replies[1]
    assert [budget["id"] for budget in api.items("/budgets")] == [replies[0]["id"]]


def test_a_batch_is_one_change_or_none(home):
    steps = [
        {"operation": "create_category", "arguments": {"name": "Gym", "group": "Health"}},
        {"operation": "create_transaction", "arguments": ROW | {"category": "Gym"}},
    ]
    assert "Step 3 failed" in home.refuses(409, "POST", "/batch", steps=[*steps, steps[1]])
    home.refuses(422, "POST", "/batch", steps=[{"operation": "create_budget", "arguments": {"name": "x"}}])
    home.seen_with("categorize").refuses(403, "POST", "/batch", steps=steps)
    changes = len(home.items("/changes"))
    assert home.post("/batch", steps=steps)["steps"][1]["result"]["amount"] == "-12.00"
    assert (len(home.items("/changes")), home.envelopes()) == (changes + 1, {"Gym": "-12.00"})


def test_a_proposal_waits_then_runs_once_in_the_agents_name(home, proposer):
    before = ledger_rows(home)
    reply = proposer.send("POST", "/transactions", **ROW, payee="Market", allow_duplicate=True)
    proposal = reply.json()
    assert (reply.status_code, ledger_rows(home), home.items("/proposals")) == (202, before, [proposal])
    assert proposal["url"] == f"{home.server.url}/budgets/{home.id}/proposals/{proposal['id']}"
    seen = effect(home, proposal)

    def try_to_approve(_):
        try:
            return approve(home, proposal, seen)
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        (change_id,) = filter(None, pool.map(try_to_approve, range(4)))
    change = home.get(f"/changes/{change_id}")
    assert (change["made_by"]["name"], change["approved_by"], len(home.rows())) == ("Planner", home.user.email, 1)
    assert proposer.get(f"/proposals/{proposal['id']}")["change_id"] == change_id


def test_a_bad_or_repeated_write_makes_no_new_proposal(home, proposer):
    proposer.refuses(404, "POST", "/transactions", **ROW | {"category": "Nowhere"})
    assert proposer.post("/transactions", **ROW) == proposer.post("/transactions", **ROW)


def test_no_token_no_viewer_and_no_stranger_can_decide(home, proposer):
    proposal = proposer.post("/transactions", **ROW)
    fingerprint = effect(home, proposal).fingerprint
    with pytest.raises(Forbidden):
        approve_proposal(caller_for_token(home.server.site, home.token), home.id, proposal["id"], fingerprint)
    with pytest.raises(Forbidden):
        reject_proposal(add_member(home, "viewer").caller, home.id, proposal["id"])
    with pytest.raises(NotFound):
        approve_proposal(home.server.new_user().caller, home.id, proposal["id"], fingerprint)
    assert home.rows() == []


def test_a_proposal_keeps_the_rows_and_the_day_that_it_meant(home, proposer, set_time):
    set_time("2026-03-31T12:00Z")
    proposal = proposer.post("/transactions", **ROW | {"date": "yesterday"})
    home.patch("/categories/Food", name="Groceries")
    home.patch("/categories/Fun", name="Food")
    set_time("2026-04-03T12:00Z")
    approve(home, proposal)
    assert [(row["date"], row["lines"][0]["category"]) for row in home.rows()] == [("2026-03-30", "Groceries")]


def test_approval_asks_again_if_its_rows_changed_but_not_after_unrelated_spending(home, proposer):
    path = f"/transactions/{home.add('-5.00', 'Food')['id']}"
    proposal = proposer.patch(path, category="Fun", tags=["a", "b"])
    seen = effect(home, proposal)
    home.patch(path, amount="-500.00")
    with pytest.raises(ChangedMeanwhile):
        approve(home, proposal, seen)
    seen = effect(home, proposal)
    home.add("-1.00", "Fun")
    approve(home, proposal, seen)
    assert home.envelopes("spent") == {"Fun": "-501.00"}


def test_proposals_that_name_one_new_payee_and_tag_are_approved_together(home, proposer):
    rows = [ROW | {"amount": amount, "payee": "Bakery", "tags": ["treat"]} for amount in ("-1.00", "-2.00")]
    proposals = [proposer.post("/transactions", **row) for row in rows]
    for proposal, seen in [(proposal, effect(home, proposal)) for proposal in proposals]:
        approve(home, proposal, seen)
    assert [(row["payee"], row["tags"]) for row in home.rows()] == [("Bakery", ["treat"])] * 2


def test_proposals_are_rejected_capped_and_expire(home, proposer, set_time, monkeypatch):
    monkeypatch.setattr(limits, "PROPOSALS_PER_GRANT", 2)
    set_time("2026-03-01T12:00Z")
    first, second = (proposer.post("/payees", name=name) for name in "AB")
    assert "most there can be" in proposer.refuses(409, "POST", "/payees", name="C")
    reject_proposal(home.user.caller, home.id, first["id"])
    set_time("2026-03-15T11:59Z")
    assert (status(home, first), status(home, second)) == ("rejected", "waiting")
    set_time("2026-03-15T12:00Z")
    with pytest.raises(Conflict, match="expired"):
        approve(home, second)
    assert home.items("/proposals") == []


@pytest.mark.parametrize("kept", [{"access": "read"}, {"access": "propose", "budgets": ["Work"]}])
def test_proposals_end_with_their_grant(home, proposer, kept):
    home.user.new_budget("Work")
    proposal = proposer.post("/payees", name="A")
    grant_id = caller_for_token(home.server.site, proposer.token).grant_id
    lower_grant(home.user.caller, grant_id, GrantLimits(**kept))
    with pytest.raises(Conflict, match="ended"):
        approve(home, proposal)
    revoke_grant(home.user.caller, grant_id)
    (kept,) = home.items("/proposals", include_closed=True)
    assert (kept["status"], kept["proposed_by"]) == ("ended", "Planner")
