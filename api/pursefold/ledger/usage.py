"""How many transactions each account, category, payee and tag has."""

import datetime as dt
from collections import Counter
from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, distinct, func, select, union
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.store.tables.ledger import Line, Tagging, Transaction
from pursefold.store.tables.totals import AccountTotal


def transactions_by_account(context: Context) -> Counter[str]:
    counts = select(col(AccountTotal.account_id), func.sum(AccountTotal.transactions))
    return _tally(context, counts.where(context.owns(AccountTotal)))


def transactions_by_category(context: Context) -> Counter[str]:
    counts = select(col(Line.category_id), func.count(distinct(col(Line.transaction_id)))).where(context.owns(Line))
    return context.cached("transactions by category", lambda: _tally(context, counts))


def transactions_by_tag(context: Context) -> Counter[str]:
    return _tally(context, select(col(Tagging.tag_id), func.count()).where(context.owns(Tagging)))


def transactions_by_payee(context: Context, payee_ids: Collection[str]) -> Counter[str]:
    """A payee may be a transaction's, or that of a line in it."""
    uses = union(
        *(
            select(col(model.payee_id), transaction_id).where(context.owns(model), col(model.payee_id).in_(payee_ids))
            for model, transaction_id in ((Transaction, col(Transaction.id)), (Line, col(Line.transaction_id)))
        )
    ).subquery()
    return _tally(context, select(uses.c[0], func.count()))


def start_of_latest(context: Context, transactions: int) -> dt.date | None:
    """The day on which the latest so many begin. None if the budget has fewer."""
    dates = select(col(Transaction.date)).where(context.owns(Transaction)).order_by(col(Transaction.date).desc())
    return context.connection.scalar(dates.offset(transactions).limit(1))


def _tally(context: Context, counts: Select[Any, Any]) -> Counter[str]:
    rows = context.connection.execute(counts.group_by(counts.selected_columns[0]))
    return Counter({id_: int(count) for id_, count in rows})
