"""The ready-made reports. A few have a tab, and the page All reports lists them all."""

from typing import Literal, NamedTuple
from urllib.parse import urlencode

Topic = Literal["Spending", "Income and saving", "What you own and owe", "Looking ahead"]


class Listed(NamedTuple):
    title: str
    topic: Topic
    about: str
    has_range: bool = True


# By the last part of the address, which also names the template.
REPORTS = {
    "spending": Listed("Spending", "Spending", "Where the money went, by category, group, payee or tag."),
    "trends": Listed("Trends", "Spending", "Each category from month to month."),
    "budget": Listed("Budget vs. actual", "Spending", "What you planned, against what you spent."),
    "years": Listed("Year against year", "Spending", "This year against last, to the same day.", has_range=False),
    "year-in-review": Listed("Year in review", "Spending", "A whole year, ready to print.", has_range=False),
    "cash-flow": Listed("Cash flow", "Income and saving", "Income against spending, and what was left."),
    "money-flow": Listed("Money flow", "Income and saving", "From income to groups, categories and savings."),
    "income": Listed("Income by source", "Income and saving", "Who paid you, and how much."),
    "age-of-money": Listed("Age of money", "Income and saving", "How long you hold money, and how long it would last."),
    "net-worth": Listed("Net worth", "What you own and owe", "All accounts together, from month to month."),
    "kinds": Listed("Net worth by kind", "What you own and owe", "What you put in, apart from what it gained."),
    "debts": Listed("Debts", "What you own and owe", "When loans and cards will be paid off.", has_range=False),
    "forecast": Listed("Forecast", "Looking ahead", "Whether the money lasts until payday.", has_range=False),
    "calendar": Listed("Calendar", "Looking ahead", "Each day's spending, and upcoming bills.", has_range=False),
    "subscriptions": Listed("Subscriptions", "Looking ahead", "What repeats, and its yearly cost.", has_range=False),
}
_TABS = ("spending", "trends", "cash-flow", "net-worth", "forecast")
CUSTOM = "Custom"


def address_of(budget: str, name: str, dates: dict[str, str] | None = None) -> str:
    path = f"/budgets/{budget}/reports" + ("" if name == "spending" else f"/{name}")
    return f"{path}?{urlencode(dates)}" if dates and REPORTS[name].has_range else path


def new_report(budget: str, dates: dict[str, str] | None = None) -> str:
    return f"{address_of(budget, 'custom')}?{urlencode(dates or {'period': 'last 12 months'})}"


def tabs(budget: str, shown: str | None = None, dates: dict[str, str] | None = None) -> list[tuple[str, str]]:
    """Addresses and titles. The report that is shown has a tab while it is."""
    names = dict.fromkeys([*_TABS, *filter(None, [shown])])
    own = [(address_of(budget, name, dates), REPORTS[name].title) for name in names]
    return [*own, (new_report(budget, dates), CUSTOM), (address_of(budget, "all"), "All reports")]
