"""The list of transactions in the order of a column."""

import pytest

ORDERS = {
    "date": [1, 2, 3, 4, 5],
    "amount": [4, 2, 5, 1, 3],
    "payee": [4, 5, 2, 1, 3],
    "category": [4, 3, 5, 1, 2],
    "notes": [5, 4, 3, 2, 1],
    "cleared": [5, 4, 3, 1, 2],
}


@pytest.fixture(autouse=True)
def _five_days(home):
    home.add("-5.00", "Food", "2026-03-01", payee="Éclair", notes="Zest")
    lines = [{"amount": "-4.00", "category": name} for name in ("Food", "Fun")]
    home.add("-8.00", date="2026-03-02", payee="bakery", notes="apples", lines=lines, cleared=True)
    home.add("20.00", date="2026-03-03", payee="Savings")
    home.add("-100.00", date="2026-03-04")
    home.add("-5.00", "Food", "2026-03-05", payee="Bakery")


def pages_of(home, **query):
    found, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = home.get("/transactions", limit=2, cursor=page["next_cursor"], **query)
        found += page["items"]
    return found


def days_of(home, **query):
    return [int(one["date"][-2:]) for one in pages_of(home, **query)]


@pytest.mark.parametrize("sort", ORDERS)
def test_each_column_sorts_across_pages_with_equals_newest_first(home, sort):
    assert days_of(home, account="Checking", sort=sort, order="asc") == ORDERS[sort]


def test_the_order_turns_round_and_keeps_a_filter_and_its_total(home):
    assert days_of(home, account="Checking", sort="amount", order="desc") == [3, 5, 1, 2, 4]
    assert days_of(home, category="Food", sort="category") == [5, 1, 2]
    assert home.get("/transactions", category="Food", sort="payee", limit=1)["total"] == "-14.00"
    assert [one["account"] for one in pages_of(home, sort="account", order="desc")] == ["Savings"] + ["Checking"] * 5


def test_the_running_balance_shows_only_in_the_order_of_dates(home):
    balances = [one["balance"] for one in pages_of(home, account="Checking", order="asc")]
    assert balances == ["-5.00", "-13.00", "7.00", "-93.00", "-98.00"]
    assert {one["balance"] for one in pages_of(home, account="Checking", sort="amount")} == {None}


def test_a_cursor_of_another_order_is_refused(home):
    cursor = home.get("/transactions", sort="payee", limit=1)["next_cursor"]
    for query in ({"sort": "amount", "cursor": cursor}, {"cursor": cursor}, {"sort": "payee", "cursor": "é"}):
        assert home.request("GET", "/transactions", params=query).status_code == 422


@pytest.mark.parametrize(
    ("sort", "order", "days"),
    [("out", "desc", [4, 2, 5, 1, 3]), ("out", "asc", [5, 1, 2, 4, 3]), ("in", "asc", [3, 5, 4, 2, 1])],
)
def test_out_and_in_sort_their_own_figures_before_the_blanks(home, sort, order, days):
    assert days_of(home, account="Checking", sort=sort, order=order) == days
