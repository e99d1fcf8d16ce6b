"""A range's spending, parted by category, group, payee or tag."""

from collections import Counter
from decimal import Decimal
from typing import Literal

from sqlalchemy import func, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.filters import ITS_LINES, RegisterFilter, selection_for
from pursefold.ledger.flows import category_ids, flows_between, percent
from pursefold.reports.ranges import Ranged, RangeQuery, range_of
from pursefold.store.sql import same_budget, total
from pursefold.store.tables.base import NamedRow
from pursefold.store.tables.ledger import Category, Group, Line, Payee, Tag, Tagging, Transaction

By = Literal["category", "group", "payee", "tag"]

_MODELS: dict[By, type[NamedRow]] = {"category": Category, "group": Group, "payee": Payee, "tag": Tag}


class BreakdownQuery(RangeQuery):
    by: By = "category"


class Part(Result):
    id: str | None
    """Null, like the name, for the spending that has none."""
    name: str | None
    group: str | None
    """Of a category."""
    amount: Money
    """Negative, unless refunds outweigh the spending."""
    share_percent: Decimal | None


class Breakdown(Ranged):
    items: list[Part]
    """The largest spending first."""
    spent: Money
    """The items add up to it, but for tags: a transaction counts under each of its own."""


@reads
def break_down_spending(context: Context, request: BreakdownQuery) -> Breakdown:
    """Spending in any range, net of refunds, by category, group, payee or tag."""
    span = range_of(context, request)
    sums = context.cached(("breakdown", request.by, span), lambda: _sums(context, request.by, span))
    spent = flows_between(context, span.start_date, span.end_date).spent(context)
    named, groups = context.by_id(_MODELS[request.by]), context.by_id(Group)
    items = [
        Part(
            id=id_,
            name=named[id_].name if id_ else None,
            group=groups[context.by_id(Category)[id_].group_id].name if id_ and request.by == "category" else None,
            amount=context.money(amount),
            share_percent=percent(-amount, -spent) if amount < 0 else None,
        )
        for id_, amount in sorted(sums.items(), key=lambda pair: (pair[1], named[pair[0]].key if pair[0] else ""))
        if amount
    ]
    return Breakdown(**dict(span), items=items, spent=context.money(spent))


def _sums(context: Context, by: By, span: Ranged) -> dict[str | None, int]:
    if by in ("payee", "tag"):
        return _sums_of_lines(context, by, span)
    flows, categories = flows_between(context, span.start_date, span.end_date), context.by_id(Category)
    sums = Counter[str | None]({None: flows.uncategorized_out})
    for id_ in category_ids(context, income=False):
        sums[id_ if by == "category" else categories[id_].group_id] += flows.by_category[id_]
    return sums


def _sums_of_lines(context: Context, by: By, span: Ranged) -> dict[str | None, int]:
    """Over the register's own selection, so that the two cannot differ."""
    wanted = selection_for(context, RegisterFilter(flow="spending", **dict(span)))
    key = func.coalesce(Line.payee_id, Transaction.payee_id) if by == "payee" else col(Tagging.tag_id)
    lines = select(key, total(BUDGET_AMOUNT)).select_from(Transaction).join(Line, ITS_LINES)
    if by == "tag":
        lines = lines.outerjoin(Tagging, same_budget(Tagging.transaction_id, Transaction.id))
    statement = lines.where(context.owns(Transaction), *wanted.headers, *wanted.lines).group_by(key)
    return dict(context.connection.execute(statement).all())
