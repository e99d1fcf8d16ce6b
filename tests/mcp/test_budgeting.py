"""Tools that assign money, and that set a budget up."""

import pytest
from sqlalchemy import update

from pursefold.store.tables.totals import CategoryTotal

pytestmark = pytest.mark.usefixtures("mid_march")


def test_a_budgeted_amount_is_set_or_added_to(home, agent):
    agent.text("update_budget_amount", category="Food", amount=100)
    assert "budgeted 90.00" in agent.text("update_budget_amount", category="Food", amount=-10, mode="delta")
    assert home.envelopes("budgeted") == {"Food": "90.00"}


def test_a_move_reports_the_overspending_that_it_covers(home, agent):
    home.budget("2026-03", Fun="50.00")
    home.add("-25.50", "Food")
    move, before = {"from": "Fun", "to": "Food", "amount": 30}, home.month()["to_budget"]
    for fault in ({"to": "Salary"}, {"from": "Salary"}, {"to": "fun"}, {"month": "2026-13"}, {"amount": 0}):
        agent.error("transfer_between_categories", **move | fault)
    assert "covered 25.50 of overspending" in agent.text("transfer_between_categories", **move)
    again = agent.text("transfer_between_categories", **move)
    assert again.splitlines()[1:] == ['"Fun" is now below zero.']
    assert (home.envelopes(), home.month()["to_budget"]) == ({"Food": "34.50", "Fun": "-10.00"}, before)
    assert len(home.rows()) == 1


def test_a_null_side_of_a_move_is_to_budget_over_rest_only(home, agent):
    home.add("-25.50", "Food")
    moved = home.post("/months/2026-03/moves", **{"from": None, "to": "Food", "amount": "30.00"})
    assert (moved["to_budget"], moved["overspending_covered"]) == ("-30.00", "25.50")
    moved = home.post("/months/2026-03/moves", **{"from": "Food", "to": None, "amount": "10.00"})
    assert (moved["to_budget"], moved["overspending_covered"]) == ("-20.00", "0.00")
    assert [(one["overspent"], one["needs_covering"]) for one in moved["envelopes"]] == [(True, True)]
    for sides in ({"to": "Food"}, {"from": None, "to": "Food"}, {"from": "", "to": "Food"}):
        agent.error("transfer_between_categories", amount=1, **sides)


def test_to_budget_is_named_on_either_side_of_a_move_and_as_a_source(home, agent):
    def move(source, target, amount):
        return agent.text("transfer_between_categories", **{"from": source, "to": target, "amount": amount})

    home.add("20.00", "Salary")
    home.add("-25.50", "Food")
    assert move("To Budget", "Food", 10).splitlines()[1:] == ['That covered 10.00 of overspending in "Food".']
    assert move("to budget", "Fun", 15).splitlines()[1:] == ["To Budget is now below zero."]
    assert move("Fun", "To Budget", 16).splitlines()[1:] == ['"Fun" is now below zero.']
    agent.text("cover_overspending", category="Food", sources=[{"category": "To Budget", "amount": 4}])
    assert (home.envelopes("budgeted"), home.month()["to_budget"]) == ({"Food": "14.00", "Fun": "-1.00"}, "7.00")
    agent.error("transfer_between_categories", **{"from": "To Budget", "to": "To Budget", "amount": 1})
    assert "income category" in agent.error("create_transaction", account="Checking", amount=5, category="To Budget")

    home.post("/categories", name="To Budget", group="Living")
    move("To Budget", "Home", 2)
    assert (home.envelopes("budgeted")["To Budget"], home.month()["to_budget"]) == ("-2.00", "7.00")


def test_a_month_says_what_its_figures_leave_out(home, agent):
    home.add("-7.00", None, "2026-02-28")
    assert "Uncategorized" not in agent.text("get_budget_month")
    home.add("-25.50")
    home.add("100.00")
    assert "no envelope yet: 2 transactions, money out -25.50, money in 100.00." in agent.text("get_budget_month")


def test_a_hold_says_what_it_really_held(home, agent):
    home.add("500.00", "Salary")
    assert "too many decimals" in agent.error("hold_for_next_month", amount=0.001)
    for amount, outcome, total in (
        (100, "Held 100.00", "100.00"),
        (900, "Held only 400.00 of the 900.00", "500.00"),
        (1, "Held nothing", "500.00"),
        (0, "Released 500.00", "0.00"),
    ):
        text = agent.text("hold_for_next_month", amount=amount)
        assert text.startswith(outcome)
        assert f"holds {total} in all" in text


def test_a_hold_stays_as_it_is_when_too_much_is_budgeted(home, agent):
    home.add("500.00", "Salary")
    agent.text("hold_for_next_month", amount=200)
    home.budget("2026-03", Food="350.00")
    held = agent.data("hold_for_next_month", amount=10)
    assert (held["held_for_next_month"], held["to_budget"]) == ("200.00", "-50.00")


def test_carry_over_reaches_every_later_month(home, agent):
    home.add("-30.00", "Food")
    for enabled in (True, False):
        assert "income category" in agent.error("set_category_carryover", category="Salary", enabled=enabled)
    assert "on in 2026-03 and every later" in agent.text("set_category_carryover", category="Food", enabled=True)
    assert home.envelopes(month="2031-01") == {"Food": "-30.00"}
    agent.text("set_category_carryover", category="Food", enabled=False, month="May")
    assert (home.envelopes(month="2026-05"), home.envelopes(month="2026-06")) == ({"Food": "-30.00"}, {})


def test_a_tracking_budget_has_no_holds_or_carry_over_but_has_reports(user):
    with user.new_household(mode="tracking").agent() as agent:
        assert "tracking" in agent.error("hold_for_next_month", amount=1)
        assert "tracking" in agent.error("set_category_carryover", category="Food", enabled=True)
        agent.text("update_budget_amount", category="Salary", amount=10)
        assert "budgeted 10.00" in agent.text("get_category_balance", category="Salary")
        assert "to budget" not in agent.text("get_budget_summary")


def test_an_account_is_made_with_its_starting_balance_and_only_renamed(home, agent):
    agent.text("create_account", name="Pension", offBudget=True, initialBalance=10_000)
    assert "initialBalance: " in agent.error("create_account", name="Other", initialBalance="lots")
    assert [row["payee"] for row in home.rows()] == ["Starting Balance"]
    assert "already has that name" in agent.error("update_account", account="Pension", name="savings")
    assert "use close_account" in agent.error("update_account", account="Pension", name="Fund", closed=True)
    assert '"Fund" (off budget): 10000.00' in agent.text("update_account", account="Pension", name="Fund")


def test_a_closed_account_is_reopened(agent):
    agent.text("close_account", account="Savings")
    assert "name a field" in agent.error("update_account", account="Savings")
    assert agent.data("update_account", account="Savings", name="Spare")["closed"]
    assert not agent.data("update_account", account="Spare", closed=False)["closed"]


def test_categories_and_groups_are_made_renamed_and_hidden(agent):
    assert 'Nearest: "Living"' in agent.error("create_category", name="Gym", group="Livng")
    agent.text("create_category_group", name="Health")
    agent.text("create_category", name="Gym", group="health")
    agent.text("update_category", category="Gym", name="Fitness")
    agent.text("update_category", category="Fun", hidden=True)
    agent.text("update_category_group", group="Health", name="Wellness", hidden=True)
    for name in ("Wellness", "Fitness", "Fun"):
        assert name not in agent.text("get_categories")
        assert name in agent.text("get_categories", include_hidden=True)


def test_a_delete_by_name_previews_and_needs_the_exact_name(home, agent):
    home.add("-5.00", "Food", payee="Market")
    home.post("/categories", name="Other", group="Rest")
    agent.text("update_payee", payee="market", name="Shop")
    assert "transfer_to" in agent.error("delete_category_group", group="Living", confirm=True, confirm_name="Living")
    for tool, name, arguments, told in (
        ("delete_payee", "Shop", {"payee": "shop"}, "1 transaction"),
        ("delete_category", "Food", {"category": "food", "transfer_to": "Fun"}, "rolled over"),
        ("delete_category_group", "Living", {"group": "living", "transfer_to": "Other"}, "moving 1 transaction"),
        ("delete_account", "Checking", {"account": "checking"}, "-5.00 and 1 transaction. Closing"),
    ):
        version = home.version()
        for keys in ({}, {"confirm": True}, {"confirm_name": name}, {"confirm": True, "confirm_name": name.lower()}):
            assert told in agent.error(tool, **arguments, **keys)
        assert home.version() == version
        assert agent.text(tool, **arguments, confirm=True, confirm_name=name).startswith("Deleted")
    agent.text("create_category_group", name="Empty")
    agent.text("delete_category_group", group="Empty", confirm=True, confirm_name="Empty")
    assert [group["name"] for group in home.items("/groups")] == ["Rest", "Income"]


def test_read_access_can_repair_the_totals(home):
    home.add("-5.00", "Food")
    with home.agent("read") as agent:
        version = home.version()
        assert "nothing to repair" in agent.text("repair_sync")
        assert home.version() == version
        with home.server.site.database.write() as connection:
            connection.execute(update(CategoryTotal).where(CategoryTotal.budget_id == home.id).values(spent=-1))
        assert home.envelopes("spent") == {"Food": "-0.01"}
        assert agent.data("repair_sync") == {"faults_found": 2, "faults_left": 0, "faults": []}
    assert home.envelopes("spent") == {"Food": "-5.00"}
