"""A month as it is shown: To Budget, and each group's and envelope's figures."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from itertools import repeat
from typing import Any

from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import Money, MonthText, Request, Result
from pursefold.core.resolve import resolve
from pursefold.domain.envelopes import (
    Mode,
    budgeted_later,
    is_overspent,
    is_summed,
    needs_covering,
)
from pursefold.domain.months import Month
from pursefold.ledger.months import by_group, envelope_of, history_of, month_figures
from pursefold.ledger.starting_lines import starting_by_category
from pursefold.store.tables.ledger import BudgetedAmount, Category, Group, MonthNote


class EnvelopeView(Result):
    id: str
    name: str
    hidden: bool
    budgeted: Money | None
    """Null, like the balance, for income in an envelope budget."""
    spent: Money
    """Negative for spending. For income, what was received."""
    starting_balances: Money
    """The part of `spent` that was neither spent nor received."""
    balance: Money | None
    carryover: bool
    overspent: bool
    """Its balance is below zero. Never so for income."""
    needs_covering: bool
    """It is overspent, and does not carry that over."""


class Overspent(Result):
    category: str
    category_id: str
    balance: Money


class MonthGroupView(Result):
    id: str
    name: str
    income: bool
    counted: bool
    hidden: bool
    budgeted: Money | None
    spent: Money
    starting_balances: Money
    balance: Money | None
    categories: list[EnvelopeView]


class LeftToBudget(Result):
    budgeted_later: Money | None
    """The part of To Budget that later months have budgeted. Null in a tracking budget."""
    left_to_budget: Money | None
    """To Budget less that part."""


class MonthView(LeftToBudget):
    month: str
    start_date: dt.date
    end_date: dt.date
    currency: str
    mode: Mode
    to_budget: Money | None
    """Null in a tracking budget, like the three figures that only it is made of."""
    from_last_month: Money | None
    """What was left to budget last month, with what was held."""
    last_month_overspent: Money | None
    held_for_next_month: Money | None
    income: Money
    revalued: Money
    """What accounts in other currencies gained or lost. It is a part of To Budget, but not of the income."""
    starting_balances_in_income: Money
    """The budget counts them like income and spending. Reports do not."""
    budgeted: Money
    spent: Money
    starting_balances_in_spent: Money
    balance: Money
    notes: str | None
    groups: list[MonthGroupView]

    def envelope(self, category_id: str) -> EnvelopeView:
        return next(one for group in self.groups for one in group.categories if one.id == category_id)


class OneMonth(Request):
    month: MonthText | None = None
    """This month by default."""


def month_view(context: Context, month: Month) -> MonthView:
    return context.cached(("month", month), lambda: _month_view(context, month))


def free_to_budget(context: Context, month: Month) -> int:
    """To Budget, less what later months have budgeted of it."""
    figures = month_figures(context, month)
    return figures.to_budget - budgeted_later(month, figures, history_of(context))


def left_to_budget(context: Context, month: Month, added: int = 0) -> LeftToBudget:
    """As it is once the month has budgeted `added` more."""
    if context.mode is Mode.TRACKING:
        return LeftToBudget(budgeted_later=None, left_to_budget=None)
    figures = month_figures(context, month)
    figures = replace(figures, to_budget=figures.to_budget - added)
    later = budgeted_later(month, figures, history_of(context))
    return LeftToBudget(budgeted_later=context.money(later), left_to_budget=context.money(figures.to_budget - later))


def budgeted_in(context: Context, month: Month, category: str) -> Decimal:
    of_category = col(BudgetedAmount.category_id) == resolve(context, Category, category).id
    row = context.first(BudgetedAmount, of_category, col(BudgetedAmount.month) == month)
    return context.money(row.amount if row else 0)


def envelope_views(context: Context, month: Month, categories: Iterable[Category]) -> list[EnvelopeView]:
    figures, starting = month_figures(context, month), starting_by_category(context, month)
    groups = context.by_id(Group)

    def view(category: Category) -> EnvelopeView:
        is_income, balance = groups[category.group_id].income, figures.balances.get(category.id, 0)
        only_spent = is_income and context.mode is Mode.ENVELOPE
        carries_over = category.id in figures.carrying_over
        return EnvelopeView(
            id=category.id,
            name=category.name,
            hidden=category.hidden,
            budgeted=None if only_spent else context.money(figures.budgeted.get(category.id, 0)),
            spent=context.money(figures.spent.get(category.id, 0)),
            starting_balances=context.money(starting[category.id]),
            balance=None if only_spent else context.money(balance),
            carryover=carries_over,
            overspent=not is_income and is_overspent(balance),
            needs_covering=not is_income and needs_covering(balance, carries_over),
        )

    return [view(category) for category in categories]


def _month_view(context: Context, month: Month) -> MonthView:
    figures = month_figures(context, month)
    has_envelopes = context.mode is Mode.ENVELOPE
    columns = {"budgeted": figures.budgeted, "spent": figures.spent, "balance": figures.balances}
    columns["starting_balances"] = starting_by_category(context, month)

    def sums(categories: Iterable[Category], only_spent: bool = False) -> dict[str, Any]:
        ids = [category.id for category in categories]
        found = {name: context.money(sum(map(values.get, ids, repeat(0)))) for name, values in columns.items()}
        return found | {"budgeted": None, "balance": None} if only_spent else found

    def if_envelopes(amount: int) -> Decimal | None:
        return context.money(amount) if has_envelopes else None

    views = {one.id: one for one in envelope_views(context, month, context.by_id(Category).values())}
    groups = []
    spending: list[Category] = []
    income: list[Category] = []
    for group, categories in by_group(context):
        in_group_total = [one for one in categories if has_envelopes or not one.hidden]
        groups.append(
            MonthGroupView(
                id=group.id,
                name=group.name,
                income=group.income,
                counted=group.counted,
                hidden=group.hidden,
                categories=[views[one.id] for one in categories],
                **sums(in_group_total, group.income and has_envelopes),
            )
        )
        summed = income if group.income else spending
        summed += [one for one in categories if is_summed(envelope_of(one, group), context.mode)]
    totals = sums(spending)
    notes = context.derived(MonthNote, [MonthNote], lambda: {one.month: one.notes for one in context.having(MonthNote)})
    return MonthView(
        month=month,
        start_date=context.calendar.first_day(month),
        end_date=context.calendar.last_day(month),
        currency=context.currency.code,
        mode=context.mode,
        to_budget=if_envelopes(figures.to_budget),
        from_last_month=if_envelopes(figures.from_last_month),
        last_month_overspent=if_envelopes(figures.last_month_overspent),
        held_for_next_month=if_envelopes(figures.held),
        income=context.money(figures.income),
        revalued=context.money(history_of(context).revalued.get(month, 0)),
        notes=notes.get(month),
        groups=groups,
        starting_balances_in_income=sums(income)["starting_balances"],
        starting_balances_in_spent=totals.pop("starting_balances"),
        **totals,
        **dict(left_to_budget(context, month)),
    )
