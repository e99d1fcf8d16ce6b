"""What each connection is offered, and that it can use nothing else."""

import json
from pathlib import Path

import pytest
from mcp.shared.exceptions import MCPError

from pursefold.domain.access import Access
from pursefold.mcp.reference import reference
from tests.support.mcp import connected_agent

EVERYDAY = {
    *("list_accounts", "get_budget_month", "get_transactions", "get_categories", "get_category_balance"),
    *("get_budget_summary", "get_payees", "create_transaction", "create_transactions", "create_split_transaction"),
    *("create_transfer", "update_transaction", "delete_transaction", "recategorize_transaction", "run_bank_sync"),
    *("update_budget_amount", "transfer_between_categories", "get_schedules"),
    *("can_afford", "forecast_balance", "fund_targets", "split_transaction", "run_report"),
}
SIMPLE = {"add_expense", "list_expenses", "update_expense", "delete_expense"}
SIMPLE |= {"add_credit", "list_credits", "summarize_expenses", "get_balance"}


def size_of(tools, *fields):
    listed = [tool.model_dump(by_alias=True, exclude_none=True, include=set(fields) or None) for tool in tools]
    return len(json.dumps(listed, separators=(",", ":")))


def test_a_toolset_narrows_both_the_list_and_the_calls(home, agent):
    with home.agent(toolset="chat") as chat, home.agent(toolset="simple") as simple:
        assert EVERYDAY <= chat.tools().keys() < agent.tools().keys()
        assert not chat.tools().keys() & {
            "create_account",
            "delete_payee",
            "reconcile_currency_residual",
            "repair_sync",
        }
        assert simple.tools().keys() == SIMPLE
        for connection, tool in ((chat, "create_payee"), (simple, "list_accounts"), (agent, "get_balance")):
            assert "toolset" in connection.error(tool)


@pytest.mark.parametrize("access", Access)
def test_the_lists_stay_small_with_every_argument_that_a_connection_can_get(user, access):
    for name in ("Home", "Work"):
        user.new_budget(name)
    for toolset, most in (("chat", 20_000), ("full", 85_000)):
        with connected_agent(user.server, user.token(access, name=toolset, toolset=toolset)) as agent:
            tools = agent.tools()
        assert "budget_id" in tools["list_accounts"].input_schema["required"]
        assert size_of(tools.values(), "name", "description", "input_schema") < most


def test_read_access_lists_no_write_and_narrows_together_with_the_toolset(home, agent):
    reads = {name for name, tool in agent.tools().items() if tool.annotations.read_only_hint}
    with home.agent("read") as reader, home.agent("read", toolset="chat") as chat:
        assert reader.tools().keys() == reads | {"repair_sync"}
        assert EVERYDAY & reads <= chat.tools().keys() < reads
        assert "needs write access" in reader.error("create_payee", name="Shop")


def test_prompts_come_with_the_tools_that_they_call(home, agent):
    names = [prompt.name for prompt in agent.ask("list_prompts").prompts]
    assert names == ["monthly-review", "spending-check", "spending-patterns"]
    for name, arguments, words in zip(
        names, ({"month": "enero"}, {}, {}), ('"enero"', "spending_projection", '"6"'), strict=True
    ):
        assert words in agent.ask("get_prompt", name, arguments).messages[0].content.text
    with pytest.raises(MCPError, match="no argument"):
        agent.ask("get_prompt", "spending-check", {"month": "May"})
    with home.agent(toolset="chat") as chat:
        assert chat.ask("list_prompts").prompts == []
        with pytest.raises(MCPError, match="no prompt"):
            chat.ask("get_prompt", "spending-check")


def test_resources_are_offered_for_one_budget_only(home, agent):
    home.add("-4.00", payee="Market")
    texts = {
        one.uri: agent.ask("read_resource", one.uri).contents[0].text for one in agent.ask("list_resources").resources
    }
    assert list(texts) == ["actual://accounts", "actual://categories", "actual://payees"]
    for text, words in zip(
        texts.values(), ('"Checking": -4.00', home.get("/categories/Fun")["id"], "Market"), strict=True
    ):
        assert words in text
    with pytest.raises(MCPError, match="no resource"):
        agent.ask("read_resource", "data://categories")
    work = home.user.new_budget("Work")
    with connected_agent(home.server, home.token) as both:
        assert both.ask("list_resources").resources == []
        with pytest.raises(MCPError, match="budget_id"):
            both.ask("read_resource", "actual://accounts")
        assert work.id in both.text("list_budgets")
    assert work.id not in agent.text("list_budgets")


def test_the_tool_reference_is_up_to_date():
    written = (Path(__file__).parents[2] / "docs/reference/tools.md").read_text()
    assert written == reference(), "Run: .venv/bin/python -m pursefold.mcp.reference > docs/reference/tools.md"
