"""Which currency a table's amounts are in, as its headers, its titles or a column of currencies say."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from pursefold.domain.messages import message
from pursefold.domain.text import name_key
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import LineMessage, Statement, currency_name
from pursefold.formats.statements.table.formulas import Formula
from pursefold.formats.statements.table.layout import Column, Table, is_set
from pursefold.formats.tables.amounts import currency_signs, written_amount
from pursefold.formats.tables.currencies import meant_by, named_by, sign_in_heading

# The words by which a header of amounts and a header of currencies go together.
_QUALIFIERS = frozenset({"foreign", "billed", "trade_date", "fee"})
_MOST_CURRENCIES = 40


def in_account_currency(
    statement: Statement,
    table: Table,
    formula: Formula,
    balance: Column | None,
    places: Sequence[int],
    has_one_balance: Callable[[], bool],
) -> Table:
    """The table itself, or the part of it that is in the account's currency. `places` are those of its transactions."""
    if named := [sign for column in formula.columns if (sign := sign_in_heading(column.header))]:
        statement.expect_currency(named[0])
        return table
    column = _currency_column(statement, table, formula, places)
    if column is None:
        statement.expect_currency(_named_elsewhere(table, balance))
        return table
    signs = {column.cells[place] for place in places} - {""}
    foreign = set(filter(statement.is_foreign, signs))
    if foreign == signs:
        statement.expect_currency(min(foreign))
    if not foreign or has_one_balance():
        return table
    _require_consent(statement, foreign)
    rows = list(zip(table.body, column.cells, strict=True))
    reasons = {sign: message("It is in {currency}", currency=currency_name(sign)) for sign in foreign}
    statement.skipped += [LineMessage(row.line, reasons[sign]) for row, sign in rows if sign in foreign]
    return replace(table, body=[row for row, sign in rows if sign not in foreign])


def _require_consent(statement: Statement, foreign: set[str]) -> None:
    """A wallet lists all its currencies in one file. They cannot be added up, and nothing is dropped unasked."""
    own, choices = statement.currency.code, statement.choices
    others = sorted(set(map(currency_name, foreign)))
    if statement.part not in (None, own):  # The option has chosen among several tables.
        statement.warn(
            "The transactions in {others} were left out, since the account is in {own}.", others=others, own=own
        )
        return
    statement.part_names = {own: own}
    statement.expect_currency(choices.part)
    if name_key(choices.part or choices.usual_part or "") != name_key(own):
        cause = message(
            "The file also holds transactions in {others}, but the account takes only those in {own}.",
            others=others,
            own=own,
        )
        raise Ambiguous(cause, "part", [own])
    statement.part = own


def _currency_column(statement: Statement, table: Table, formula: Formula, places: Sequence[int]) -> Column | None:
    """The one that goes with the amounts that are read. Another may tell what a purchase abroad was first paid in."""
    amount = formula.columns[0]
    coded = [column for column in table.columns if _holds_currencies(column, places)]
    own = [one for one in coded if not (one.kinds - amount.kinds) & {"foreign", "fee"}]
    # Every transaction has a currency, so a column with many gaps tells only of those abroad.
    own = [one for one in own if 4 * sum(not one.cells[place] for place in places) <= len(places)]
    if not own:
        return None
    column = min(
        own,
        key=lambda one: (
            len((one.kinds ^ amount.kinds) & _QUALIFIERS),
            abs(one.place - amount.place),
            any(map(statement.is_foreign, set(one.sample))),
        ),
    )
    abroad = [place for place in places if statement.is_foreign(column.cells[place])]
    is_sole = not any("foreign" in one.kinds or "trade_date" in one.kinds for one in coded if one is not column)
    may_be_original = is_sole and "billed" not in column.kinds
    return None if abroad and may_be_original and _were_converted(table, formula, abroad, places) else column


def _holds_currencies(column: Column, places: Sequence[int]) -> bool:
    values = {column.cells[place] for place in places} - {""}
    if not 0 < len(values) <= _MOST_CURRENCIES or column.holds_amounts or column.holds_dates:
        return False
    if "currency" in column.kinds:
        return 2 * sum(bool(named_by(value)) for value in values) > len(values)
    return not column.kinds and all(len(value) == 3 and value.isupper() and meant_by(value) for value in values)


def _were_converted(table: Table, formula: Formula, abroad: Sequence[int], places: Sequence[int]) -> bool:
    """Whether each row from abroad has a rate, or an original amount that is not the one that is read."""

    def digits(cell: str) -> str:
        written = written_amount(cell)
        return "".join(filter(str.isdigit, written.digits)).strip("0") if written else ""

    def differs(other: Column, place: int) -> bool:
        unconverted = {"1"} if "rate" in other.kinds else {digits(one.cells[place]) for one in formula.columns}
        return is_set(other.cells[place]) and digits(other.cells[place]) not in unconverted

    def is_unused_at_home(other: Column) -> bool:
        return sum(is_set(other.cells[place]) for place in places) == len(abroad) < len(places)

    is_billed = any("billed" in column.kinds for column in formula.columns)
    originals = [
        one
        for one in table.columns
        if one.holds_amounts and one not in formula.columns and not one.kinds & {"balance", "fee"}
        if one.kinds & {"foreign", "rate"}
        or ("amount" in one.kinds and (is_billed or "trade_date" in one.kinds or is_unused_at_home(one)))
    ]
    return any(all(differs(other, place) for place in abroad) for other in originals)


def _named_elsewhere(table: Table, balance: Column | None) -> str | None:
    """Beside the running balance, or in a title such as "Currency: EUR"."""
    if balance:
        signs = currency_signs(balance.sample) if balance.holds_amounts else set()
        if sign := sign_in_heading(balance.header) or (min(signs) if len(signs) == 1 else None):
            return sign
    for row in table.above:
        cells = [part.strip() for cell in row.cells for part in cell.split(":") if part.strip()]
        for label, value in pairwise(cells):
            kinds = vocabulary.header_kinds(label)
            if "currency" in kinds and "foreign" not in kinds and named_by(value):
                return value
    return None
