"""For any query, each figure is the sum of the transactions that it opens, and the download has the same."""

import csv
import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.abroad import open_abroad

DAYS = [f"{month}-{day:02}" for month in ("2025-02", "2025-03", "2026-01", "2026-02", "2026-03") for day in (1, 9, 28)]
RANGES = [
    {},
    *({"period": period} for period in ("this year", "this month", "last month", "Q1", "last 30 days")),
    {"start_date": "2025-02-09", "end_date": "2026-02-27"},
    {"start_date": "2026-01-29", "end_date": "2026-03-31"},
]
FILTERS = {
    "account": ["Checking", "Euros", "Pension"],
    "category": ["Food", "F", "Salary"],
    "group": ["Living"],
    "payee": ["Market", "Mar", "Pension"],
    "tag": ["trip"],
    "min_amount": ["-40"],
    "max_amount": ["-21"],
    "notes_contains": ["gift"],
    "search": ["market", "food"],
    "state": ["cleared"],
    **{flag: ["true"] for flag in ("uncategorized", "review", "no_payee", "untagged")},
}


@st.composite
def queries(draw):
    names = draw(st.lists(st.sampled_from(list(FILTERS)), max_size=2))
    group_by = draw(st.sampled_from(["category", "group", "payee", "account", "tag", "month"]))
    choices = {name: FILTERS[name] for name in names} | {
        "measure": ["spending", "net", "income"],
        "compare": [None, "previous_period", "previous_year"],
        "step": [None] if group_by == "month" else [None, "week", "month", "quarter", "year"],
    }
    chosen = {name: value for name, values in choices.items() if (value := draw(st.sampled_from(values)))}
    return {"group_by": group_by, **chosen, **draw(st.sampled_from(RANGES))}


def fill(home):
    """Refunds, splits with payees and transfers of their own, tags, euros, a gain and a starting balance."""
    chance = random.Random(17)
    open_abroad(home, "Euros", day=None)
    for day in DAYS:
        home.put(f"/rates/EUR/{day}", rate=f"1.{chance.randrange(5, 30):02}")
    home.post("/accounts", name="Pension", off_budget=True)
    home.post("/accounts", name="Card", starting_balance="-700", starting_date="2026-02-01")

    def line(payees):
        amount = Decimal(chance.randrange(-6000, 2500)) / 100
        return {"amount": str(amount), "category": chance.choice(["Food", "Home", "Fun", "Salary", None])} | {
            "payee": chance.choice(payees),
            "notes": chance.choice([None, None, "A gift"]),
        }

    for day in DAYS * 4:
        account = chance.choice(["Checking", "Checking", "Savings", "Euros"])
        others = ["Pension"] if account != "Euros" else []
        fields = line(["Market", "Marina", "Store", None, *others])
        if chance.random() < 0.4:
            lines = [line([None, None, "Market", *others]) for _ in range(3)]
            amount = str(sum(Decimal(one["amount"]) for one in lines))
            fields = {"amount": amount, "lines": lines, "payee": chance.choice(["Market", "Store", None])}
        tags = chance.sample(["trip", "work"], chance.randrange(3))
        home.add(**fields, date=day, account=account, tags=tags, cleared=chance.random() < 0.5)
    home.add("-500.00", date="2026-03-01", payee="Savings")
    home.add("-45.00", date="2026-03-01", account="Pension", payee="Market")
    home.post("/accounts/Euros/revalue")


def opened(home, *filters):
    """The count and the sum of what the list shows. Of a split, that is the lines that match."""
    arguments = {name: value for one in filters for name, value in one.items()}
    page = home.get("/transactions", **arguments, limit=1000)
    if page["currency"] != "USD":  # Bounds on one account's amounts keep its shares in its own currency.
        ids = {one["id"] for one in page["items"]}
        unbounded = {name: value for name, value in arguments.items() if not name.endswith("_amount")}
        page = home.get("/transactions", **unbounded, in_budget_currency=True, limit=1000)
        page["items"] = [one for one in page["items"] if one["id"] in ids]
    return len(page["items"]), sum(
        Decimal(page["shares"].get(one["id"], one["budget_amount"])) for one in page["items"]
    )


def downloaded(home, query):
    text = home.send("GET", "/downloads/report", **query).content.decode("utf-8-sig")
    return [Decimal(line["Total"]) for line in csv.DictReader(text.splitlines())]


def dates(span):
    return {name: span[name] for name in ("start_date", "end_date")}


@pytest.mark.parametrize("month_start_day", [1, 25])
def test_each_figure_is_the_sum_of_what_it_opens(home, tenth_of_march, month_start_day):
    home.patch("", month_start_day=month_start_day)
    fill(home)
    totals = set()

    @settings(max_examples=50)
    @given(queries(), st.integers(0, 1000))
    def holds(query, pick):
        report = home.get("/reports/query", **query)
        wanted, items, periods = report["filter"], report["items"], report["periods"]
        totals.add(report["total"])
        assert opened(home, wanted) == (report["count"], Decimal(report["total"]))
        for figure in ["total", *(["previous"] if "compare" in query else [])]:
            for parts in filter(None, [query["group_by"] != "tag" and items, periods]):
                assert sum(Decimal(one[figure] or 0) for one in parts) == Decimal(report[figure])
        assert sorted(downloaded(home, query)) == sorted(Decimal(one["total"]) for one in items)
        if not items:
            return
        item = items[pick % len(items)]
        assert opened(home, wanted, item["filter"]) == (item["count"], Decimal(item["total"]))
        if "compare" in query:
            span = next((one for one in periods if one["name"] == item["id"]), report)["previous_range"]
            assert opened(home, wanted, item["filter"], dates(span))[1] == Decimal(item["previous"])
        if cells := [cell for cell in zip(periods, map(Decimal, item["amounts"]), strict=False) if cell[1]]:
            period, amount = cells[pick % len(cells)]
            assert opened(home, wanted, item["filter"], dates(period))[1] == amount

    holds()
    assert len(totals) > 15
