"""Reading a printed statement's dates, and finding the year of those that have none."""

import datetime as dt
from collections.abc import Callable, Sequence
from functools import cache
from statistics import median_low

from pursefold.domain.errors import InvalidInput
from pursefold.formats.statements.date_order import settle_date_order
from pursefold.formats.statements.model import Statement
from pursefold.formats.statements.pdf.layout import Layout, Transaction
from pursefold.formats.statements.pdf.pieces import LEAP_YEAR, lacks_year, with_year
from pursefold.formats.tables.dates import DateOrder, read_date

DayReader = Callable[[str], dt.date | None]

_ORDERS = (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST)
_DAYS_OUTSIDE = dt.timedelta(days=5)  # by which a purchase may precede its statement's period


def day_reader(statement: Statement, layout: Layout, transactions: Sequence[Transaction]) -> DayReader:
    texts = list(dict.fromkeys(one.date for one in transactions))
    full = [(line, dates) for line, found in layout.dates if (dates := [one for one in found if not lacks_year(one)])]
    # Small print has dates of other years, and mostly comes after the transactions.
    leading = [dates for line, dates in full if line < layout.transactions[0].line] or [dates for _, dates in full]
    period = next((dates for dates in leading if len(dates) == 2), [])
    anchors = period or [one for dates in leading for one in dates] or [one for one in texts if not lacks_year(one)]
    if not anchors and any(map(lacks_year, texts)):
        raise InvalidInput("The PDF's dates have no year, and it states no full date that would tell the year.")
    readers = {order: _reader(anchors, order) for order in DateOrder}
    order = statement.choices.date_order or _order_within(period, texts, readers)
    if not order:
        dated = [(with_year(text, LEAP_YEAR) if lacks_year(text) else text, None) for text in texts]
        order = settle_date_order(statement, dated, [one for _, dates in full for one in dates])
    if statement.choices.date_order or any(len({readers[one](text) for one in _ORDERS}) > 1 for text in texts):
        statement.date_order = order
    return readers[order]


def _order_within(period: Sequence[str], texts: Sequence[str], readers: dict[DateOrder, DayReader]) -> DateOrder | None:
    """The one order, if there is one, that puts every transaction inside the statement's period."""
    fitting = []
    for order in _ORDERS if period else ():
        start, end = (read_date(text, order) for text in period)
        days = map(readers[order], texts)
        if start and end and all(day and start - _DAYS_OUTSIDE <= day <= end + _DAYS_OUTSIDE for day in days):
            fitting.append(order)
    return fitting[0] if len(fitting) == 1 else None


def _reader(anchors: Sequence[str], order: DateOrder) -> DayReader:
    """A date with no year gets the one that puts it nearest to the middle of the anchors."""
    orders = (order, *DateOrder)
    known = [next(day.toordinal() for one in orders if (day := read_date(text, one))) for text in anchors]
    middle = dt.date.fromordinal(sum(known) // 2 if len(known) == 2 else median_low(known or [1]))

    @cache
    def read(text: str) -> dt.date | None:
        if not lacks_year(text):
            return read_date(text, order)
        own = DateOrder.MONTH_FIRST if order is DateOrder.YEAR_FIRST else order
        days = filter(None, (read_date(with_year(text, middle.year + step), own) for step in (-1, 0, 1)))
        # A statement is dated at its end, so a day eight months before that is likelier than one four months after.
        lean = dt.timedelta(days=0 if len(set(known)) == 2 and len(known) == 2 else 90)
        return min(days, key=lambda day: abs(day - middle + lean), default=None)

    return read
