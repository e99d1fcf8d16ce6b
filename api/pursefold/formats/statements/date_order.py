"""Settling whether a file's dates begin with the day, the month or the year."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

from pursefold.domain.messages import message
from pursefold.formats.ambiguity import Ambiguous, either
from pursefold.formats.statements.model import Choices, Statement, shown
from pursefold.formats.tables.amounts import DecimalMark
from pursefold.formats.tables.dates import (
    NEARLY_A_YEAR,
    DateOrder,
    are_dotted,
    date_orders,
    is_date,
    read_date,
    span_of,
)

Dated = tuple[str, int | None]  # a transaction's date as written, and its amount

_YEAR = dt.timedelta(days=366)


def settle_date_order(statement: Statement, dated: Sequence[Dated], hints: Iterable[str]) -> DateOrder:
    """`hints` are the file's other dates, which count only if the transactions' own leave the order open."""
    texts = list(dict.fromkeys(text for text, _ in dated))
    orders, usual = date_orders(texts, dots_mean_day_first=False), statement.choices.usual_date_order
    usual = usual if usual and (usual in orders or all(read_date(text, usual) for text in texts)) else None
    if len(orders) == 1:
        return usual or orders[0]
    if not usual and not all(read_date(text, orders[0]) for text in texts if is_date(text)):
        return orders[0]  # A file that mixes two orders is refused by the lines that do not fit.
    for shown_by_evidence in _evidence(statement, orders, dated, texts, hints, usual):
        orders = [order for order in orders if order in shown_by_evidence] or orders
        if len(orders) == 1:
            return orders[0]
    example = next(text for text in texts if read_date(text, orders[0]) != read_date(text, orders[1]))
    readings = list(dict.fromkeys(day for order in orders if (day := read_date(example, order))))
    cause = message(
        "The dates are ambiguous: {example} could be {readings}, and no date in the file settles it.",
        example=shown(example),
        readings=either(readings),
    )
    raise Ambiguous(cause, "date_order", orders)


def _evidence(
    statement: Statement,
    orders: list[DateOrder],
    dated: Sequence[Dated],
    texts: list[str],
    hints: Iterable[str],
    usual: DateOrder | None,
) -> Iterator[list[DateOrder]]:
    """The orders that each kind of evidence allows, the strongest first."""
    choices = statement.choices
    yield date_orders([*texts, *hints], dots_mean_day_first=False)
    yield [usual] if usual else []
    yield _shown_by_history(choices, orders, dated)
    days = {order: [day for text in texts if (day := read_date(text, order))] for order in orders}
    if choices.today and DateOrder.YEAR_FIRST in orders:
        ages = {order: choices.today - max(days[order]) for order in orders}
        yield [order for order in orders if ages[order] > -_YEAR]
        # A statement is far likelier to be of the past year than to be many years old.
        if any(abs(age) < _YEAR for age in ages.values()):
            yield [order for order in orders if ages[order] < 4 * _YEAR]
    is_same_either_way = all(
        read_date(one, DateOrder.DAY_FIRST) == read_date(one, DateOrder.MONTH_FIRST) for one in texts
    )
    if is_same_either_way and not choices.region.writes_year_first:  # as 03/03/10 is
        yield [DateOrder.DAY_FIRST]
    if DateOrder.DAY_FIRST in orders and are_dotted(texts):
        yield [DateOrder.DAY_FIRST, *_also_written_with_dots(statement, span_of(days[DateOrder.DAY_FIRST]))]


def _shown_by_history(choices: Choices, orders: list[DateOrder], dated: Sequence[Dated]) -> list[DateOrder]:
    """One amount is too little: a monthly bill falls on the 3rd of April as well as on the 4th of March."""
    known = {(day, abs(amount)) for day, amount in choices.history}
    sizes = {(text, abs(amount)) for text, amount in dated if amount} if known else set()
    found = {order: {one for one in sizes if (read_date(one[0], order), one[1]) in known} for order in orders}
    telling = {order: found[order] - set.intersection(*found.values()) for order in orders}
    borne_out = [order for order in orders if telling[order]]
    return borne_out if len(borne_out) == 1 and len({size for _, size in telling[borne_out[0]]}) > 1 else []


def _also_written_with_dots(statement: Statement, span_if_day_first: dt.timedelta) -> Iterator[DateOrder]:
    region = statement.choices.region
    if region.writes_month_first and statement.decimal_mark is not DecimalMark.COMMA:
        yield DateOrder.MONTH_FIRST
    if region.writes_year_first or span_if_day_first > NEARLY_A_YEAR:
        yield DateOrder.YEAR_FIRST
