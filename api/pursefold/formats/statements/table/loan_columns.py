"""A lender's table that has a payment on one line, with a column for its principal and one for each cost."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pursefold.domain.loans import charge_named_in, names_another_cost, names_principal
from pursefold.formats.statements.model import Entry, Statement
from pursefold.formats.statements.table.layout import Column, Table
from pursefold.formats.statements.values import AmountReader, if_readable


def principal_column(statement: Statement, table: Table) -> Column | None:
    if not statement.choices.is_debt:
        return None
    return next((one for one in _figures(table) if names_principal(one.header) and not _is_a_cost(one)), None)


def with_costs_apart(
    table: Table, principal: Column, entries: Mapping[int, Entry], read: AmountReader
) -> Iterator[Entry]:
    """Each payment, and after it what it paid for other than principal. `entries` go by their places in the table."""
    cost_columns = list(filter(_is_a_cost, _figures(table)))
    totals = [one for one in _figures(table) if one is not principal and one not in cost_columns]
    for place, entry in entries.items():
        repaid = _size(principal, place, read)
        costs = {one: size for one in cost_columns if (size := _size(one, place, read))}
        whole = repaid + sum(costs.values())
        # Only a line that adds up is known to be a payment. One with no principal may be a charge.
        if not (repaid and abs(entry.amount) in (repaid, whole) and _is_stated(whole, totals, place, read)):
            yield entry
            continue
        sign = 1 if entry.amount > 0 else -1
        yield entry._replace(amount=sign * whole)
        for column, size in costs.items():
            bank_id = entry.bank_id and f"{entry.bank_id} {column.header}"
            yield Entry(entry.line, entry.date, -sign * size, column.header, bank_id=bank_id)


def are_all_payments(table: Table, principal: Column, entries: Mapping[int, Entry], read: AmountReader) -> bool:
    """Whether each line has a plus and pays both principal and a cost, which leaves no doubt about the signs."""
    costs = Counter(one.line for one in with_costs_apart(table, principal, entries, read) if one.amount < 0)
    return all(entry.amount > 0 and costs[entry.line] for entry in entries.values())


def _figures(table: Table) -> list[Column]:
    return [one for one in table.columns if one.holds_amounts and "balance" not in one.kinds]


def _is_a_cost(column: Column) -> bool:
    is_a_rate = "%" in column.header or "rate" in column.header.casefold().split()
    return not is_a_rate and bool(charge_named_in(column.header) or names_another_cost(column.header))


def _is_stated(amount: int, columns: Sequence[Column], place: int, read: AmountReader) -> bool:
    return any(_size(one, place, read) == amount for one in columns)


def _size(column: Column, place: int, read: AmountReader) -> int:
    return abs(if_readable(read, column.cells[place]) or 0)
