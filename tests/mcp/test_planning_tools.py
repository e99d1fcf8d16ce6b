from tests.support.mcp import connected_agent
from tests.support.planning import set_target
from tests.support.samples import furnish

TOOLS = {
    *("get_overview", "get_targets", "set_target", "remove_target", "fund_targets", "fill_budget"),
    *("can_afford", "forecast_balance", "get_card_coverage", "get_net_worth"),
}


def test_the_tools_take_little_room_and_only_the_overview_is_in_chat(home, user):
    user.new_budget("Second")
    sizes = {}
    for toolset in ("full", "chat"):
        with connected_agent(home.server, user.token(toolset=toolset)) as agent:
            listed = [tool for name, tool in agent.tools().items() if name in TOOLS]
        sizes[toolset] = {tool.name: len(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in listed}
    assert sizes["full"].keys() == TOOLS
    assert sum(sizes["full"].values()) <= 7 * 1024
    assert sizes["chat"].keys() == {"get_overview"}
    assert sizes["chat"]["get_overview"] < 600


def test_net_worth_filling_and_removing_are_put_into_words(home, agent, set_time):
    set_time("2026-04-05T12:00Z")
    set_target(furnish(home), "Food", "refill", "100")
    assert agent.text("get_net_worth").splitlines()[:3] == [
        "Net worth went from 0.00 before 2026-02 to 845.00, by +845.00.",
        "2026-02-28: 900.00 (+900.00), assets 900.00, debts 0.00",
        "2026-03-31: 845.00 (-55.00), assets 845.00, debts 0.00",
    ]
    assert agent.text("fill_budget", source="average", categories=["Food"]).splitlines() == [
        "2026-04: +12.50 for 1 envelope, leaving 787.50 To Budget.",
        '"Food" +12.50 to 12.50',
        "Based on 2026-02 to 2026-03.",
    ]
    assert 'Targets short, by 32.50 in all: "Food" 32.50.' in agent.text("get_overview")
    assert agent.text("remove_target", category="Food") == 'Removed the target of "Food": refill up to 100.00.'
