"""Searching, and the analyses."""

import itertools

import pytest

from pursefold.ledger import lookups

pytestmark = pytest.mark.usefixtures("mid_march")


def amounts(agent, **filters):
    return sorted(int(float(row["amount"])) for row in agent.data("get_transactions", **filters)["items"])


@pytest.fixture
def mixed(home):
    home.post("/accounts", name="Pension", off_budget=True)
    lines = [{"amount": -1, "category": "Food", "notes": "Batteries"}, {"amount": -3, "payee": "Kiosk"}]
    home.add("-4.00", date="2019-05-05", payee="Market", notes="weekly shop", lines=lines)
    home.add("-10.00", "Food", payee="Market", date="2026-02-03")
    home.add("-20.00", payee="Savings")
    home.add("-40.00", payee="Pension")
    home.add("80.00", account="Pension", notes="WEEKLY gain")


def test_each_filter_of_get_transactions(mixed, agent):
    assert amounts(agent, account="sav") == [20]
    assert amounts(agent, category="oo") == amounts(agent, payee="market") == [-10, -4]
    assert amounts(agent, category=agent.data("get_categories")["items"][0]["categories"][0]["id"]) == [-10, -4]
    assert amounts(agent, payee="Savings") == [-20]
    assert amounts(agent, min_amount=-10, max_amount=0) == [-10, -4]
    assert amounts(agent, notes_contains="Weekly") == [-4, 80]
    assert amounts(agent, notes_contains="batter") == amounts(agent, notes_contains="shop", category="Food") == [-4]
    assert amounts(agent, uncategorized=True) == [-40, -4]
    assert amounts(agent, uncategorized=True, start_date="this month") == [-40]
    assert amounts(agent, payee="Kiosk", category="Food") == []
    assert "after its end" in agent.error("get_transactions", start_date="today", end_date="ayer")


def test_pages_and_totals_are_the_same_however_the_matches_are_found(mixed, home, monkeypatch):
    whats = [{}, {"account": "Checking"}, {"category": "Food"}, {"payee": "Market"}, {"uncategorized": True}]
    whens = [{}, {"start_date": "2019-05-04", "end_date": "2026-03-09"}, {"start_date": "2026-02-02"}]
    queries = [what | when for what, when in itertools.product(whats, whens)]
    gathered = [home.get("/transactions", **query) for query in queries]
    monkeypatch.setattr(lookups, "MOST_SUMMED", 0)
    for query, page in zip(queries, gathered, strict=True):
        assert home.items("/transactions", **query, limit=2) == page["items"]
        is_stored = not query.keys() & {"payee", "uncategorized"}
        assert home.get("/transactions", **query)["total"] == (page["total"] if is_stored else None)


def test_category_balance_covers_any_window(home, agent):
    home.budget("2025-05", Food="100.00")
    home.add("-30.00", "Food", date="2025-06-02")
    history = agent.data("get_category_balance", category="foo", month="June 2025")
    assert [tuple(one.values())[:4] for one in history["items"]] == [
        ("2025-05", "100.00", "0.00", "100.00"),
        ("2025-06", "0.00", "-30.00", "70.00"),
    ]
    assert (history["months_before_budget"], history["average"]) == (["2025-04"], "-15.00")
    assert len(agent.data("get_category_balance", category="Food", months=600)["items"]) == 11
    assert "received 0.00" in agent.text("get_category_balance", category="Salary")


def test_trends_name_months_before_the_budget_and_never_compare_an_unfinished_one(home, agent):
    for date, amount in (("2025-12-09", -90), ("2026-01-09", -110), ("2026-02-09", -150), ("2026-03-09", -5)):
        home.add(amount, "Food", date=date)
    home.add("-1.00", "Fun")
    report = agent.data("category_trends", limit=1)
    (food,) = report["items"]
    assert (food["total"], food["average"], food["change_percent"]) == ("-355.00", "-116.67", "50.0")
    text = agent.text("category_trends", limit=1)
    for words in ("2025-10 to 2025-11", "2026-03 (unfinished)", "1 more not shown"):
        assert words in text
    one = agent.data("category_trends", category="Food", months=2, month="enero")
    assert one["items"][0]["amounts"] == ["-90.00", "-110.00"]
    assert "earlier than the budget: 6 months" in agent.text("category_trends", month="1999-01")


def test_a_group_with_nothing_budgeted_gets_no_percentage(home, agent):
    home.post("/categories", name="Vet", group="Pets")
    home.budget("2026-03", Food="200.00")
    for amount, category in ((1000, "Salary"), (-50, "Food"), (-30, "Vet")):
        home.add(amount, category)
    text = agent.text("get_budget_summary")
    for words in ("to budget 800.00", "(92.0% of income)", "(25.0% used)", "balance -30.00 (nothing budgeted)"):
        assert words in text


def test_budget_vs_actual_by_group(home, agent):
    home.post("/categories", name="Vet", group="Pets")
    home.budget("2026-03", Food="200.00", Home="-10.00", Vet="5.00")
    home.add(-50, "Food")
    report = agent.data("budget_vs_actual", group="liv")
    assert [(one["category"], one["status"]) for one in report["items"]] == [("Home", "on_budget"), ("Food", "under")]
    assert (report["under_by"], report["over_by"]) == ("150.00", "0.00")


def test_the_projection_follows_the_pace_of_money_going_out(home, agent):
    home.post("/categories", name="Rent", group="Living")
    home.budget("2026-03", Food="200.00", Rent="900.00")
    for amount, category in ((-150, "Food"), (-15, "Fun"), (40, "Home")):
        home.add(amount, category)
    home.add(-900, "Rent", date="2026-03-28")
    report = agent.data("spending_projection")
    assert {one["category"]: (one["projected"], one["status"]) for one in report["items"]} == {
        "Food": ("-310.00", "heading_over"),
        "Fun": ("-31.00", "over"),
        "Home": ("40.00", "money_in"),
        "Rent": ("-900.00", "on_track"),
    }
    assert (report["already_over"], report["heading_over"], report["projected"]) == (1, 1, "-1241.00")
    assert "No day is left" in agent.text("spending_projection", month="last month")
    assert "has not begun" in agent.text("spending_projection", month="next month")


def test_shares_are_of_spending_and_totals_cover_what_the_limit_cuts(home, agent):
    home.post("/accounts", name="Pension", off_budget=True)
    home.add(-999, account="Pension")
    for amount, category in ((-75, "Food"), (-25, "Home"), (60, "Fun"), (500, "Salary")):
        home.add(amount, category)
    report = agent.data("spending_by_category", limit=2)
    assert [one["share_percent"] for one in report["items"]] == ["75.0", "25.0"]
    assert [report[name] for name in ("left_out", "spent", "money_in", "net")] == [1, "-100.00", "60.00", "-40.00"]
    assert '"Fun" 60.00 (money came in)' in agent.text("spending_by_category")


def test_monthly_summary_shows_three_months_by_default(home, agent):
    home.add(100, "Salary", date="2026-01-31")
    home.add(7, date="2026-02-01")
    items = agent.data("monthly_summary")["items"]
    assert [(one["month"], one["income"], one["unfinished"]) for one in items] == [
        ("2026-01", "100.00", False),
        ("2026-02", "7.00", False),
        ("2026-03", "0.00", True),
    ]
    assert len(agent.data("monthly_summary", months=24)["items"]) == 24


def test_balance_history_by_day_and_by_month(home, agent):
    for date, amount in (("2025-01-04", 1), ("2025-01-20", 10), ("2025-06-01", 100), ("2026-03-02", -5)):
        home.add(amount, date=date)
    home.add(-50, date="2026-03-20")
    recent = agent.data("balance_history", account="Checking")
    assert (recent["start_date"], recent["opening_balance"]) == ("2025-12-15", "111.00")
    assert recent["items"] == [
        {"date": "2026-03-02", "change": "-5.00", "balance": "106.00", "starting_balances": "0.00"}
    ]
    long = agent.data("balance_history", account="Checking", start_date="2025-01-10")
    points = [(one["date"], one["balance"]) for one in long["items"]]
    assert points == [("2025-01-31", "11.00"), ("2025-06-30", "111.00"), ("2026-03-15", "106.00")]


def test_payees_come_a_page_at_a_time(home, agent):
    for name in ("Zoo", "bakery", "Ébène"):
        agent.text("create_payee", name=name)
    first = agent.data("get_payees", limit=2)
    assert first["next_cursor"] in agent.text("get_payees", limit=2)
    rest = agent.data("get_payees", cursor=first["next_cursor"])
    assert [one["name"] for one in first["items"] + rest["items"]] == ["bakery", "Ébène", "Zoo"]
    assert agent.data("get_payees", name_contains="EBE")["matches"] == 1
