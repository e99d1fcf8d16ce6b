"""The line that names a table's columns, and which of them a figure stands under."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import ColumnRole
from pursefold.formats.statements.pdf.pieces import Kind, Piece
from pursefold.formats.statements.table.layout import DATE_KINDS

AMOUNT_ROLES = frozenset({ColumnRole.AMOUNT, ColumnRole.OUT, ColumnRole.IN})
MONEY_ROLES = AMOUNT_ROLES | {ColumnRole.BALANCE}

_MOST_WORDS = 7
_MOST_COLUMNS = 20


class Heading(NamedTuple):
    text: str
    left: float
    right: float
    role: ColumnRole | None


@dataclass(frozen=True)
class Header:
    headings: tuple[Heading, ...]

    @cached_property
    def roles(self) -> list[ColumnRole | None]:
        return [heading.role for heading in self.headings]

    @property
    def is_side_by_side(self) -> bool:
        """As lists of checks are printed."""
        return self.roles.count(ColumnRole.DATE) == self.roles.count(ColumnRole.AMOUNT) > 1 and (
            self.roles.index(ColumnRole.AMOUNT) < len(self.roles) - 1 - self.roles[::-1].index(ColumnRole.DATE)
        )

    def over(self, piece: Piece) -> Heading:
        """Figures are mostly flush right and text flush left, wherever in the column its name stands."""
        if piece.kind in (Kind.FIGURE, Kind.NUMBER):
            return next((one for one in reversed(self.headings) if one.left < piece.right - 1), self.headings[0])
        at = next((at for at, one in enumerate(self.headings) if one.right > piece.left), -1)
        is_short_of_it = at > 0 and piece.right < self.headings[at].left and self.roles[at - 1] is ColumnRole.PAYEE
        return self.headings[at - is_short_of_it]


def header_of(line: Sequence[Piece], neighbours: Sequence[Sequence[Piece]]) -> Header | None:
    """`neighbours` are the lines just above and below it, over which a long name is broken."""
    if not 1 < len(line) <= _MOST_COLUMNS or not _may_name_columns(line) or not any(_role(one.text) for one in line):
        return None
    if any(vocabulary.has_phrase("opening", piece.text) for piece in line):
        return None
    names = list(line)
    for piece in (piece for other in neighbours if _may_name_columns(other) for piece in other):
        met = [at for at, name in enumerate(names) if name.left < piece.right and piece.left < name.right]
        if not met and _role(piece.text) in MONEY_ROLES and piece.left > names[0].right:
            names.append(piece)
        elif len(met) == 1 and piece.left > line[0].right:
            name = names[met[0]]
            wordings = (f"{name.text} {piece.text}", f"{piece.text} {name.text}")
            if _role(name.text) in (None, ColumnRole.AMOUNT):
                text = next((text for text in wordings if _role(text)), name.text)
                names[met[0]] = Piece(Kind.TEXT, text, min(name.left, piece.left), max(name.right, piece.right))
    headings = [
        Heading(one.text, one.left, one.right, _role(one.text)) for one in sorted(names, key=lambda one: one.left)
    ]
    roles = [heading.role for heading in headings]
    if not MONEY_ROLES.intersection(roles) or not {ColumnRole.DATE, ColumnRole.PAYEE}.intersection(roles):
        return None
    if sum(role in AMOUNT_ROLES for role in roles) > 1:  # Beside other amounts, "Value" is the value date.
        headings = [one._replace(role=ColumnRole.DATE) if _is_value_date(one.text) else one for one in headings]
    if roles.count(ColumnRole.OUT) > 1 and ColumnRole.IN not in roles:  # Beside charges, payments repay a card.
        headings = [
            one._replace(role=ColumnRole.IN) if "payment" in vocabulary.header_kinds(one.text) else one
            for one in headings
        ]
    return Header(tuple(headings))


def _is_value_date(name: str) -> bool:
    return "value_date" in vocabulary.header_kinds(name) and len(vocabulary.key_of(name).split()) == 1


def _may_name_columns(line: Sequence[Piece]) -> bool:
    return all(piece.kind is Kind.TEXT and len(piece.text.split()) <= _MOST_WORDS for piece in line)


def _role(name: str) -> ColumnRole | None:
    kinds = vocabulary.header_kinds(name)
    is_money = bool(kinds & {"amount", "net", "billed"})
    if "date" in kinds or (kinds & (DATE_KINDS - {"trade_date"}) and not is_money and "balance" not in kinds):
        return ColumnRole.DATE
    if kinds & {"description", "counterparty", "recipient"}:
        return ColumnRole.PAYEE
    if "balance" in kinds:
        return ColumnRole.BALANCE
    if kinds & {"foreign", "no_money"}:
        return None
    if ("out" in kinds) != ("in" in kinds):
        return ColumnRole.OUT if "out" in kinds else ColumnRole.IN
    if is_money or "out" in kinds:
        return ColumnRole.AMOUNT
    return ColumnRole.PAYEE if kinds & {"memo", "name", "trade_date"} and "number" not in kinds else None
