"""Finding the columns of dates and words: among those that hold the right thing, by their headers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import name_key
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import Ambiguous, Role, Statement, listed, shown
from pursefold.formats.statements.table import Column, Table

NO_COLUMN = "none"
Chosen = dict[Role, Column | None]


def chosen_columns(statement: Statement, table: Table) -> Chosen:
    return {role: _column_named(table, name) for role, name in statement.choices.columns.items()}


def date_column(statement: Statement, table: Table, chosen: Chosen) -> Column:
    """The day of booking or, failing that, of the transaction; the value date only if there is no other."""
    if column := chosen.get(Role.DATE):
        return column
    dated = [column for column in table.columns if column.holds_dates and column not in chosen.values()]
    dated = dated or [column for column in table.columns if column.sample and "date" in column.kinds][:1]
    if not dated:
        raise InvalidInput('No column holds dates. If one does, name it in columns, as in "date=1".')
    fullest = max(_filled(column) for column in dated)
    dated = [column for column in dated if column.header or 2 * _filled(column) > fullest]
    first, *others = [column for column in dated if _date_rank(column) == min(map(_date_rank, dated))]
    if rivals := [
        other for other in others if any(a != b and a and b for a, b in zip(first.cells, other.cells, strict=True))
    ]:
        if table.header is None:
            cause = "The file has no header, and more than one of its columns could be the booking date."
            raise Ambiguous(cause, "columns", [f"date={column.place + 1}" for column in (first, *rivals)])
        statement.warn(f"The dates are those under {shown(first.name)}, not those under {shown(rivals[0].name)}.")
    return first


@dataclass(frozen=True)
class Words:
    """The columns that describe a row. Its payee is in the first of the payees' columns that has anything."""

    payees_out: Sequence[Column]
    payees_in: Sequence[Column]
    notes: Sequence[Column]
    status: Column | None
    id: Column | None

    def of_row(self, place: int, is_out: bool) -> tuple[str | None, str | None]:
        payee = next(
            (text for one in (self.payees_out if is_out else self.payees_in) if (text := one.cells[place])), None
        )
        notes = dict.fromkeys(text for one in self.notes if (text := one.cells[place]) and text != payee)
        return payee, " ".join(notes) or None


def word_columns(table: Table, chosen: Chosen, taken: Iterable[Column | None]) -> Words:
    used = {*taken, *chosen.values()}
    free = [column for column in table.columns if column.sample and column not in used and not column.holds_dates]
    status = chosen.get(Role.STATUS, _status_column(free))
    texts = [column for column in free if column is not status and (column.holds_text or "description" in column.kinds)]

    def named(*kinds: str) -> list[Column]:
        found = (column for kind in kinds for column in texts if kind in column.kinds and "aside" not in column.kinds)
        return list(dict.fromkeys(found))

    # A column that says the same on every row is about the account, not about the row.
    descriptions = sorted(named("description"), key=_is_constant)
    has_party = any(column.kinds & {"recipient", "counterparty"} for column in table.columns)
    names = [column for column in named("name") if not (has_party or _is_constant(column))]
    memos = named("memo")
    rest = [*names, *descriptions, *memos] or sorted(texts, key=_wordiness, reverse=True)[:1]
    outs, ins = ([*named(side, "counterparty"), *rest] for side in ("recipient", "payer"))
    if not named("payer"):
        ins = outs
    notes = [column for column in texts if column in memos or (column in descriptions and not _is_constant(column))]
    if Role.PAYEE in chosen:
        outs = ins = list(filter(None, [chosen[Role.PAYEE]]))
    if Role.NOTES in chosen:
        notes = list(filter(None, [chosen[Role.NOTES]]))
    ids = (one for one in free if "id" in one.kinds and 2 * len(set(one.sample)) > len(one.sample))
    return Words(outs, ins, notes, status, chosen.get(Role.ID, next(ids, None)))


def _status_column(columns: Sequence[Column]) -> Column | None:
    """Of several, the one that marks any row as not booked."""
    for column in columns:
        if "unbooked" in column.kinds:  # It says yes or no.
            marks = {cell: column.header * vocabulary.is_one("yes", cell) for cell in set(column.cells)}
            return replace(column, cells=[marks[cell] for cell in column.cells])
    named = [column for column in columns if "status" in column.kinds or not column.kinds - {"sign", "trade_date"}]
    for column in named:
        values = set(column.cells)
        kinds = ("pending", "void") if "status" in column.kinds else ("pending",)
        if len(values) < 20 and any(vocabulary.is_one(kind, value) for kind in kinds for value in values):
            return column
    return None


def _column_named(table: Table, name: str) -> Column | None:
    key = name_key(name)
    for column in (*(one for one in table.columns if key == str(one.place + 1)), *table.columns):
        if key in (str(column.place + 1), name_key(column.header)):
            return column
    if key == NO_COLUMN:
        return None
    raise InvalidInput(f"The file has no column {shown(name)}. It has: {listed([one.name for one in table.columns])}.")


def _date_rank(column: Column) -> int:
    kinds = column.kinds
    if "other_date" in kinds:
        return 5
    if "booking_date" in kinds:
        return 0
    if "value_date" in kinds:
        return 4
    return 2 if "trade_date" in kinds else 1 if "plain_date" in kinds else 3


def _filled(column: Column) -> int:
    return len(column.cells) - column.cells.count("")


def _is_constant(column: Column) -> bool:
    return len(column.sample) > 1 and len(set(column.sample)) == 1


def _wordiness(column: Column) -> int:
    return sum(letter.isalpha() for cell in set(column.sample) for letter in cell)
