"""What the latest months would become if they started on another day. It takes no lock, unlike a dry run."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from pursefold.core.context import Context
from pursefold.core.totals import totals_from_lines
from pursefold.domain.envelopes import Figures, History, figures_by_month, is_summed
from pursefold.domain.months import BudgetCalendar, Month
from pursefold.ledger.months import history_of, revalued_by_month
from pursefold.ledger.periods import months_ending

_MONTHS_PREVIEWED = 4


class MonthSums(NamedTuple):
    income: Decimal
    spent: Decimal
    balance: Decimal
    to_budget: Decimal


class MonthPreview(NamedTuple):
    month: Month
    start_date: dt.date
    end_date: dt.date
    before: MonthSums
    after: MonthSums


def preview_months(context: Context, start_day: int) -> list[MonthPreview]:
    """Newest first, from the month that today would be in, or is in if that is the later."""
    calendar, history = BudgetCalendar(start_day), history_of(context)
    months = months_ending(max(calendar.month_of(context.today), context.month(None)), _MONTHS_PREVIEWED)
    moved = history if calendar == context.calendar else _regrouped(context, history, calendar)
    before, after = (figures_by_month(months, one, context.mode) for one in (history, moved))
    spending = [one.id for one in history.envelopes if not one.income and is_summed(one, context.mode)]

    def sums(figures: Figures) -> MonthSums:
        spent, balance = (sum(by_id.get(id_, 0) for id_ in spending) for by_id in (figures.spent, figures.balances))
        return MonthSums(*map(context.money, (figures.income, spent, balance, figures.to_budget)))

    return [
        MonthPreview(
            month, calendar.first_day(month), calendar.last_day(month), sums(before[month]), sums(after[month])
        )
        for month in reversed(months)
    ]


def _regrouped(context: Context, history: History, calendar: BudgetCalendar) -> History:
    spent = totals_from_lines(context.connection, context.budget.id, calendar).spent_by_month()
    return replace(history, spent=spent, revalued=revalued_by_month(context, calendar))
