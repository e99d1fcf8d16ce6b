"""Kinds of fault that budgeting servers have shipped, each looked for in every tool where it could occur."""

import re

import jsonschema
import pytest

from pursefold.mcp.toolsets import TOOLS

MARCH = {"start_date": "2026-03-01", "end_date": "2026-03-31"}
UNKNOWN = "t_0123456789ab"


def by_category(report, field):
    return {item["category"]: item[field] for item in report["items"]}


def test_split_lines_and_uncategorized_transactions_are_in_every_report(home, agent, mid_march):
    splits = [{"category": "Food", "amount": -55}, {"category": "Home", "amount": -35}]
    split = agent.data("create_split_transaction", account="Checking", amount=-90, date="2026-03-05", splits=splits)
    home.add("-12.00")
    spent = {"Food": "-55.00", "Home": "-35.00", None: "-12.00"}
    for dates in (MARCH, {"start_date": "2026-03-02", "end_date": "2026-03-14"}, {"start_date": "2020-01-07"}):
        report = agent.data("spending_by_category", **dates)
        assert (by_category(report, "amount"), report["spent"]) == (spent, "-102.00")
    assert by_category(agent.data("category_trends"), "total") == spent
    assert by_category(agent.data("spending_projection"), "spent") == spent
    assert agent.data("monthly_summary")["total"]["spent"] == "-102.00"
    assert agent.data("get_budget_summary")["cash_flow"]["spent"] == "-102.00"
    compared = agent.data("budget_vs_actual")
    assert (compared["spent"], compared["uncategorized_out"]) == ("-90.00", "-12.00")
    assert agent.data("get_category_balance", category="Home")["total"] == "-35.00"
    assert home.get("/tracker/balance")["total_spent"] == "102.00"

    found = agent.data("get_transactions", category="Home")
    assert (found["shares"], found["total"]) == ({split["id"]: "-35.00"}, "-35.00")
    assert "matching share -35.00" in agent.text("get_transactions", category="Home")


def test_a_transfer_is_neither_income_nor_spending(home, agent, mid_march):
    home.add("2000.00", "Salary")
    home.add("-300.00", "Food")
    agent.text("create_transfer", from_account="Checking", to_account="Savings", amount=500)
    for flow in (agent.data("monthly_summary")["items"][-1], agent.data("get_budget_summary")["cash_flow"]):
        assert (flow["income"], flow["spent"], flow["saved"]) == ("2000.00", "-300.00", "1700.00")
    report = agent.data("spending_by_category", include_income=True)
    assert (report["money_in"], report["spent"], report["net"]) == ("2000.00", "-300.00", "1700.00")
    for tool in ("budget_vs_actual", "spending_projection", "get_budget_month"):
        assert agent.data(tool)["spent"] == "-300.00"
    assert by_category(agent.data("category_trends"), "total") == {"Food": "-300.00"}
    assert home.get("/tracker/balance") == {
        "starting_balances": "0.00",
        "total_credited": "2000.00",
        "total_spent": "300.00",
        "balance": "1700.00",
    }
    assert [len(home.items(f"/tracker/{kind}")) for kind in ("expenses", "credits")] == [1, 1]
    assert agent.data("get_transactions", uncategorized=True)["items"] == []


def test_only_real_overspending_is_over_budget(home, agent, mid_march):
    home.budget("2026-03", Food="100.00", Fun="20.00")
    for amount, category in (("-130.00", "Food"), ("10.00", "Food"), ("75.00", "Fun"), ("2000.00", "Salary")):
        home.add(amount, category)
    report = agent.data("budget_vs_actual")
    assert by_category(report, "status") == {"Food": "over", "Fun": "money_in"}
    assert by_category(report, "used_percent") == {"Food": "120.0", "Fun": None}
    assert (report["over_by"], report["under_by"], report["money_in"]) == ("20.00", "0.00", "75.00")
    assert by_category(agent.data("spending_projection"), "status") == {"Food": "over", "Fun": "money_in"}
    assert by_category(agent.data("spending_by_category"), "share_percent") == {"Food": "100.0", "Fun": None}
    assert [one["category"] for one in agent.data("get_budget_summary")["overspent"]] == ["Food"]
    for tool in ("budget_vs_actual", "spending_projection", "spending_by_category", "get_budget_summary"):
        assert not re.search(r"-[\d.]+%", agent.text(tool))


def test_an_unknown_deleted_or_foreign_id_is_never_reported_as_done(home, agent):
    real, deleted, foreign = home.add("-1.00"), home.add("-2.00"), home.user.new_household("Work").add("-3.00")
    home.delete(f"/transactions/{deleted['id']}", confirm=True)
    ids, changes = [UNKNOWN, deleted["id"], foreign["id"]], home.items("/changes")
    edits = {"update_transaction": {"notes": "x"}, "recategorize_transaction": {"category": "Fun"}}
    for tool, edit in (edits | {"delete_transaction": {"confirm": True}}).items():
        assert len({agent.error(tool, transaction_id=id_, **edit).replace(id_, "") for id_ in ids}) == 1
    assert agent.data("apply_changeset", changes=[{"id": UNKNOWN, "notes": "x"}])["applied_changes"] == []
    assert home.items("/changes") == changes

    outcome = agent.data("apply_changeset", changes=[{"id": id_, "category": "Fun"} for id_ in (real["id"], *ids)])
    assert outcome["applied_changes"] == [{"id": real["id"]}]
    assert [one["id"] for one in outcome["rejected_changes"]] == ids
    assert all("no transaction" in one["reason"] for one in outcome["rejected_changes"])


def test_the_filter_comes_before_the_limit_and_a_cut_is_told(home, agent):
    old = [{"account": "Checking", "date": "2025-01-10", "amount": -count} for count in range(1, 4)]
    new = [{"account": "Checking", "date": "2026-03-10", "amount": -n, "category": "Food"} for n in range(1, 121)]
    assert "23 more are not shown" in agent.text("create_transactions", transactions=old + new)
    assert len(agent.data("get_transactions", uncategorized=True, limit=50)["items"]) == 3
    result = agent.attempt("get_transactions", **MARCH, limit=50)
    page, text = result.structured_content, result.content[0].text
    assert (len(page["items"]), page["matches"], page["total"]) == (50, 120, "-7260.00")
    assert "-7260.00 for them all" in text
    assert page["next_cursor"] in text
    rest = agent.data("get_transactions", **MARCH, limit=100, cursor=page["next_cursor"])
    assert (len(rest["items"]), rest["next_cursor"], rest["total"]) == (70, None, None)


@pytest.mark.parametrize(("currency", "amount"), [("USD", -19.99), ("JPY", -1500), ("KWD", -1.005)])
def test_an_amount_keeps_its_unit(user, currency, amount):
    home = user.new_household(currency=currency)
    with home.agent() as agent:
        result = agent.attempt("create_transaction", account="Checking", amount=amount, category="Food")
        assert f" {amount} " in result.content[0].text
        assert {result.structured_content["amount"], home.rows()[0]["amount"]} == {str(amount)}
        for tool in ("spending_by_category", "budget_vs_actual", "spending_projection", "monthly_summary"):
            assert re.search(rf"spent {amount}\b(?!\.\d)", agent.text(tool))
        assert "too many decimals" in agent.error("create_transaction", account="Checking", amount=-1.0005)


def test_calls_can_be_built_from_the_published_schemas_alone(home, agent):
    row = home.add("-1.00")
    known = {"account": "Checking", "category": "Food", "id": row["id"]}
    amounts = iter([-5, -9, -4, -5])

    def build(name, schema):
        if "properties" in schema:
            wanted = [one for one in schema["properties"] if one in schema["required"] or one == "category"]
            return {one: build(one, schema["properties"][one]) for one in wanted}
        if schema["type"] == "array":
            return [build(name, schema["items"]) for _ in range(schema["minItems"])]
        return next(amounts) if "number" in schema["type"] else known[name]

    tools = agent.tools()
    for name in ("create_transactions", "create_split_transaction", "apply_changeset"):
        arguments = build(name, tools[name].input_schema)
        jsonschema.validate(arguments, tools[name].input_schema)
        result_schema = TOOLS[name].operation.result_type.model_json_schema(mode="serialization")
        jsonschema.validate(agent.data(name, **arguments), result_schema)
    assert home.envelopes("spent", home.get("")["today"][:7]).keys() == {"Food"}
    assert len(home.rows(category="Food")) == 3


def test_today_is_the_budgets_and_each_reply_names_its_date(user, set_time):
    set_time("2026-04-01T03:00Z")
    with user.new_household(time_zone="America/Los_Angeles").agent() as agent:
        row, account = {"account": "Checking", "amount": -1}, {"account": "Checking"}
        for date, tool, arguments in (
            ("2026-03-31", "create_transaction", row),
            ("2026-03-30", "create_transaction", row | {"date": "yesterday"}),
            ("2026-03-29", "create_transactions", {"transactions": [row | {"date": "hace 2 días"}]}),
            ("2026-03-31", "create_transfer", {"from_account": "Checking", "to_account": "Savings", "amount": 9}),
            ("from 2026-02-01 to 2026-02-28", "get_transactions", {"start_date": "last month", "end_date": "feb"}),
            ("2026-03-01 to 2026-03-31", "spending_by_category", {}),
            ("2026-03-31", "balance_history", account),
            ("2026-03-31", "reconcile_account", account | {"expected_balance": 0}),
            ("2026-03-31", "reconcile_currency_residual", account | {"category": "Fun"}),
            ("2026-02", "get_budget_month", {"month": "last month"}),
            ("2025-12", "update_budget_amount", {"category": "Food", "amount": 1, "month": "hace 3 meses"}),
            ("2026-03", "transfer_between_categories", {"from": "Food", "to": "Fun", "amount": 1}),
            ("2026-03", "hold_for_next_month", {"amount": 1}),
            ("2026-03", "set_category_carryover", {"category": "Food", "enabled": True}),
            ("2026-03", "get_category_balance", {"category": "Food"}),
            *(("2026-03", tool, {}) for tool in ("get_budget_month", "get_budget_summary", "budget_vs_actual")),
            *(("2026-03", tool, {}) for tool in ("spending_projection", "category_trends", "monthly_summary")),
        ):
            text = agent.text(tool, **arguments)
            assert date in text, tool
            assert "2026-04" not in text, tool


def test_the_text_of_a_read_is_enough_for_the_next_write(home, agent):
    home.add("-9.00", "Food", payee="Market")
    home.add("-5.00", date="2026-03-09", lines=[{"amount": -2, "category": "Food"}, {"amount": -3, "category": "Food"}])
    text = agent.text("get_transactions")
    assert 'in "Checking" payee "Market" category "Food"' in text
    for id_ in (re.search(r"t_\w+", text)[0], re.search(r"l_\w+", text)[0]):
        agent.text("recategorize_transaction", transaction_id=id_, category="Fun")
    assert home.envelopes("spent") == {"Food": "-3.00", "Fun": "-11.00"}

    condition = {"condition_field": "payee", "condition_op": "is", "condition_value": "Market"}
    agent.text("create_rule", **condition, action_field="category", action_value="Home")
    rule = agent.text("get_rules")
    assert ('"Market"' in rule, '"Home"' in rule) == (True, True)
    agent.text("delete_rule", rule_id=rule.split()[0].rstrip(":"), confirm=True)
    assert home.items("/rules") == []
