"""The report query: its figures, its ranges, what it refuses, and that it follows every write."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from pursefold.reports import query
from tests.support.abroad import open_abroad
from tests.support.browser import plain_browser
from tests.support.page_forms import Pages


@pytest.fixture
def home(home, set_time):
    """Today is Tuesday, 10 March 2026."""
    set_time("2026-03-10T12:00Z")
    home.add("2000.00", "Salary", "2026-01-01", payee="Employer")
    home.add("-30.00", "Food", "2026-01-12", payee="Market", tags=["trip", "work"])
    home.add("12.00", "Food", "2026-02-03", payee="Market")
    lines = [{"amount": "-70.00", "category": "Home"}, {"amount": "-25.00", "category": "Food", "payee": "Deli"}]
    home.add("-95.00", date="2026-02-20", payee="Store", lines=lines, tags=["trip"])
    home.add("-8.00", date="2026-03-05", account="Savings")
    home.add("-500.00", date="2026-03-06", payee="Savings")
    return home


def report(home, **arguments):
    return home.get("/reports/query", **arguments)


def figures(found, *fields):
    return {
        item["name"]: tuple(item[field] for field in fields) if fields else item["total"] for item in found["items"]
    }


def dates(found):
    return found["start_date"], found["end_date"]


@pytest.mark.parametrize(
    ("group_by", "items"),
    [
        ("category", [("Home", "-70.00"), ("Food", "-43.00"), (None, "-8.00")]),
        ("group", [("Living", "-113.00"), (None, "-8.00")]),
        ("payee", [("Store", "-70.00"), ("Deli", "-25.00"), ("Market", "-18.00"), (None, "-8.00")]),
        ("account", [("Checking", "-113.00"), ("Savings", "-8.00")]),
        ("tag", [("trip", "-125.00"), ("work", "-30.00"), (None, "4.00")]),
        ("month", [("2026-02", "-83.00"), ("2026-01", "-30.00"), ("2026-03", "-8.00")]),
    ],
)
def test_each_grouping_parts_the_same_spending_with_the_largest_first(home, group_by, items):
    found = report(home, group_by=group_by)
    assert (list(figures(found).items()), found["total"], found["count"]) == (items, "-121.00", 4)


def test_the_measures(home):
    home.add("5.00", date="2026-03-07")
    home.budget("2026-02", Food="40.00", Fun="10.00")
    home.budget("2026-03", Food="45.00")
    assert figures(report(home, measure="income")) == {"Salary": "2000.00", None: "5.00"}
    assert report(home, measure="net", group_by="group")["total"] == "1884.00"
    budgeted = report(home, measure="budgeted", start_date="2026-02-15", end_date="2026-03-02", step="month")
    assert figures(budgeted, "amounts", "count") == {
        "Food": (["40.00", "45.00"], None),
        "Fun": (["10.00", "0.00"], None),
    }
    assert (dates(budgeted), budgeted["filter"]) == (("2026-02-01", "2026-03-31"), None)
    food = report(home, measure="budgeted", period="this month", category="Food", compare="previous_period")
    assert (food["total"], food["previous"], food["change_percent"]) == ("45.00", "40.00", "12.5")
    home.budget("2025-11", Food="7.00")
    months = report(home, measure="budgeted", period="this year", compare="previous_year", group_by="month")
    assert figures(months, "total", "previous")["2026-11"] == ("0.00", "7.00")


def test_averages_leave_out_the_month_under_way_and_those_before_the_budget(home):
    found = report(home, period="last 12 months")
    assert dates(found) == ("2025-04-01", "2026-03-31")
    assert figures(found, "count", "average_transaction", "average")["Food"] == (3, "-14.33", "-21.50")
    assert (found["average"], found["average_transaction"]) == ("-56.50", "-30.25")


def test_a_second_grouping_has_a_figure_for_each_period(home):
    weeks = report(home, start_date="2026-02-01", end_date="2026-02-22", step="week")
    assert [(one["name"], one["start_date"], one["whole"], one["total"]) for one in weeks["periods"]] == [
        ("2026-W05", "2026-02-01", False, "0.00"),
        ("2026-W06", "2026-02-02", True, "12.00"),
        ("2026-W07", "2026-02-09", True, "0.00"),
        ("2026-W08", "2026-02-16", True, "-95.00"),
    ]
    home.patch("", month_start_day=25)
    home.add("-1.00", "Food", "2026-03-25")
    quarters = report(home, period="2026", step="quarter", category="Food")
    assert [(one["name"], one["start_date"]) for one in quarters["periods"]] == [
        ("2026-Q1", "2025-12-25"),
        ("2026-Q2", "2026-03-25"),
    ]
    assert figures(quarters, "amounts") == {"Food": (["-43.00", "-1.00"],)}


@pytest.mark.parametrize(
    ("asked", "compare", "own", "earlier"),
    [
        ("this month", "previous_period", "2026-03-01 2026-03-10", "2026-02-01 2026-02-10"),
        ("last month", "previous_period", "2026-02-01 2026-02-28", "2026-01-01 2026-01-31"),
        ("this quarter", "previous_period", "2026-01-01 2026-03-10", "2025-10-01 2025-12-10"),
        ("this week", "previous_period", "2026-03-09 2026-03-10", "2026-03-02 2026-03-03"),
        ("this year", "previous_year", "2026-01-01 2026-03-10", "2025-01-01 2025-03-10"),
        ("2025-02", "previous_year", "2025-02-01 2025-02-28", "2024-02-01 2024-02-29"),
        ("next month", "previous_period", "2026-04-01 2026-04-30", "2026-03-01 2026-03-31"),
    ],
)
def test_a_period_under_way_is_compared_with_the_same_days(home, asked, compare, own, earlier):
    found = report(home, period=asked, compare=compare)
    assert (" ".join(dates(found)), " ".join(dates(found["previous_range"]))) == (own, earlier)


def test_a_comparison_keeps_what_only_the_earlier_period_had(home):
    found = report(home, period="this month", compare="previous_period")
    assert figures(found, "total", "previous") == {None: ("-8.00", "0.00"), "Food": ("0.00", "12.00")}
    home.add("-20.00", "Fun", "2025-01-20")
    months = report(home, period="this year", compare="previous_year", group_by="month")
    assert figures(months, "previous", "change", "change_percent")["2026-01"] == ("-20.00", "-10.00", "50.0")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"group_by": "colour"}, "'payee'"),
        ({"step": "day"}, "'quarter'"),
        ({"group_by": "month", "step": "year"}, "category, group, payee, account or tag"),
        ({"measure": "budgeted", "group_by": "payee"}, "category, group or month"),
        ({"measure": "budgeted", "step": "week"}, "month, quarter or year"),
        ({"measure": "budgeted", "tag": "trip"}, "category, group and dates"),
        ({"flow": "income"}, "net amounts"),
        ({"period": "Q5"}, "does not exist"),
        ({"period": "whenever"}, '"last 12 months"'),
        ({"period": "Q1", "end_date": "today"}, "either a period"),
        ({"start_date": "Q3", "end_date": "Q1"}, "after its end"),
        ({"period": "1900", "compare": "previous_year"}, "before 1900"),
    ],
)
def test_what_is_impossible_is_refused_with_the_choices(home, arguments, words):
    assert words in home.refuses(422, "GET", "/reports/query", **arguments)


def test_too_many_cells_are_cut_and_the_totals_stay_whole(home, monkeypatch):
    limited = report(home, limit=1)
    assert (figures(limited), limited["left_out"], limited["cut"]) == ({"Home": "-70.00"}, 2, None)
    home.add("-100.00", "Food", "2001-01-01")
    monkeypatch.setattr(query, "MOST_CELLS", 2 * query.MOST_PERIODS)
    found = report(home, step="week")
    assert (len(found["periods"]), found["periods"][-1]["name"]) == (query.MOST_PERIODS, "2026-W14")
    assert (figures(found), found["total"]) == ({"Food": "-143.00", "Home": "-70.00"}, "-221.00")
    assert "718 periods" in found["cut"]
    assert "1 item" in found["cut"]


def test_it_follows_every_kind_of_write(home):
    """A report with no filter is kept from one write to the next. One with a filter that takes all is not."""
    first, split = home.rows(payee="Market")[-1], home.rows(payee="Store")[0]
    home.post("/groups", name="House")
    writes = [
        lambda: home.patch(f"/transactions/{first['id']}", payee="Kiosk"),
        lambda: home.patch(f"/transactions/{first['id']}", tags=["work"]),
        lambda: home.patch(f"/transactions/{first['id']}", date="2026-02-01"),
        lambda: home.patch("/categories/Home", group="House"),
        lambda: home.patch(f"/transactions/{first['id']}", account="Savings", category=None),
        lambda: home.delete(f"/transactions/{split['id']}", confirm=True),
        lambda: home.post(f"/changes/{home.items('/changes')[0]['id']}/undo"),
        lambda: home.patch("", month_start_day=5),
    ]
    for write in [dict, *writes]:
        write()
        for group_by in ("group", "payee", "tag"):
            kept, fresh = (report(home, group_by=group_by, step="month", **more) for more in ({}, {"max_amount": 9999}))
            assert (kept["items"], kept["periods"]) == (fresh["items"], fresh["periods"])


def test_an_account_in_another_currency_opens_at_the_reports_figure(home, server, user):
    open_abroad(home, "Yen")
    home.add("-1000", "Fun", account="Yen")
    found = report(home, group_by="account", period="this month")
    yen = next(item for item in found["items"] if item["name"] == "Yen")
    opened = found["filter"] | yen["filter"]
    assert yen["total"] == home.get("/transactions", **opened)["total"] == "-6.70"
    with plain_browser(server, user) as web:
        assert "in all -6.70" in Pages(web, home).text("/transactions", **opened).replace("\N{MINUS SIGN}", "-")


def test_a_chat_gets_a_short_table_and_a_link(home):
    home.add("-1.00", "Fun", "2026-02-01", payee="A | B")
    with home.agent("read", toolset="chat") as chat:
        text = chat.text("run_report", period="last month", group_by="payee", compare="previous_period", limit=3)
    *table, link = text.splitlines()
    assert table == [
        "Spending by payee from 2026-02-01 to 2026-02-28, against 2026-01-01 to 2026-01-31, in USD:",
        "| Payee | Total | Previous | Change | Transactions |",
        "| --- | --- | --- | --- | --- |",
        '| "Store" | -70.00 | 0.00 | -70.00 | 1 |',
        '| "Deli" | -25.00 | 0.00 | -25.00 | 1 |',
        r'| "A \| B" | -1.00 | 0.00 | -1.00 | 1 |',
        "| Total | -84.00 | -30.00 | -54.00 | 3 |",
        "1 more not shown; raise limit to see all.",
    ]
    address = urlsplit(link.removeprefix("In the dashboard: "))
    assert address.path == f"/budgets/{home.id}/reports/custom"
    assert report(home, **dict(parse_qsl(address.query)))["total"] == "-84.00"
