"""Where the money went, and how that compares with the budget."""

from fastapi import Request, Response

from pursefold.core.context import Context
from pursefold.reports.budget_vs_actual import Use, compare_with_budget
from pursefold.reports.ranges import RangeQuery
from pursefold.reports.spending import BreakdownQuery, By, Part, break_down_spending
from pursefold_web.pages.reports.page import THIS_MONTH, given, reports_router, show
from pursefold_web.pages.reports.parts import (
    UNCATEGORIZED,
    Badge,
    Cell,
    Chart,
    Column,
    Report,
    Series,
    Table,
    in_category,
    percent_cell,
    register,
)
from pursefold_web.ui.forms import Form
from pursefold_web.ui.guards import SignedIn

router = reports_router()

_BARS = 12
# What spending with none is called, and the register's filter for it.
_WITH_NONE: dict[By, tuple[str, str]] = {
    "category": (UNCATEGORIZED, "uncategorized"),
    "group": (UNCATEGORIZED, "uncategorized"),
    "payee": ("No payee", "no_payee"),
    "tag": ("No tag", "untagged"),
}


@router.get("")
def spending_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return show(request, caller, budget, "spending", _spending, THIS_MONTH)


@router.get("/budget")
def budget_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return show(request, caller, budget, "budget", _budget_vs_actual, THIS_MONTH)


def _spending(context: Context, form: Form) -> Report:
    query = form.parse(BreakdownQuery, *given(form, "by"))
    found, by = break_down_spending.within(context, query), query.by
    nameless, without = _WITH_NONE[by]

    def link(part: Part) -> str:
        filters: dict[str, object] = {by: part.id} if part.id else {without: 1}
        return register(context, found, flow="spending", **filters)

    rows = [
        [
            Cell(one.name or nameless, small=one.group),
            *([Cell(one.group)] if by == "category" else []),
            Cell(one.amount, link(one)),
            percent_cell(one.share_percent),
        ]
        for one in found.items
    ]
    groups = [Column("Group", False, "file")] if by == "category" else []
    columns = [Column(by.capitalize(), False), *groups, Column("Spent"), Column("Share")]
    spent = Cell(found.spent, register(context, found, flow="spending"))
    # Most spending has no tag, and its bar would flatten the others.
    drawn = ([one for one in found.items if one.id or by != "tag"] or found.items)[:_BARS]
    bars = Series("Spent", [-one.amount for one in drawn], "first", list(map(link, drawn)))
    chart = Chart("rows", f"The largest spending by {by}", [one.name or nameless for one in drawn], [bars])
    notes = ["Spending is net of refunds. Transfers within the budget, and off-budget accounts, do not count."]
    if by == "tag":
        notes.append("A transaction with several tags counts under each of them, and once in the total.")
    total = [Cell("Total"), *(Cell() for _ in groups), spent, Cell()]
    return Report(found, {"Spent": spent}, chart if rows else None, [Table(f"By {by}", columns, rows, total)], notes)


def _budget_vs_actual(context: Context, form: Form) -> Report:
    found = compare_with_budget.within(context, form.parse(RangeQuery, *given(form)))
    month = context.calendar.month_of(found.start_date)
    month_page = (
        f"/budgets/{context.budget.id}/months/{month}" if month == context.calendar.month_of(found.end_date) else None
    )

    def cells(use: Use, spent_link: str) -> list[Cell]:
        return [
            Cell(use.budgeted, month_page),
            Cell(use.spent, spent_link),
            Cell(use.difference),
            percent_cell(use.used_percent),
        ]

    links = {one.category_id: register(context, found, **in_category(one.category_id)) for one in found.items}
    rows = [
        [
            Cell(one.category or UNCATEGORIZED, small=one.group, badges=[Badge("Over", "warn")] * one.over),
            Cell(one.group),
            *cells(one, links[one.category_id]),
        ]
        for one in found.items
    ]
    columns = [Column("Category", False), Column("Group", False, "file"), Column("Budgeted"), Column("Spent")]
    columns += [Column("Difference", place="detail"), Column("Used", place="detail")]
    total = cells(found.total, register(context, found, flow="spending"))
    drawn = sorted(found.items, key=lambda one: -max(one.budgeted, -one.spent))[:_BARS]
    series = [
        Series("Budgeted", [one.budgeted for one in drawn], "faint"),
        Series("Spent", [-one.spent for one in drawn], "first", [links[one.category_id] for one in drawn]),
    ]
    labels = [one.category or UNCATEGORIZED for one in drawn]
    return Report(
        found,
        dict(zip(("Budgeted", "Spent", "Difference"), total, strict=False)),
        Chart("rows", "Budgeted and spent in the largest categories", labels, series) if rows else None,
        [Table("By category", columns, rows, [Cell("Total"), Cell(), *total])],
        [
            "Budgets are monthly, so this report takes whole months.",
            "The difference leaves out what an envelope had saved before, so one that is over may not be overspent.",
        ],
    )
