"""An agent's activity, undo, proposals, previews and batches."""

import pytest
from mcp.shared.exceptions import MCPError

from pursefold.execution.approval import approve_proposal, effect_of_proposal
from tests.support.browser import add_member
from tests.support.samples import ledger_rows

ROW = {"account": "Checking", "date": "2026-03-10", "amount": -12, "category": "Food"}
STEPS = [
    {"operation": "create_transaction", "arguments": ROW | {"payee": "Market", "notes": None}},
    {
        "operation": "transfer_between_categories",
        "arguments": {"from": "Fun", "to": "Food", "amount": 12, "month": "2026-03"},
    },
]


def change_named_in(reply):
    change_id = reply.structured_content["change_id"]
    assert reply.content[-1].text == f"To take it back: undo_change {change_id}"
    return change_id


def approve(home, proposal_id):
    seen = effect_of_proposal(home.user.caller, home.id, proposal_id)
    return approve_proposal(home.user.caller, home.id, proposal_id, seen.fingerprint)


def test_job_18_undo_that_takes_back_the_agents_own_change_and_no_others(home):
    rows = [home.add(f"-{number}.00", "Food") for number in range(1, 41)]
    with home.agent("categorize", toolset="chat") as agent:
        reply = agent.attempt("apply_changeset", changes=[{"id": row["id"], "category": "Fun"} for row in rows])
        assert home.envelopes("spent") == {"Fun": "-820.00"}
        assert "Undid" in agent.text("undo_change", change_id=change_named_in(reply))
        assert "only its own" in agent.error("undo_change", change_id=home.items("/changes")[-1]["id"])
    assert home.envelopes("spent") == {"Food": "-820.00"}


def test_job_18_a_held_write_says_that_nothing_has_changed_and_the_agent_can_ask_after_it(home):
    before = ledger_rows(home)
    with home.agent("propose", toolset="chat") as agent:
        reply = agent.attempt("create_transaction", **ROW)
        (proposal,) = home.items("/proposals")
        assert (reply.is_error, reply.structured_content, ledger_rows(home)) == (False, proposal, before)
        assert f"Nothing has changed yet. It waits for a member to approve it at {proposal['url']}" in (
            reply.content[0].text
        )
        change_id = approve(home, proposal["id"])
        assert f"approved, and is the change {change_id}" in agent.text("get_proposal", proposal_id=proposal["id"])


def test_job_17_a_partners_agent_acts_in_the_partners_name_and_can_invite_nobody(home):
    partner = add_member(home, "editor")
    with home.seen_with(user=partner).agent() as agent:
        agent.data("create_transaction", **ROW)
        assert not [name for name in agent.tools() if "invit" in name or "member" in name]
    assert home.items("/changes")[0]["made_by"]["acts_for"] == partner.email


@pytest.mark.parametrize("toolset", ["full", "chat", "simple"])
def test_propose_access_lists_what_write_access_does_but_for_what_cannot_wait(home, toolset):
    with home.agent(toolset=toolset) as writer, home.agent("propose", toolset=toolset) as proposer:
        assert writer.tools().keys() - proposer.tools().keys() <= {"run_bank_sync"}


def test_the_activity_gives_who_and_before_and_after(home, agent):
    row = home.add("-5.00", "Food", payee="Market")
    change_id = change_named_in(agent.attempt("update_transaction", transaction_id=row["id"], amount=-6))
    assert agent.text("get_activity", actor="me").startswith(change_id)
    assert len(agent.data("get_activity", transaction_id=row["id"])["items"]) == 2
    assert 'amount "-5.00" -> "-6.00"' in agent.text("get_change", change_id=change_id)


def test_undo_since_previews_first(home, agent):
    before = ledger_rows(home)
    for amount in (-1, -2):
        agent.data("create_transaction", **ROW | {"amount": amount})
    assert "would undo 2 changes" in agent.error("undo_since", since="2020-01-01")
    agent.data("undo_since", since="2020-01-01", confirm=True)
    assert ledger_rows(home) == before


def test_a_batch_takes_tools_with_their_own_arguments_and_is_one_undo(home, agent):
    home.budget("2026-03", Fun="20.00")
    before = ledger_rows(home)
    preview = agent.attempt("run_batch", steps=STEPS, dry_run=True)
    assert preview.content[0].text.startswith("A preview: nothing was changed.")
    assert (preview.structured_content["dry_run"]["accounts"][0]["after"], ledger_rows(home)) == ("-12.00", before)
    reply = agent.attempt("run_batch", steps=STEPS)
    assert home.envelopes() == {"Fun": "8.00"}
    agent.data("undo_change", change_id=change_named_in(reply))
    assert ledger_rows(home) == before


def test_a_batch_is_one_proposal(home):
    home.budget("2026-03", Fun="20.00")
    with home.agent("propose") as agent:
        approve(home, agent.data("run_batch", steps=STEPS)["id"])
    assert home.envelopes() == {"Fun": "8.00"}


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [("add_expense", {}), ("run_batch", {"steps": STEPS}), ("list_accounts", {}), ("create_payee", {"nmae": "x"})],
)
def test_a_batch_with_a_step_that_it_cannot_hold_writes_nothing(home, agent, operation, arguments):
    steps = [STEPS[0], {"operation": operation, "arguments": arguments}]
    assert "Step 2 failed" in agent.error("run_batch", steps=steps)
    assert home.rows() == []


def test_unknown_tools_and_resources_are_protocol_errors(agent):
    with pytest.raises(MCPError, match="no tool") as unknown_tool:
        agent.attempt("make_money")
    with pytest.raises(MCPError) as unknown_resource:
        agent.ask("read_resource", "actual://nothing")
    assert (unknown_tool.value.code, unknown_resource.value.data) == (-32602, {"uri": "actual://nothing"})
    assert agent.ask("list_resource_templates").resource_templates == []
