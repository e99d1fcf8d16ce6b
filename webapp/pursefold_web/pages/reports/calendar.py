"""A month as a calendar, of spending and of the bills that are still to pay."""

import datetime as dt
from decimal import Decimal
from math import ceil
from typing import Any, NamedTuple

from fastapi import Request, Response

from pursefold.budgeting.months import OneMonth
from pursefold.core.context import Context
from pursefold.domain import limits
from pursefold.domain.months import add_months
from pursefold.reports.daily import CalendarDay, MonthCalendar, get_calendar
from pursefold.reports.ranges import Ranged
from pursefold_web.pages.reports.page import reports_router, show
from pursefold_web.pages.reports.parts import Badge, Cell, Column, OwnChart, Report, Table, register
from pursefold_web.ui.forms import Form
from pursefold_web.ui.guards import SignedIn
from pursefold_web.ui.pages import short_day
from pursefold_web.ui.visits import current_locale

router = reports_router()

_SHADES = 3


class _Square(NamedTuple):
    day: CalendarDay
    spent: Cell
    income: Cell
    shade: int  # from 0, for no spending


@router.get("/calendar")
def calendar_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return show(request, caller, budget, "calendar", _calendar)


def _calendar(context: Context, form: Form) -> Report:
    found = get_calendar.within(context, form.parse(OneMonth, *(["month"] if "month" in form else [])))
    squares = _squares(context, found)
    days = [
        [Cell(one.day.date, text=current_locale().date(one.day.date, "MMMEd")), one.spent, one.income]
        for one in squares
        if one.day.spent or one.day.income
    ]
    bills = [
        [
            Cell(one.schedule, badges=[Badge("Overdue", "warn")] * (one.due_date < context.today)),
            Cell(one.due_date, text=short_day(one.due_date) if one.due_date >= found.start_date else None),
            Cell(one.amount, f"/budgets/{context.budget.id}/schedules/{one.schedule_id}"),
        ]
        for one in [*found.missed_earlier, *(bill for day in found.days for bill in day.bills)]
    ]
    spent = Cell(found.spent, register(context, found, flow="spending"))
    income = Cell(found.income, register(context, found, flow="income"))
    to_pay = Cell(found.bills_due + sum(one.amount for one in found.missed_earlier))
    bill_columns = [Column("Bill", False), Column("Due"), Column("Amount")]
    tables = [
        Table("Bills to pay", bill_columns, bills, [Cell("Total"), Cell(), to_pay]),
        Table(
            "By day", [Column("Day", False), Column("Spent"), Column("Income")], days, [Cell("Total"), spent, income]
        ),
    ]
    neighbours = (add_months(found.month, offset) for offset in (-1, 1))
    return Report(
        found,
        {"Spent": spent, "Income": income} | ({"Bills to pay": to_pay} if bills else {}),
        OwnChart("calendar", _grid(squares)) if days or bills else None,
        [one for one in tables if one.rows],
        ["Spending is net of refunds, and a day with more of it has a stronger shade. Bills come from your schedules."],
        {
            "month": found.month,
            "neighbours": [
                one if limits.FIRST_DAY.year <= int(one[:4]) <= limits.LAST_DAY.year else None for one in neighbours
            ],
        },
    )


def _squares(context: Context, found: MonthCalendar) -> list[_Square]:
    # By rank, or the rent would leave every other day pale.
    sizes = sorted({-one.spent for one in found.days if one.spent < 0})
    shades = {-size: ceil(_SHADES * rank / len(sizes)) for rank, size in enumerate(sizes, 1)}

    def cell(date: dt.date, amount: Decimal, flow: str) -> Cell:
        return Cell(amount, register(context, Ranged(start_date=date, end_date=date), flow=flow) if amount else None)

    return [
        _Square(
            one, cell(one.date, one.spent, "spending"), cell(one.date, one.income, "income"), shades.get(one.spent, 0)
        )
        for one in found.days
    ]


def _grid(squares: list[_Square]) -> dict[str, Any]:
    """Whole weeks, which begin on the reader's own first day."""
    first = squares[0].day.date
    before = (first.weekday() - current_locale().first_weekday) % 7
    after = -(before + len(squares)) % 7
    padded = [*[None] * before, *squares, *[None] * after]
    return {
        "weekdays": [current_locale().date(first + dt.timedelta(days=at - before), "E") for at in range(7)],
        "weeks": [padded[at : at + 7] for at in range(0, len(padded), 7)],
    }
