"""Summing the lines that match a filter, by one grouping, in each of some ranges."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import ColumnElement, String, case, cast, func, literal, null, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.filters import ITS_LINES, RegisterFilter, selection_for
from pursefold.reports.ranges import Ranged
from pursefold.store.sql import same_budget, total
from pursefold.store.tables.ledger import Category, Line, Tagging, Transaction

By = Literal["category", "group", "payee", "account", "tag"]
Key = str | None  # an id, or None for what has none


@dataclass
class Sums:
    """Of one range, in the budget's currency. A split or tags can put a transaction under several keys.

    It may come from a cache, so never alter one that was handed to you.
    """

    amounts: Counter[Key] = field(default_factory=Counter)
    counts: Counter[Key] = field(default_factory=Counter)
    amount: int = 0
    count: int = 0

    def under(self, key: Key) -> "Sums":
        """All of it as one item."""
        return (
            Sums(Counter({key: self.amount}), Counter({key: self.count}), self.amount, self.count)
            if self.count
            else self
        )


def together(parts: Iterable[Sums]) -> Sums:
    """For ranges that do not overlap."""
    found = Sums()
    for part in parts:
        found.amounts.update(part.amounts)
        found.counts.update(part.counts)
        found.amount += part.amount
        found.count += part.count
    return found


def sum_lines(context: Context, wanted: RegisterFilter, by: By | None, spans: Sequence[Ranged]) -> list[Sums]:
    """Over the register's own selection, so that the two cannot differ. Each span begins where the one before ends."""
    selection, found = selection_for(context, wanted), [Sums() for _ in spans]
    if not spans:
        return found
    lines = select(
        _place_among(spans).label("place"),
        _key(by).label("key"),
        BUDGET_AMOUNT.label("amount"),
        cast(col(Transaction.position), String).label("position"),
    ).join_from(Transaction, Line, ITS_LINES)
    if by == "tag":
        lines = lines.outerjoin(Tagging, same_budget(Tagging.transaction_id, Transaction.id))
    if by == "group":
        lines = lines.outerjoin(Category, same_budget(Category.id, Line.category_id))
    in_range = col(Transaction.date).between(spans[0].start_date, spans[-1].end_date)
    line = lines.where(context.owns(Transaction), in_range, *selection.headers, *selection.lines).subquery().c
    # A position stands for its transaction. With them one pass counts both each key's transactions and the range's.
    statement = select(line.place, line.key, total(line.amount), func.aggregate_strings(line.position, " "))
    transactions: list[set[str]] = [set() for _ in spans]
    for place, key, amount, positions in context.connection.execute(statement.group_by(line.place, line.key)).all():
        own = set(positions.split())
        found[place].amounts[key], found[place].counts[key] = amount, len(own)
        transactions[place] |= own
    once = sum_lines(context, wanted, None, spans) if by == "tag" else found
    for sums, each_once, seen in zip(found, once, transactions, strict=True):
        sums.amount, sums.count = each_once.amounts.total(), len(seen)
    return found


def _key(by: By | None) -> ColumnElement[Any]:
    keys: dict[By | None, Any] = {
        "category": col(Line.category_id),
        "group": col(Category.group_id),
        "payee": func.coalesce(Line.payee_id, Transaction.payee_id),
        "account": col(Transaction.account_id),
        "tag": col(Tagging.tag_id),
        None: null().cast(String),
    }
    key: ColumnElement[Any] = keys[by]
    return key


def _place_among(spans: Sequence[Ranged], first: int = 0) -> ColumnElement[int]:
    """The index of a transaction's span, by halving."""
    if len(spans) == 1:
        return literal(first)
    half = len(spans) // 2
    is_early = col(Transaction.date) < spans[half].start_date
    return case((is_early, _place_among(spans[:half], first)), else_=_place_among(spans[half:], first + half))
