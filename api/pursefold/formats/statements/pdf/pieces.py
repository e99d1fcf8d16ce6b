"""Telling the dates and figures of a line from its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, Self

from pursefold.formats.statements.pdf.lines import Line, Word
from pursefold.formats.tables.amounts import is_amount
from pursefold.formats.tables.dates import is_date

LEAP_YEAR = 2000

_DIGIT = re.compile(r"\d")
_DAY_AND_MONTH = re.compile(r"\d\d?[/-]\d\d?|\d\d?\.\d\d?\.|\d\d\.\d\d")
_NAMED_DAY = re.compile(r"\d\d?[^\d:]{3,16}|[^\d:]{3,12}\d\d?(st|nd|rd|th)?")
_WITH_YEAR = re.compile(r"[^:]*(?:\d{4}|[ '/-]\d\d)\.?")
_COMPACT = re.compile(r"20[0-4]\d(0[1-9]|1[0-2])[0-3]\d")
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?([ap]m)?|[ap]m", re.IGNORECASE)
_GROUPED = re.compile(r"\D*[1-9]\d{0,2}([.,' ]\d{3})+\D*")
_WHOLE = re.compile(r"\D*(0|[1-9]\d{0,8})\D*")
_THOUSANDS = re.compile(r"\D{0,4}\d{1,3}")
_SIGN_APART = re.compile(r"[-+\u2212]|CR|DR|Cr|Dr|DB|OD|[CDSH]")


class Kind(Enum):
    TEXT = auto()
    DATE = auto()
    FIGURE = auto()
    NUMBER = auto()  # a whole one, which is money only where money is expected


@dataclass(frozen=True)
class Piece:
    kind: Kind
    text: str
    left: float
    right: float


class Style(NamedTuple):
    decimals: int
    has_short_years: bool  # as in 3 May 26
    has_dotted_days: bool  # as in 03.05, which elsewhere is an amount

    @classmethod
    def of(cls, lines: Sequence[Line], decimals: int) -> Self:
        """In "3 May 24 HOUR FITNESS" the 24 is no year, unless nearly every line has it."""
        starts = ([word.text for word in line.phrases[0][:3]] for line in lines)
        thirds = ["".join(texts[2:]) for texts in starts if lacks_year(" ".join(texts[:2]))]
        years = [third for third in thirds if re.fullmatch(r"\d\d", third)]
        firsts = (line.phrases[0][0].text for line in lines if len(line.phrases) > 1)
        dotted = sum(_has_decimals(first, 2) and lacks_year(first) for first in firsts)
        return cls(decimals, len(years) > max(1, 0.7 * len(thirds)) and len(set(years)) < 3, dotted > 1)


def pieces_of(line: Line, style: Style) -> list[Piece]:
    pieces: list[Piece] = []
    for phrase in line.phrases:
        may_be_dotted = style.has_dotted_days and all(one.kind is Kind.DATE for one in pieces[:3])
        for piece in _in_phrase(phrase, style, may_be_dotted=may_be_dotted):
            last = pieces[-1] if pieces else None
            is_near = last is not None and piece.left - last.right < 2.5 * line.height
            if last and is_near and last.kind is Kind.FIGURE and _SIGN_APART.fullmatch(piece.text):
                signed = f"{last.text} {piece.text.replace('OD', 'DR')}"
                # Farther off, a dash stands for an empty cell.
                if is_amount(signed) and (piece.text != "-" or piece.left - last.right < line.height):
                    pieces[-1] = Piece(Kind.FIGURE, signed, last.left, last.right)
                    continue
            pieces.append(piece)
    return pieces


def with_year(day: str, year: int) -> str:
    if _DAY_AND_MONTH.fullmatch(day):
        return f"{day.rstrip('.')}{'.' if '.' in day else '/'}{year}"
    return f"{day} {year}"


@lru_cache(maxsize=4_096)
def lacks_year(text: str) -> bool:
    is_short = _DAY_AND_MONTH.fullmatch(text) or _NAMED_DAY.fullmatch(text)
    return bool(is_short) and is_date(with_year(text, LEAP_YEAR))


def _in_phrase(words: Sequence[Word], style: Style, *, may_be_dotted: bool) -> Iterator[Piece]:
    """`may_be_dotted` holds at the start of a line, where 02.03 is a day and no amount."""
    texts = [word.text for word in words]
    at = plain = 0  # `plain` is where the text that has not been given yet begins
    while at < len(words):
        kind, start, end = Kind.DATE, at, at + _date_length(texts[at : at + 6], style)
        is_leading = may_be_dotted and plain == at
        if _has_decimals(texts[at], style.decimals) and not (end > at and is_leading):
            kind, (start, end) = Kind.FIGURE, _figure_around(texts, at, plain)
        if end == at:
            at += 1
            continue
        if plain < start:
            yield _piece(Kind.TEXT, words[plain:start])
        yield _piece(kind, words[start:end])
        while kind is Kind.DATE and end < len(words) and _TIME.fullmatch(texts[end]):
            end += 1
        may_be_dotted = is_leading and kind is Kind.DATE
        at = plain = end
    if plain < len(words):
        rest = " ".join(texts[plain:])
        is_number = (_GROUPED.fullmatch(rest) or _WHOLE.fullmatch(rest)) and is_amount(rest)
        yield _piece(Kind.NUMBER if is_number else Kind.TEXT, words[plain:])


def _piece(kind: Kind, words: Sequence[Word]) -> Piece:
    text = " ".join(word.text for word in words)
    if kind is Kind.FIGURE:  # A mark after it may hang out of its column.
        return Piece(kind, text, words[0].left, max(word.right for word in words if _DIGIT.search(word.text)))
    return Piece(kind, text.rstrip(",") if kind is Kind.DATE else text, words[0].left, words[-1].right)


def _date_length(texts: Sequence[str], style: Style) -> int:
    """How many of the first words make a date."""
    if not any(map(_DIGIT.search, texts[:2])):
        return 0
    is_number = texts[0].isdigit() and not _COMPACT.fullmatch(texts[0])
    if len(texts[0]) > 5 and not is_number and not lacks_year(texts[0]) and is_date(texts[0].rstrip(",")):
        return 1
    for length in (5, 3, 2):
        text = " ".join(texts[:length]).rstrip(",")
        is_named = length <= len(texts) and _WITH_YEAR.fullmatch(text) and re.search(r"[^\W\d]", text)
        is_year = style.has_short_years or re.search(r"\d{4}", text) or "".join(texts[length:][:1]) in ("", "-", "to")
        if is_named and is_year and is_date(text):
            return length
    return next((length for length in (1, 2, 3) if length <= len(texts) and lacks_year(" ".join(texts[:length]))), 0)


def _has_decimals(text: str, decimals: int) -> bool:
    return re.search(rf"(?:^|[\d$])[.,]\d{{{decimals or 2}}}\D*$", text) is not None and is_amount(text)


def _figure_around(texts: Sequence[str], at: int, first: int) -> tuple[int, int]:
    """With its thousands, its currency and its sign, each of which may be a word of its own."""
    start, end = at, at + 1
    while start > first and re.match(r"\d{3}(?!\d)", texts[start]) and _THOUSANDS.fullmatch(texts[start - 1]):
        if not is_amount(" ".join(texts[start - 1 : end])):
            break
        start -= 1
    while end < len(texts) and not _DIGIT.search(texts[end]) and is_amount(" ".join(texts[start : end + 1])):
        end += 1
    while start > first and not _DIGIT.search(texts[start - 1]) and is_amount(" ".join(texts[start - 1 : end])):
        start -= 1
    return start, end
