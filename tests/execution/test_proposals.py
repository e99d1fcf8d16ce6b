"""A proposal's reason, and how a proposal ends."""

from base64 import b64encode

import pytest

from pursefold.domain.access import Role
from pursefold.execution.expiry_job import prune_old_requests
from pursefold.users.deletion import delete_account
from pursefold.users.members import RoleChoice, change_role, insert_member, remove_member
from pursefold.users.tokens import NewGrant, caller_for_token, create_token, revoke_grant
from tests.support.browser import add_member
from tests.support.people import tables_that_mention
from tests.support.server import running_server


@pytest.fixture
def proposer(home):
    return home.seen_with("propose", name="Planner")


def history(home):
    return [(one["status"], one["proposed_by"]) for one in home.items("/proposals", include_closed=True)]


def propose_with(proposer, reason):
    return proposer.request("POST", "/payees", params={"reason": reason}, json={"name": "Bakery"})


def test_a_reason_is_one_bounded_line_of_plain_text(home, proposer):
    assert (propose_with(proposer, "x" * 201).status_code, history(home)) == (422, [])
    assert propose_with(proposer, " It is\n\tnew\u202e here. ").json()["reason"] == "It is new here."


def test_only_a_connection_that_can_propose_is_offered_a_reason(home):
    with home.agent("propose") as proposer, home.agent() as writer:
        offered = [
            "reason" in agent.listed[name].input_schema["properties"]
            for agent in (proposer, writer)
            for name in ("create_payee", "get_payees", "withdraw_proposal")
        ]
        assert offered == [True] + [False] * 5
        assert "must be text" in proposer.error("create_payee", name="Bakery", reason=5)
        assert proposer.data("create_payee", name="Bakery", reason="It is new.")["reason"] == "It is new."


def test_an_agent_lists_and_withdraws_only_its_own(home, proposer):
    other = proposer.post("/payees", name="Other")["id"]
    with home.agent("propose", toolset="chat") as agent:
        own = agent.data("create_transaction", account="Checking", amount=-5)["id"]
        assert [one["id"] for one in agent.data("list_proposals")["items"]] == [own]
        assert "Only the connection that made" in agent.error("withdraw_proposal", proposal_id=other)
        for _ in range(2):
            assert agent.data("withdraw_proposal", proposal_id=own)["status"] == "withdrawn"
        assert agent.text("list_proposals") == "None of your proposals is waiting."
        assert f"{own} (withdrawn)" in agent.text("list_proposals", include_closed=True)
    home.refuses(403, "POST", f"/proposals/{other}/withdraw")
    assert (home.items("/proposals", own=True), len(proposer.items("/proposals", own=True))) == ([], 1)
    proposer.post(f"/proposals/{other}/withdraw")
    assert home.items("/proposals") == []


@pytest.mark.parametrize("lost", ["membership", "role"])
def test_an_ended_proposal_stays_ended_when_the_right_comes_back(home, lost):
    partner, owner = add_member(home, "editor"), home.user.caller
    home.seen_with("propose", partner, name="Planner").post("/payees", name="Bakery")
    if lost == "role":
        for role in (Role.VIEWER, Role.EDITOR):
            change_role(owner, home.id, partner.caller.user_id, RoleChoice(role=role))
    else:
        remove_member(owner, home.id, partner.caller.user_id)
        with home.server.site.database.write() as connection:
            insert_member(connection, home.id, partner.caller.user_id, Role.EDITOR)
    assert (home.items("/proposals"), history(home)) == ([], [("ended", "Planner")])


def test_the_history_outlasts_a_connection_and_its_user(home):
    partner = add_member(home, "editor")
    proposer = home.seen_with("propose", partner, name="Planner")
    proposer.post(f"/proposals/{proposer.post('/payees', name='A')['id']}/withdraw")
    proposer.post("/payees", name="B")
    revoke_grant(partner.caller, caller_for_token(home.server.site, proposer.token).grant_id)
    assert sorted(history(home)) == [("ended", "Planner"), ("withdrawn", "Planner")]
    delete_account(partner.caller)
    assert [name for _, name in history(home)] == ["A former member's token"] * 2


def test_a_proposal_ends_when_its_token_expires(home, proposer, set_time):
    set_time("2026-03-10T12:00Z")
    token = create_token(home.user.caller, NewGrant(name="Brief", access="propose", expires_in_days=1))
    home.request("POST", "/payees", json={"name": "A"}, headers={"Authorization": f"Bearer {token}"})
    proposer.post("/payees", name="B")
    set_time("2026-03-11T12:00Z")
    assert history(home) == [("waiting", "Planner"), ("ended", "Brief")]


def test_a_closed_proposal_keeps_no_file(home, proposer):
    content = b64encode(b"%PDF-1.4 a receipt that was withdrawn %%EOF").decode()
    proposal = proposer.post(f"/transactions/{home.add('-5.00', 'Food')['id']}/attachments", base64=content)
    assert tables_that_mention(home.server, content) == ["proposals"]
    proposer.post(f"/proposals/{proposal['id']}/withdraw")
    assert (tables_that_mention(home.server, content), history(home)) == ([], [("withdrawn", "Planner")])


def test_what_an_idle_connection_left_is_dropped_in_time(new_settings, set_time):
    set_time("2026-03-10T12:00Z")
    with running_server(new_settings()) as server:
        proposer = server.new_user().new_household().seen_with("propose")
        proposer.request("POST", "/payees", json={"name": "Night Bakery"}, headers={"Idempotency-Key": "one"})
        for day, tables in (("03-16", ["keyed_replies", "proposals"]), ("03-18", ["proposals"]), ("06-09", [])):
            set_time(f"2026-{day}T12:00Z")
            prune_old_requests(server.site)
            assert sorted(tables_that_mention(server, "Night Bakery")) == tables
