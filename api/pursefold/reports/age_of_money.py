"""Two measures of how far ahead a household is: the age of its money, and the days of spending that it has in hand."""

import datetime as dt
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, case, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.domain import limits
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.age_of_money import PAYMENTS_AVERAGED, CashDay, CashHistory
from pursefold.domain.months import add_months
from pursefold.ledger.amounts import BUDGET_AMOUNT, amounts_in
from pursefold.ledger.drafts import drafts_of
from pursefold.ledger.filters import ITS_LINES, on_budget, transfers_to
from pursefold.ledger.rates import worths_on
from pursefold.ledger.views import transaction_views
from pursefold.reports.query_sources import sums_in
from pursefold.reports.ranges import Ranged, RangeQuery, divided, periods_in, range_of
from pursefold.store.sql import total
from pursefold.store.tables.ledger import Account, Line, Transaction

MONTHS_OF_SPENDING = 12
# Over fewer days, one month's rent would pass for the daily rate.
FEWEST_DAYS_OF_SPENDING = 28


class MoneyAge(Result):
    month: str
    date: dt.date
    """The month's last day, or the range's, or today."""
    age_of_money: int | None
    """In days, averaged over the last ten payments from cash and bank accounts. Null before the first."""
    days_in_hand: int | None
    """How long what is in hand would last. Null with no spending, or with under 28 days of transactions."""
    in_hand: Money
    """In on-budget accounts, less what cards owe. Loans and property are left out."""
    spent: Money
    """From spent_since, which is at most 12 months back, to the date."""
    spent_since: dt.date
    spent_a_day: Money


class AgedPayment(Result):
    id: str
    date: dt.date
    account: str
    payee: str | None
    amount: Money
    age: int
    """The average age of the money that it used, in days."""


class MoneyInHand(Result):
    account: str
    account_id: str
    balance: Money


class AgeOfMoney(Ranged):
    """All in the budget's currency."""

    items: list[MoneyAge]
    """From the budget's first month at the earliest, to this one at the latest."""
    payments: list[AgedPayment]
    """Those behind the last item's age, newest first."""
    accounts: list[MoneyInHand]
    """What the last item has in hand."""


@reads
def get_age_of_money(context: Context, request: RangeQuery) -> AgeOfMoney:
    """How long money was held before it was spent, and how many days of spending are in hand, at each month's end."""
    span, calendar = range_of(context, request), context.calendar
    ends = {
        month.name: min(month.end_date, context.today)
        for month in periods_in(context, span)
        if month.start_date <= context.today
    }
    if not ends:
        return AgeOfMoney(**dict(span), items=[], payments=[], accounts=[])
    earliest = calendar.first_day(add_months(min(ends), 1 - MONTHS_OF_SPENDING))
    months = divided(context, Ranged(start_date=max(earliest, limits.FIRST_DAY), end_date=ends[max(ends)]), "month")
    spent_in = {month.name: sums.amount for month, sums in zip(months, sums_in(context, months), strict=True)}
    history, latest_payments, began = _cash_history(context), _latest_payments(context), _first_day(context)
    items = []
    for month, day in ends.items():
        payments = context.connection.execute(latest_payments, {"day": day}).all()
        ages = list(history.ages([(one.date, -one.amount) for one in payments]))
        first_month = add_months(month, 1 - MONTHS_OF_SPENDING)
        since = min(max(calendar.first_day(first_month), began or day), day)
        spent = sum(amount for other, amount in spent_in.items() if first_month <= other <= month)
        days, balances = (day - since).days + 1, _in_hand(context, day)
        in_hand, has_a_rate = sum(balances.values()), spent < 0 and days >= FEWEST_DAYS_OF_SPENDING
        items.append(
            MoneyAge(
                month=month,
                date=day,
                age_of_money=round(sum(ages) / len(ages)) if ages else None,
                days_in_hand=max(in_hand, 0) * days // -spent if has_a_rate else None,
                in_hand=context.money(in_hand),
                spent=context.money(spent),
                spent_since=since,
                spent_a_day=context.money(round(Fraction(spent, days))),
            )
        )
    return AgeOfMoney(
        **dict(span),
        items=items,
        payments=_aged(context, payments, ages),
        accounts=[
            MoneyInHand(account=context.by_id(Account)[id_].name, account_id=id_, balance=context.money(balance))
            for id_, balance in balances.items()
        ],
    )


def _aged(context: Context, payments: Sequence[Any], ages: list[Fraction]) -> list[AgedPayment]:
    drafts = drafts_of(context, context.having(Transaction, id=[one.id for one in payments]))
    views = {view.id: view for view in transaction_views(context, drafts, suggest=False)}
    return [
        AgedPayment(
            **views[one.id].model_dump(include={"id", "date", "account", "payee"}),
            amount=context.money(one.amount),
            age=round(age),
        )
        for one, age in zip(payments, ages, strict=True)
    ]


def _spendable_accounts(context: Context) -> list[Account]:
    unspendable = (AccountKind.LOAN, AccountKind.PROPERTY)
    return [one for one in context.by_id(Account).values() if not one.off_budget and one.kind not in unspendable]


def _cash_account_ids(context: Context) -> list[str]:
    """A purchase on a card uses no money until the card is paid."""
    return [one.id for one in _spendable_accounts(context) if not one.kind.is_debt]


def _in_hand(context: Context, day: dt.date) -> dict[str, int]:
    worths = worths_on(context, day)
    return {one.id: worths[one.id] for one in _spendable_accounts(context) if worths[one.id]}


def _first_day(context: Context) -> dt.date | None:
    """Spending is known from here on. A starting balance may be dated long before."""
    dates = select(col(Transaction.date)).order_by(col(Transaction.date)).limit(1)
    return context.connection.scalar(
        dates.where(context.owns(Transaction), on_budget(context), ~col(Transaction.starting_balance))
    )


def _cash_amount(context: Context) -> ColumnElement[int]:
    """Of a transaction, without what it moves to another cash account."""
    lines = select(total(BUDGET_AMOUNT)).where(ITS_LINES, ~transfers_to(_cash_account_ids(context)))
    return lines.correlate(Transaction).scalar_subquery()


def _cash_amount_in_bulk(context: Context) -> ColumnElement[int]:
    """The same, but it lists all transfers first, and reads only their lines."""
    is_a_transfer = col(Line.transfer_id) > ""  # For IS NOT NULL, SQLite would pass over the index.
    transfers = select(col(Line.transaction_id)).where(context.owns(Line), is_a_transfer)
    return case(
        (col(Transaction.id).in_(transfers.correlate(None)), _cash_amount(context)),
        else_=amounts_in(context, None).of_transaction,
    )


def _of_cash(context: Context, *columns: Any) -> Select[*tuple[Any, ...]]:
    # NOT IN lets the database go by the index of dates.
    others = context.by_id(Account).keys() - _cash_account_ids(context)
    return select(*columns).where(context.owns(Transaction), col(Transaction.account_id).not_in(sorted(others)))


def _cash_history(context: Context) -> CashHistory:
    def load() -> CashHistory:
        day, amount = col(Transaction.date), _cash_amount_in_bulk(context)
        statement = _of_cash(context, day, total(case((amount > 0, amount), else_=0)), total(amount))
        days = context.connection.execute(statement.group_by(day).order_by(day)).all()
        return CashHistory([CashDay(date, money_in, money_in - net) for date, money_in, net in days])

    return context.derived("cash history", [Account, Transaction, Line], load)


def _latest_payments(context: Context) -> Select[*tuple[Any, ...]]:
    """Up to the parameter `day`. A loss or a starting overdraft uses money up, but is no payment."""
    day, amount = col(Transaction.date), _cash_amount(context)
    return (
        _of_cash(context, col(Transaction.id), day, amount.label("amount"))
        .where(day <= bindparam("day"), amount < 0, ~col(Transaction.starting_balance), ~col(Transaction.revaluation))
        .order_by(day.desc(), col(Transaction.position).desc())
        .limit(PAYMENTS_AVERAGED)
    )
