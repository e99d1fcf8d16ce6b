"""The scheduled payments that are still to come."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import Month, add_months
from pursefold.domain.occurrences import Occurrences
from pursefold.domain.recurrence import Recurrence
from pursefold.domain.targets import Cost
from pursefold.ledger.months import history_of
from pursefold.ledger.rates import booked_amount, worth_of
from pursefold.ledger.schedules import is_paid_from, occurrences_of_all
from pursefold.schedules.views import posting_obstacle
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account, Category, Group, Transaction

_YEARS_AHEAD = 5
_SOON = dt.timedelta(days=30)
# Some payments are never linked to their schedule: one that is further from the date than it allows, or whose payee or
# amount was corrected afterwards. Within this many days, such a payment still shows that the bill is paid.
_PAID_WITHIN_DAYS = 10
_LOOK_BACK = dt.timedelta(days=45)
_SMALLEST_PART_OF_PAY = 10  # a tenth
_MOST_IN_A_MONTH = {"daily": 31, "weekly": 4, "monthly": 1}


class BillView(Result):
    schedule: str
    schedule_id: str
    due_date: dt.date
    amount: Money
    """In the budget's currency."""


class Plan(NamedTuple):
    """A schedule that has not ended."""

    schedule: Schedule
    occurrences: Occurrences
    taken_as_paid: dict[dt.date, Transaction]  # by a transaction that is not linked to it


class Bill(NamedTuple):
    due: dt.date
    amount: int  # as the budget feels it: negative for money out
    schedule: Schedule

    def view(self, context: Context) -> BillView:
        name, amount = self.schedule.name, context.money(self.amount)
        return BillView(schedule=name, schedule_id=self.schedule.id, due_date=self.due, amount=amount)


def plans_of(context: Context) -> list[Plan]:
    def load() -> list[Plan]:
        schedules = [one for one in context.by_id(Schedule).values() if not one.ended]
        unlinked = _unlinked_by_payee(context, {one.payee_id for one in schedules if one.payee_id})
        pairs = zip(schedules, occurrences_of_all(context, schedules), strict=True)
        return [_plan(context, schedule, occurrences, unlinked[schedule.payee_id]) for schedule, occurrences in pairs]

    return context.cached(("plans", context.today), load)


def bills_until(context: Context, last: dt.date) -> list[Bill]:
    """Money that is to leave the budget by that day, earliest first. Missed dates are among them."""
    bills = [
        Bill(due, amount, plan.schedule)
        for plan, amount in _outgoing(context)
        for due in plan.occurrences.open_dates(last=last)
    ]
    return sorted(bills, key=lambda bill: bill.due)


def is_within_reach(context: Context, month: Month) -> bool:
    """Whether bills and targets are worked out for it."""
    return month < add_months(context.month(None), 12 * _YEARS_AHEAD)


def bills_to_meet(context: Context, month: Month) -> list[Bill]:
    """Those up to the month's horizon. A month that is over has none."""
    if month < context.month(None) or not is_within_reach(context, month):
        return []
    return context.cached(("bills", month, context.today), lambda: bills_until(context, bill_horizon(context, month)))


def next_pay(context: Context, account_id: str | None = None) -> Bill | None:
    """The first scheduled income after today. One that is small beside the largest, like interest, is not pay."""
    return context.cached(("next pay", context.today, account_id), lambda: _next_pay(context, account_id))


def _next_pay(context: Context, account_id: str | None) -> Bill | None:
    groups, categories, tomorrow = context.by_id(Group), context.by_id(Category), context.today + dt.timedelta(days=1)
    incomes = [
        Bill(due, amount, schedule)
        for schedule, occurrences, _ in plans_of(context)
        if account_id is None or account_id in (schedule.account_id, schedule.transfer_account_id)
        if schedule.category_id is None or groups[categories[schedule.category_id].group_id].income
        if (amount := _effect_on_budget(context, schedule)) > 0
        and (due := next(occurrences.open_dates(tomorrow), None))
    ]
    largest = max((one.amount for one in incomes if one.due <= tomorrow + _SOON), default=0)
    sizeable = (one for one in incomes if one.amount * _SMALLEST_PART_OF_PAY >= largest)
    return min(sizeable, key=lambda one: (one.due, -one.amount), default=None)


def bill_horizon(context: Context, month: Month) -> dt.date:
    """The last day whose bills a month's money must meet. This month's must also last for the next 30 days."""
    return (
        max(context.calendar.last_day(month), context.today + _SOON)
        if month == context.month(None)
        else context.calendar.last_day(month)
    )


def kept_for_bills(
    context: Context, month: Month, bills: list[Bill], until: dt.date | None = None
) -> Counter[str | None]:
    """What each envelope must keep in this month. A later month's bill is first met by what that month budgets."""
    history, last = history_of(context), context.calendar.month_of(until or bill_horizon(context, month))
    needed = Counter[str | None]()
    for bill in bills:
        needed[bill.schedule.category_id] -= bill.amount if context.calendar.month_of(bill.due) <= month else 0
    kept = needed.copy()
    while (month := add_months(month, 1)) <= last:
        for bill in bills:
            needed[bill.schedule.category_id] -= bill.amount if context.calendar.month_of(bill.due) == month else 0
        needed.subtract(history.budgeted.get(month, {}))
        needed.subtract(history.spent.get(month, {}))  # A bill that was entered ahead is paid, but in no balance yet.
        kept |= needed
    return kept


def costs_by_category(context: Context, month: Month, category_ids: Collection[str]) -> dict[str | None, list[Cost]]:
    """The bills that a month has paid or has to pay, and the next of each schedule that is rare enough to save for."""
    first, last = context.calendar.first_day(month), context.calendar.last_day(month)
    _require_near(context, last)
    payments = defaultdict(list)
    for payment in context.all(
        Transaction, col(Transaction.date).between(first, last), col(Transaction.schedule_id).is_not(None)
    ):
        payments[payment.schedule_id].append((payment.due_date or payment.date, payment))
    costs: dict[str | None, list[Cost]] = defaultdict(list)
    for (schedule, occurrences, taken_as_paid), amount in _outgoing(context):
        if schedule.category_id not in category_ids:
            continue
        rare, found = _is_rare(occurrences.recurrence), costs[schedule.category_id]
        found += [Cost(due, -amount, rare) for due in occurrences.open_dates(last=last)]
        for due, payment in [*payments[schedule.id], *taken_as_paid.items()]:
            if first <= payment.date <= last:
                found.append(Cost(min(due, last), abs(booked_amount(context, payment)), rare, paid=True))
        # Saving for the next round begins in the month after the one in which this round was due.
        upcoming = next(occurrences.dates(first), None) if rare else None
        if upcoming and upcoming > last and any(occurrences.open_dates(upcoming, upcoming)):
            found.append(Cost(upcoming, -amount, rare))
    return dict(costs)


def _outgoing(context: Context) -> list[tuple[Plan, int]]:
    return [(plan, amount) for plan in plans_of(context) if (amount := _effect_on_budget(context, plan.schedule)) < 0]


def _require_near(context: Context, day: dt.date) -> None:
    """Every open date up to that day is walked."""
    if day > context.today + relativedelta(years=_YEARS_AHEAD):
        raise InvalidInput("Targets reach at most {years} years ahead. Ask for an earlier month.", years=_YEARS_AHEAD)


def _effect_on_budget(context: Context, schedule: Schedule) -> int:
    if schedule.account_id is None:
        return schedule.amount
    if posting_obstacle(context, schedule):
        return 0
    accounts = context.by_id(Account)
    sides = ((schedule.account_id, schedule.amount), (schedule.transfer_account_id, -schedule.amount))
    effect = sum(amount for account_id, amount in sides if account_id and not accounts[account_id].off_budget)
    return worth_of(context, schedule.account_id, effect) or 0  # With no rate at all, it cannot be counted.


def _is_rare(recurrence: Recurrence) -> bool:
    return recurrence.interval > _MOST_IN_A_MONTH.get(recurrence.frequency, 0)


def _unlinked_by_payee(context: Context, payee_ids: set[str]) -> dict[str | None, list[Transaction]]:
    found: dict[str | None, list[Transaction]] = defaultdict(list)
    recent = col(Transaction.date) >= context.today - _LOOK_BACK
    alike = (col(Transaction.schedule_id).is_(None), col(Transaction.payee_id).in_(payee_ids))
    for payment in context.all(
        Transaction, recent, *alike, order_by=[col(Transaction.date), col(Transaction.position)]
    ):
        found[payment.payee_id].append(payment)
    return found


def _plan(context: Context, schedule: Schedule, occurrences: Occurrences, unlinked: list[Transaction]) -> Plan:
    """Takes the transactions that it uses out of `unlinked`, so that none pays two schedules."""
    paid, taken = dict(occurrences.paid), {}
    occurrences = replace(occurrences, paid=paid)
    for payment in list(unlinked):
        fits = (
            is_paid_from(context, schedule, payment.account_id)
            and schedule.min_amount <= payment.amount <= schedule.max_amount
        )
        if fits and (due := occurrences.open_date_near(payment.date, _PAID_WITHIN_DAYS)):
            paid[due], taken[due] = payment.id, payment
            unlinked.remove(payment)
    return Plan(schedule, occurrences, taken)
