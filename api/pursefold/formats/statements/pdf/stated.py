"""The balances and totals that a statement prints, beside their names or under them."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import ColumnRole
from pursefold.formats.statements.pdf.headers import Header
from pursefold.formats.statements.pdf.pieces import Kind, Piece

_MOST_WORDS = 9


class Meaning(Enum):
    OPENING = auto()
    CLOSING = auto()
    CARRIED = auto()  # a balance whose place tells which one it is
    BARE = auto()  # likewise, but it may be that of any day
    TOTAL_IN = auto()
    TOTAL_OUT = auto()
    INTEREST = auto()  # which a card may charge with no dated line


class Stated(NamedTuple):
    meaning: Meaning
    text: str
    line: int
    date: str | None
    account: str
    is_debit: bool = False  # a balance in the column of money out


def stated_in(
    pieces: Sequence[Piece], above: Sequence[Piece], header: Header | None, line: int, account: str
) -> Iterator[Stated]:
    label: list[str] = []
    date = None
    for piece in pieces:
        if piece.kind is Kind.DATE:
            date = piece.text
        elif piece.kind is Kind.TEXT:
            label += [piece.text] if vocabulary.key_of(piece.text) else []
        else:
            role = header.over(piece).role if header else None
            over = [one.text for one in above if one.left < piece.right and piece.left < one.right]
            meaning = _meaning(label[-1], date) or _meaning(" ".join(label), date) if label else None
            if not meaning and len(over) == 1 and (not label or len(above) > 2):
                meaning = _meaning(over[0], None)
            if not meaning and vocabulary.is_one("any_total", pieces[0].text):
                meaning = (
                    {ColumnRole.IN: Meaning.TOTAL_IN, ColumnRole.OUT: Meaning.TOTAL_OUT}.get(role) if role else None
                )
            # In a table, the totals of the columns may stand between a balance and its name.
            is_total = role in (ColumnRole.IN, ColumnRole.OUT) and piece is not pieces[-1]
            if is_total and header and header.over(pieces[-1]).role is ColumnRole.BALANCE and label:
                continue
            if meaning:
                yield Stated(meaning, piece.text, line, date, account, role is ColumnRole.OUT)
            label, date = [], None


def names_a_summary(label: str) -> bool:
    """Whether a line with no date is a balance or a total, and so no transaction."""
    words = vocabulary.key_of(label).split()
    return bool(_meaning(label, None)) or vocabulary.has_phrase("sum_or_balance", " ".join(words[:1] + words[-1:]))


def _meaning(label: str, date: str | None) -> Meaning | None:
    if len(label.split()) > _MOST_WORDS or vocabulary.has_phrase("other_figure", label):
        return None
    if vocabulary.has_phrase("carried", label):
        return Meaning.CARRIED
    if vocabulary.has_phrase("interest_charged", label):
        return Meaning.INTEREST
    kind = vocabulary.summary_kind(label)
    if kind == "opening" or vocabulary.has_phrase("opening", label):
        return Meaning.OPENING
    if vocabulary.has_phrase("closing", label):
        return Meaning.CLOSING
    if kind == "closing" or (date and vocabulary.has_phrase("balance", label)):
        return Meaning.CARRIED if date else Meaning.BARE
    kinds = vocabulary.header_kinds(label)
    if vocabulary.has_phrase("total", label) and ("in" in kinds) != ("out" in kinds):
        return Meaning.TOTAL_IN if "in" in kinds else Meaning.TOTAL_OUT
    return None
