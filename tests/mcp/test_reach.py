"""An agent can do through tools whatever its access lets it do over REST."""

import jsonschema
import pytest

from pursefold.mcp.toolsets import TOOLS
from pursefold.rest.router import openapi
from tests.support.loans import add_loan
from tests.support.mcp import connected_agent
from tests.support.samples import furnish

pytestmark = pytest.mark.usefixtures("mid_march")

# By operation, the tool that gives the same.
SAME_AS_A_TOOL = {
    **dict.fromkeys(("list_categories", "get_category", "get_group", "get_category_map"), "get_categories"),
    "get_account": "list_accounts",
    "list_attachments": "get_attachment",
    "get_budget": "list_budgets",
    "get_payee": "get_payees",
    "get_rule": "get_rules",
    "get_saved_report": "get_saved_reports",
    "get_schedule": "get_schedules",
    "get_tag": "get_tags",
    "get_calendar": "monthly_summary",
    "break_down_spending": "run_report",
    "create_category": "create_category",
    "create_schedule": "set_schedule",
    "upload_statement": "import_statement",
    "upload_statements": "import_statements",
    "create_queued_transaction": "create_transaction",
    "revise_transaction": "update_transaction",
}
# These send or take a whole file, which a conversation has no room for.
FILES = {"import_budget", "export_budget", "download_register", "download_report", "download_attachment"}


def test_every_operation_of_rest_has_a_tool():
    paths = openapi()["paths"]
    served = {one["operationId"] for path in paths if path.startswith("/api/") for one in paths[path].values()}
    reached = {one.operation.name for tool in TOOLS.values() for one in tool.forms()}
    assert served - reached == SAME_AS_A_TOOL.keys() | FILES
    assert set(SAME_AS_A_TOOL.values()) <= TOOLS.keys()


def test_the_forms_of_a_tool_need_the_same_access_and_each_can_be_chosen():
    for tool in TOOLS.values():
        forms = tool.forms()
        assert len({(one.operation.access, one.operation.kind) for one in forms}) == 1, tool.name
        for position, one in enumerate(forms):
            assert one.toolsets <= tool.toolsets
            assert not any(
                one.schema["properties"].keys() <= each.schema["properties"].keys() for each in forms[:position]
            )


def test_arguments_of_two_forms_are_refused_together_and_chat_has_only_its_own(home, agent):
    home.post("/tags", name="trip")
    assert "do not go together" in agent.error("update_tag", tag="trip", name="tour", into="trip")
    assert "cover: must be true" in agent.error("get_targets", category="Food", cover=False)
    assert agent.data("get_activity", actors=False, limit=1)["items"][0]["summary"] == 'Added the tag "trip"'
    with home.agent(toolset="chat") as chat:
        assert "has no argument" in chat.error("delete_transaction", transaction_ids=[], confirm=True)


def test_tags_are_made_changed_merged_and_deleted(home, agent):
    first = home.add("-4.00", tags=["trip"])
    agent.text("create_tag", name="holiday")
    agent.text("update_tag", tag="holiday", color="#112233")
    agent.text("run_batch", steps=[{"operation": "update_tag", "arguments": {"tag": "trip", "into": "holiday"}}])
    assert agent.text("get_tags").endswith('"holiday" #112233')
    assert agent.data("get_transactions", transaction_id=first["id"])["tags"] == ["holiday"]
    agent.text("delete_tag", tag="holiday", confirm=True, confirm_name="holiday")
    assert home.get("/tags")["items"] == []


def test_a_rule_of_several_parts_is_tried_made_and_edited(home, agent):
    home.add("-40.00", payee="Cinema", notes="x")
    conditions = [{"field": "payee", "op": "oneOf", "value": ["Cinema"]}, {"field": "amount", "op": "lt", "value": -9}]
    rule = {"conditions": conditions, "actions": [{"field": "category", "value": "Fun"}]}
    jsonschema.validate(rule, agent.listed["create_rule"].input_schema)
    assert '"category": "Fun"' in agent.text("preview_rules", rule=rule)
    rule_id = agent.data("create_rule", **rule)["id"]
    agent.text("update_rule", rule_id=rule_id, actions=[*rule["actions"], {"field": "notes", "value": ""}])
    agent.text("run_rules", overwrite=True)
    (row,) = home.rows()
    assert (row["lines"][0]["category"], row["notes"]) == ("Fun", None)


def test_reports_and_filters_are_saved_run_and_deleted(home, agent):
    home.add("-12.00", "Food", payee="Market")
    agent.text("save_report", name="Shops", query={"group_by": "payee"})
    agent.text("save_report", saved_report="Shops", pinned=True)
    agent.text("save_report", name="Open", filter={"state": "uncleared"})
    assert '"Shops" (pinned): group by "payee"' in agent.text("get_saved_reports")
    assert '"Open": state "uncleared"' in agent.text("get_saved_reports", filters=True)
    assert '"Market" | -12.00' in agent.text("run_report", saved="Shops")
    agent.text("delete_saved_report", saved_report="Shops", confirm=True)
    agent.text("delete_saved_report", saved_filter="Open", confirm=True)
    assert home.get("/saved-reports")["items"] == home.get("/saved-filters")["items"] == []


def test_only_a_connection_to_all_budgets_makes_one(home, agent):
    assert "create_budget" not in agent.tools()
    assert "cannot make a new one" in agent.error("create_budget", name="Work")
    with connected_agent(home.server, home.token) as owner:
        work = owner.data("create_budget", name="Work", currency="EUR")["id"]
        owner.text("update_budget", budget_id=work, name="Office")
        assert f'{work} "Office": EUR' in owner.text("list_budgets")


def test_a_schedule_is_renamed_linked_and_deleted(home, agent):
    monthly = {"start": "2026-03-20", "frequency": "monthly"}
    agent.text("set_schedule", name="Rent", account="Checking", amount=-900, recurrence=monthly)
    agent.text("set_schedule", schedule="Rent", name="Flat")
    paid = home.add("-700.00", date="2026-03-14")["id"]
    agent.text("post_schedule", schedule="Flat", transaction_id=paid)
    assert agent.text("get_schedules", end_date="2026-03-31") == f'2026-03-20 "Flat" -900.00: paid by {paid}'
    assert "no schedule" in agent.text("post_schedule", schedule="", transaction_id=paid)
    agent.text("delete_schedule", schedule="Flat", confirm=True, confirm_name="Flat")
    assert (home.get("/schedules")["items"], len(home.rows())) == ([], 1)


def test_many_transactions_are_edited_split_and_deleted_at_once(home, agent):
    ids = [home.add(amount)["id"] for amount in ("-10.00", "-20.00")]
    agent.text("update_transaction", transaction_ids=ids, add_tags=["trip"])
    splits = [{"category": "Food", "amount": -4}, {"category": "Fun"}]
    agent.text("split_transaction", transactions=[{"transaction_id": one, "splits": splits} for one in ids])
    assert (len(home.rows(tag="trip")), home.envelopes("spent")) == (2, {"Food": "-8.00", "Fun": "-22.00"})
    agent.text("delete_transaction", transaction_ids=ids, confirm=True)
    assert home.rows() == []


def test_order_notes_and_an_adjustment_are_in_reach(home, agent):
    assert agent.data("update_category", category="Food", before="")["names"][-1] == "Food"
    agent.text("set_month_note", month="2026-03", notes="Moving house")
    assert 'Note: "Moving house"' in agent.text("get_budget_month")
    home.add("-10.00", cleared=True)
    agent.text("lock_reconciliation", account="Checking", expected_balance=-12, difference=-2, category="Fun")
    assert [(row["amount"], row["reconciled"]) for row in home.rows(category="Fun")] == [("-2.00", True)]


def test_read_access_gets_the_previews_and_the_reports_of_rest(home):
    furnish(home)
    add_loan(home, name="Van", start="2025-12-01")
    quarter = {"start_date": "2026-01-01", "end_date": "2026-03-31"}
    cases = [
        ("get_targets", {"funding": True}, "/months/2026-03/funding", "nothing was changed"),
        ("get_targets", {"cover": True}, "/months/2026-03/cover", "Could give: To Budget"),
        ("plan_first_budget", {}, "/first-budget", "Nothing was changed"),
        ("get_activity", {"actors": True}, "/actors", "(token)"),
        ("get_activity", {"statements": True}, "/statements", ""),
        ("get_bank_links", {}, "/bank-links", "No bank is linked"),
        ("get_loan", {"account": "Van", "extra": 50}, "/accounts/Van/payoff", "Left to pay"),
        ("get_net_worth", quarter, "/reports/net-worth", "Net worth went"),
        ("monthly_summary", quarter, "/reports/cash-flow", "income 900.00"),
        ("monthly_summary", quarter | {"flow": True}, "/reports/money-flow", '"Salary" 900.00'),
        ("monthly_summary", quarter | {"age": True}, "/reports/age-of-money", "age of money"),
        ("budget_vs_actual", quarter, "/reports/budget-vs-actual", '"Food" budgeted 80.00'),
        ("category_trends", quarter, "/reports/trends", '"Food" 0.00 0.00 -25.00'),
    ]
    with home.agent("read") as reader:
        for tool, arguments, path, words in cases:
            query = {name: one for name, one in arguments.items() if one is not True and name != "account"}
            result = reader.attempt(tool, **arguments)
            assert result.structured_content == home.get(path, **query), path
            assert words in result.content[0].text, path
        statement = "Date,Payee,Amount\n2026-03-13,Kiosk,-3.00\n"
        assert "1 new" in reader.text("preview_statement", account="Checking", text=statement)
