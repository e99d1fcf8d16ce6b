"""What a statement is read into, and what a person can say about how to read it."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypeVar

from pursefold.domain.errors import InvalidInput, TooLarge
from pursefold.domain.money import Currency
from pursefold.domain.text import name_key, quoted
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.regions import Region
from pursefold.formats.tables.amounts import DecimalMark
from pursefold.formats.tables.currencies import named_by, sure_code
from pursefold.formats.tables.dates import DateOrder

T = TypeVar("T")

MOST_ROWS = 250_000
_MOST_NAMED = 10
_MOST_QUOTED = 60


class ColumnRole(StrEnum):
    """What a table's column is used for."""

    DATE = "date"
    AMOUNT = "amount"
    OUT = "out"
    IN = "in"
    SIGN = "sign"
    FEE = "fee"
    BALANCE = "balance"
    PAYEE = "payee"
    NOTES = "notes"
    STATUS = "status"
    ID = "id"


class Signs(StrEnum):
    AS_WRITTEN = "as_written"
    REVERSED = "reversed"


class Fees(StrEnum):
    """How a column of fees stands to the amounts."""

    INCLUDED = "included"
    ON_TOP = "on_top"


@dataclass(frozen=True)
class Choices:
    """What is not given here is found from the file."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    signs: Signs | None = None
    columns: Mapping[ColumnRole, str] = field(default_factory=dict)  # a header, a number from 1, or "none"
    part: str | None = None  # one of a file's accounts, sheets or currencies
    skip_lines: frozenset[int] = frozenset()
    # From earlier files of this layout. They give way to a file that shows otherwise.
    usual_date_order: DateOrder | None = None
    usual_decimal_mark: DecimalMark | None = None
    usual_part: str | None = None
    usual_signs: Signs | None = None
    usual_fees: Fees | None = None
    # From the budget and the account.
    region: Region = field(default_factory=Region)
    today: dt.date | None = None
    history: frozenset[tuple[dt.date, int]] = frozenset()  # the dates and amounts that the account already has


class Entry(NamedTuple):
    line: int
    date: dt.date
    amount: int
    payee: str | None = None
    notes: str | None = None
    bank_id: str | None = None


class Remark(NamedTuple):
    line: int
    text: str


class Balance(NamedTuple):
    date: dt.date
    amount: int


@dataclass
class Statement:
    """A reader fills it in as it goes, so that after a refusal it still tells what had been found."""

    currency: Currency  # the account's
    choices: Choices
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    unreadable: list[Remark] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    closing: Balance | None = None
    period: tuple[dt.date, dt.date] | None = None  # its first and last day, where the file itself states them
    balances_checked: bool = False
    # None where the file reads the same either way.
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    # None where nothing bears on it, and where a person chose.
    signs: Signs | None = None
    fees: Fees | None = None
    headers: Sequence[str] = ()
    first_cells: Sequence[str] = ()
    columns: dict[ColumnRole, int] = field(default_factory=dict)
    parts: Sequence[str] = ()
    part: str | None = None

    def cannot_read(self, line: int, fault: str) -> None:
        if line in self.choices.skip_lines:
            self.skipped.append(Remark(line, f"Left out on request: {fault}"))
        else:
            self.unreadable.append(Remark(line, fault))

    def leave_out_as_asked(self) -> None:
        """A file may have many rows on one line. Where one of them was unreadable, that is the one that was meant."""
        lines = set(self.choices.skip_lines) - {remark.line for remark in self.skipped}
        self.skipped += [Remark(entry.line, "Left out on request") for entry in self.entries if entry.line in lines]
        self.entries = [entry for entry in self.entries if entry.line not in lines]

    def is_foreign(self, sign: str) -> bool:
        """Whether a currency's code, sign or name cannot mean the account's."""
        codes = named_by(sign) if sign else frozenset()
        return bool(codes) and self.currency.code not in codes

    def expect_currency(self, sign: str | None) -> None:
        if sign and self.is_foreign(sign):
            raise InvalidInput(
                f"The file is in {currency_name(sign)}, but the account is in {self.currency.code}. "
                "Import it into an account of its own currency."
            )

    def other_currency(self, sign: str) -> "BadValue":
        return BadValue(f"its amount is in {currency_name(sign)}, but the account is in {self.currency.code}")

    def check_total(self, opening: int, entries: Sequence[Entry], closing: int) -> None:
        self.balances_checked = True
        if (reached := opening + sum(entry.amount for entry in entries)) != closing:
            start, end, stated = (self.currency.to_major(amount) for amount in (opening, reached, closing))
            self.warn(f"The rows take the opening balance of {start} to {end}, but the file's closing one is {stated}.")

    def cover(self, start: dt.date, end: dt.date) -> None:
        """Widen the period, since a file may hold several statements of one account."""
        if start <= end:
            first, last = self.period or (start, end)
            self.period = min(first, start), max(last, end)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings and len(self.warnings) < _MOST_NAMED:
            self.warnings.append(warning)

    def choose_account(self, accounts: Mapping[tuple[str, str], T]) -> T:
        """Each goes by its number and, where others share that, by its kind or currency too."""
        uses = Counter(number for number, _ in accounts)
        names = (f"{number} {kind}".strip() if uses[number] > 1 else number for number, kind in accounts)
        return self.choose_part(dict(zip(names, accounts.values(), strict=True)), "accounts")

    def choose_part(self, parts: Mapping[str, T], plural: str) -> T:
        self.parts = list(parts)
        by_key = {name_key(name): name for name in parts}
        if self.choices.part and name_key(self.choices.part) not in by_key:
            raise InvalidInput(
                "The file has no part {part}. It has: {parts}.", part=shown(self.choices.part), parts=listed(self.parts)
            )
        if len(parts) == 1:
            return next(iter(parts.values()))
        self.part = by_key.get(name_key(self.choices.part or self.choices.usual_part or ""))
        if self.part is None:
            cause = f"The file holds {len(parts):,} {plural}, and one is imported at a time."
            raise Ambiguous(cause, "part", self.parts[:_MOST_NAMED])
        return parts[self.part]


class Unreadable(InvalidInput):
    def __init__(self, faults: Sequence[Remark]) -> None:
        sentences = [f"Line {line}: {fault}." for line, fault in faults[:_MOST_NAMED]]
        if len(faults) > _MOST_NAMED:
            sentences.append(f"And {len(faults) - _MOST_NAMED:,} more lines.")
        super().__init__(" ".join([*sentences, "Correct the file, or name the lines to leave out in skip_lines."]))


class BadValue(Exception):
    """In one row. Its text ends the sentence that begins with the row's line."""


def require_room(rows: int) -> None:
    if rows > MOST_ROWS:
        raise TooLarge(
            "A statement may have at most {most_rows:,} rows. Download a shorter period.", most_rows=MOST_ROWS
        )


def cut_off(missing: str) -> InvalidInput:
    return InvalidInput("The file is cut off: it ends without {missing}. Download it again.", missing=missing)


def shown(text: str) -> str:
    return quoted(text if len(text) <= _MOST_QUOTED else text[: _MOST_QUOTED - 1] + "…")


def currency_name(sign: str) -> str:
    return sure_code(sign) or shown(sign)


def listed(texts: Sequence[str]) -> str:
    return ", ".join(map(shown, texts[: 4 * _MOST_NAMED]))


def lines_named(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _MOST_NAMED:,} more" if len(lines) > _MOST_NAMED else ""
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:_MOST_NAMED]))}{more}"
