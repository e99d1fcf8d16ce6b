"""Telling a table's transactions from its balances, totals, pending rows and wrapped lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import Remark, Statement, lines_named, shown
from pursefold.formats.statements.table import Column, Table
from pursefold.formats.tables.amounts import DecimalMark, is_amount, read_amount
from pursefold.formats.tables.dates import is_date
from pursefold.formats.tables.rows import Row

_SUMMARY = "A balance or a total, not a transaction"
_DIGIT = re.compile(r"\d")


@dataclass
class Sorted:
    """By place in the table's body."""

    transactions: list[int] = field(default_factory=list)
    wrapped: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    balances: list[tuple[vocabulary.SummaryKind, int]] = field(default_factory=list)


def sort_rows(
    statement: Statement,
    table: Table,
    date: Column,
    money: Sequence[Column],
    labels: Sequence[Column],
    status: Column | None,
) -> Sorted:
    """Whatever has an amount and is not known to be something else counts as a transaction, to be read or refused."""
    found, summary_kind = Sorted(), cache(vocabulary.summary_kind)
    is_unbooked = cache(lambda text: vocabulary.is_one("pending", text) or vocabulary.is_one("void", text))
    last_dated = next((place for place in reversed(range(len(table.body))) if is_date(date.cells[place])), -1)
    without_amount, without_booking, unexplained = [], [], []
    for place, row in enumerate(table.body):
        day, figures = date.cells[place], [cell for column in money if (cell := column.cells[place])]
        has_day = _DIGIT.search(day) is not None and (is_date(day) if not figures or len(day) > 10 else True)
        texts = [text for column in labels if (text := column.cells[place])] if has_day else row.cells
        kinds = [summary_kind(text) for text in texts if text]
        if kind := (kinds[0] if has_day and kinds else next(filter(None, kinds), None)):
            found.balances.append((kind, place))
            reason = _SUMMARY
        elif (status and is_unbooked(status.cells[place])) or (not has_day and is_unbooked(day)):
            reason = f"Not booked: {shown(day if is_unbooked(day) else status.cells[place] if status else '')}"
        elif has_day and figures:
            is_total = place == last_dated and _is_dated_total(money, place, texts)
            reason = _SUMMARY if is_total else ""
        elif has_day:
            reason = "It has no amount"
            without_amount.append(row.line)
        elif not any(map(_DIGIT.search, figures)) and not _has_shifted(row, place <= last_dated):
            if found.transactions and place <= last_dated + 1 and not day and not figures:
                found.wrapped[found.transactions[-1]] += (text for column in labels if (text := column.cells[place]))
            continue
        elif not day and any(one.holds_dates and is_date(one.cells[place]) for one in table.columns):
            reason = "Not booked: it has no booking date"
            without_booking.append(row.line)
        elif not _DIGIT.match(day) and (_names_a_total(row) or (place > last_dated and _sums_up(money, place))):
            reason = _SUMMARY
        elif place > last_dated >= 0 and day and not _DIGIT.match(day) and sum(map(bool, row.cells)) <= 2:
            reason = "It stands below the table"
            unexplained.append(row.line)
        else:
            reason = ""
        if reason:
            statement.skipped.append(Remark(row.line, reason))
        else:
            found.transactions.append(place)
    unexplained += [row.line for row in table.above if _would_fit(row, table, date, money)]
    for lines, why in (
        (without_amount, "want of an amount"),
        (without_booking, "want of a booking date"),
        (unexplained, "standing outside the table"),
    ):
        if lines:
            statement.warn(f"Left out for {why}: {lines_named(lines)}.")
    return found


def overlong_rows(table: Table, places: Sequence[int], money: Sequence[Column]) -> set[int]:
    """Those in which a separator inside a value has pushed an amount, or a part of it, into the next column."""
    usual = Counter(len(table.body[place].cells) for place in places).most_common(1)[0][0]
    width = len(table.header.cells) if table.header else usual
    after = max(column.place for column in money) + 1

    def is_torn(row: Row) -> bool:
        if len(row.cells) > max(usual, width):
            return is_amount(row.cell(after))
        return any(
            re.fullmatch(r"\D*\d+", row.cell(column.place))
            and re.fullmatch(r"\d{1,3}(\.\d+)?\D?", row.cell(column.place + 1))
            for column in money
        )

    return {place for place in places if len(table.body[place].cells) > width and is_torn(table.body[place])}


def _has_shifted(row: Row, is_inside: bool) -> bool:
    """It holds a date and an amount, though not in their columns: perhaps it has another separator."""
    parts = row.cells if sum(map(bool, row.cells)) > 1 else re.split(r"[;\t|]|,(?!\d\d\b(?![./-]))", "".join(row.cells))
    parts = [part.strip(' "') for part in parts]
    looks_whole = any(map(is_date, parts)) and any(is_amount(part) and not part.isdigit() for part in parts)
    return looks_whole and not _names_a_total(row) and (is_inside or len(list(filter(None, parts))) > 2)


def _names_a_total(row: Row) -> bool:
    return any(vocabulary.mentions("summary", cell) for cell in row.cells if cell)


def _is_dated_total(money: Sequence[Column], place: int, texts: Sequence[str]) -> bool:
    """A last row that says Total may also be a tank of fuel, so its figure must bear it out."""
    return any(vocabulary.mentions("summary", text) for text in texts) and place > 1 and _sums_up(money, place)


def _sums_up(money: Sequence[Column], place: int) -> bool:
    filled = [column for column in money if column.cells[place]]
    return place > 1 and any(
        all(
            (stated := read_amount(column.cells[place], mark)) is not None
            and stated == sum(read_amount(cell, mark) or 0 for cell in column.cells[:place])
            for column in filled
        )
        for mark in DecimalMark
    )


def _would_fit(row: Row, table: Table, date: Column, money: Sequence[Column]) -> bool:
    has_both = is_date(row.cell(date.place)) and any(is_amount(row.cell(column.place)) for column in money)
    return has_both and not _names_a_total(row)
