"""The everyday spending that is to come, estimated in two ways: as it is budgeted, and at its recent pace.

Both leave out what the forecast's own line counts: scheduled bills, and transactions entered for later dates.
"""

import datetime as dt
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from sqlalchemy import select
from sqlmodel import col

from pursefold.budgeting.card_dates import payments_since
from pursefold.budgeting.card_payments import usual_payers
from pursefold.budgeting.everyday import everyday_ids, free_for_everyday
from pursefold.core.context import Context
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.forecast import Stretch, spendable
from pursefold.domain.months import Month, add_months, months_between
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.balances import booked_on
from pursefold.ledger.filters import ITS_LINES, RegisterFilter, selection_for
from pursefold.ledger.months import history_of, month_figures
from pursefold.schedules.bills import bill_horizon, bills_to_meet, bills_until, kept_for_bills, next_pay, plans_of
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account, Line, Transaction

_RECENT = relativedelta(months=3)
_FEWEST_RECENT_DAYS = 30  # Or one large purchase in a new budget would set the pace.
_MONTHS_SAVED_AHEAD = 12  # for a yearly bill
_DAY = dt.timedelta(days=1)

# By envelope, in the budget's currency, as sizes. None stands for uncategorized spending.
Estimate = dict[str | None, list[Stretch]]


class Estimates(NamedTuple):
    as_budgeted: Estimate
    at_recent_pace: Estimate
    card_ids: list[str]  # whose purchases count against the account that pays them


class _Purchase(NamedTuple):
    date: dt.date
    account_id: str
    category_id: str | None
    size: int  # negative for a refund


def estimate_everyday(context: Context, account: Account | None, end: dt.date) -> Estimates:
    """Of all on-budget accounts or, with `account`, of its share."""
    if account and (account.off_budget or account.closed):
        return Estimates({}, {}, [])
    envelope_ids, since = everyday_ids(context, context.month(None)), _recent_start(context)
    purchases = list(_purchases(context, envelope_ids, since, end))
    both = _as_budgeted(context, envelope_ids, end), _at_recent_pace(context, purchases, since, end)
    if account is None:
        return Estimates(*both, [])
    card_ids = _cards_paid_from(context, account, end)
    shares = _shares(context, purchases, {account.id, *card_ids}, {*both[0], *both[1]})
    as_budgeted, at_recent_pace = (
        {id_: [one._replace(amount=one.amount * shares[id_]) for one in its] for id_, its in estimate.items()}
        for estimate in both
    )
    return Estimates(as_budgeted, at_recent_pace, card_ids)


def _as_budgeted(context: Context, envelope_ids: list[str], end: dt.date) -> Estimate:
    """First what the envelopes hold, and then what each later month gives them."""
    history, now = history_of(context), context.month(None)
    figures, months = month_figures(context, now), _months_until(context, end)
    later = [add_months(now, ahead) for ahead in range(1, len(months) + _MONTHS_SAVED_AHEAD)]
    free = free_for_everyday(context, now, figures.balances, _kept_this_month(context))
    bills = _later_bills(context, len(later))
    spans = [(context.today, _lasts_until(context)), *(_days_of(context, month) for month in months[1:])]

    def margins(id_: str) -> Iterator[int]:
        debt = min(figures.balances[id_], 0) if id_ in figures.carrying_over else 0
        yield free[id_] + debt - bills[id_, 0]
        # A month that has not been budgeted yet is taken to be like the last one that has.
        amount = figures.budgeted.get(id_) or history.budgeted.get(add_months(now, -1), {}).get(id_, 0)
        for ahead, month in enumerate(later, 1):
            amount = history.budgeted.get(month, {}).get(id_) or amount
            entered = min(history.spent.get(month, {}).get(id_, 0), 0)
            yield max(max(amount, 0) + entered, 0) - bills[id_, ahead]

    amounts = {id_: spendable(list(margins(id_)))[: len(spans)] for id_ in envelope_ids}
    return {
        id_: [Stretch(*span, Fraction(amount)) for span, amount in zip(spans, its, strict=True)]
        for id_, its in amounts.items()
        if any(its)
    }


def _kept_this_month(context: Context) -> Counter[str | None]:
    now = context.month(None)
    return kept_for_bills(context, now, bills_to_meet(context, now), context.calendar.last_day(now))


def _later_bills(context: Context, months: int) -> Counter[tuple[str | None, int]]:
    """By envelope, and by how many months from this one their money is kept. That is as far ahead as it is today."""
    now, sizes = context.month(None), Counter[tuple[str | None, int]]()
    horizons = [bill_horizon(context, now) + relativedelta(months=ahead) for ahead in range(months + 1)]
    for bill in bills_until(context, horizons[-1]):
        if bill.due > context.calendar.last_day(now):
            sizes[bill.schedule.category_id, bisect_left(horizons, bill.due)] -= bill.amount
    return sizes


def _lasts_until(context: Context) -> dt.date:
    """This month's money is for the rest of the month and, as in funding, for the days until the next pay."""
    month, pay = context.month(None), next_pay(context)
    last = context.calendar.last_day(month)
    return max(last, pay.due - _DAY) if pay and pay.due <= bill_horizon(context, month) else last


def _at_recent_pace(context: Context, purchases: list[_Purchase], since: dt.date, end: dt.date) -> Estimate:
    recent, entered = Counter[str | None](), Counter[tuple[str | None, Month]]()
    for one in purchases:
        if one.date <= context.today:
            recent[one.category_id] += one.size
        else:
            entered[one.category_id, context.calendar.month_of(one.date)] += max(one.size, 0)
    days = max((context.today - since).days + 1, _FEWEST_RECENT_DAYS)

    def stretch(id_: str | None, month: Month) -> Stretch:
        first, last = _days_of(context, month)
        usual = Fraction(recent[id_] * ((last - first).days + 1), days)
        return Stretch(first, last, max(usual - entered[id_, month], Fraction()))

    return {id_: [stretch(id_, month) for month in _months_until(context, end)] for id_ in +recent}


def _months_until(context: Context, end: dt.date) -> list[Month]:
    now = context.month(None)
    return [add_months(now, ahead) for ahead in range(months_between(now, context.calendar.month_of(end)) + 1)]


def _days_of(context: Context, month: Month) -> tuple[dt.date, dt.date]:
    """The first and the last of those that are not over."""
    return max(context.calendar.first_day(month), context.today), context.calendar.last_day(month)


def _recent_start(context: Context) -> dt.date:
    day = col(Transaction.date)
    earliest = select(day).where(context.owns(Transaction), ~col(Transaction.starting_balance)).order_by(day).limit(1)
    return max(context.today - _RECENT + _DAY, context.connection.scalar(earliest) or context.today)


def _purchases(context: Context, envelope_ids: Collection[str], since: dt.date, end: dt.date) -> Iterator[_Purchase]:
    """The lines in these envelopes or in none, but for those that a schedule stands for."""
    selection, accounts = selection_for(context, RegisterFilter(flow="budget")), context.by_id(Account)
    schedules, wanted = [plan.schedule for plan in plans_of(context) if plan.schedule.amount < 0], {*envelope_ids, None}
    statement = (
        select(col(Transaction.date), col(Transaction.account_id), col(Line.category_id), BUDGET_AMOUNT)
        .add_columns(col(Transaction.payee_id), col(Transaction.amount))
        .where(context.owns(Transaction), ITS_LINES, *selection.headers, *selection.lines)
        .where(col(Transaction.date).between(since, end), col(Transaction.schedule_id).is_(None))
    )
    for day, account_id, category_id, amount, payee_id, whole in context.connection.execute(statement).all():
        # On a card, uncategorized money in is a refund, or a payment whose other side would count as spending.
        is_income = not category_id and amount > 0 and accounts[account_id].kind is not AccountKind.CREDIT_CARD
        is_everyday = category_id in wanted and not is_income
        if is_everyday and not any(_stands_for(one, payee_id, category_id, whole) for one in schedules):
            yield _Purchase(day, account_id, category_id, -amount)


def _stands_for(schedule: Schedule, payee_id: str | None, category_id: str | None, amount: int) -> bool:
    """A bill's payments from before it was scheduled are not linked to it. They share two of these three things."""
    in_category, in_range = schedule.category_id == category_id, schedule.min_amount <= amount <= schedule.max_amount
    if schedule.payee_id is None:
        return in_category and (in_range or category_id is not None)
    return (schedule.payee_id == payee_id) + in_category + in_range >= 2


def _cards_paid_from(context: Context, account: Account, end: dt.date) -> list[str]:
    """Where a card's payment is scheduled or entered, it stands for the purchases."""
    cards = (one for one in context.by_id(Account).values() if one.kind is AccountKind.CREDIT_CARD)
    card_ids = tuple(one.id for one in cards if not (one.closed or one.off_budget))
    ahead = payments_since(context, context.today + _DAY, card_ids)
    paid = {id_ for id_, payments in ahead.items() if payments[-1].date <= end}
    for schedule, _, _ in plans_of(context):
        if schedule.account_id and schedule.transfer_account_id:
            paid.add(schedule.transfer_account_id if schedule.amount < 0 else schedule.account_id)
    return [id_ for id_, payer in usual_payers(context, card_ids).items() if id_ not in paid and payer == account.id]


def _shares(
    context: Context, purchases: list[_Purchase], account_ids: set[str], envelope_ids: set[str | None]
) -> dict[str | None, Fraction]:
    """The part of each envelope's recent purchases that these accounts paid. One with none goes as the others do."""
    accounts, overall = context.by_id(Account), Counter[str]()
    by_envelope: dict[str | None, Counter[str]] = defaultdict(Counter)
    for one in purchases:
        if one.size > 0 and not accounts[one.account_id].closed:
            by_envelope[one.category_id][one.account_id] += one.size
            overall[one.account_id] += one.size
    overall = overall or Counter([_main_account_id(context)])

    def share(paid: Counter[str]) -> Fraction:
        return Fraction(sum(size for id_, size in paid.items() if id_ in account_ids), paid.total())

    usual = share(overall)
    return {id_: share(by_envelope[id_]) if id_ in by_envelope else usual for id_ in envelope_ids}


def _main_account_id(context: Context) -> str:
    """A checking account before any other, then the one with the most schedules, and then the fullest."""
    balances, schedules = (
        booked_on(context, context.today),
        Counter(one.schedule.account_id for one in plans_of(context)),
    )
    able = (one for one in context.by_id(Account).values() if not (one.closed or one.off_budget))
    return max(able, key=lambda one: (one.kind is AccountKind.CHECKING, schedules[one.id], balances[one.id])).id
