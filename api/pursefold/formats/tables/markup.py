"""Tables in HTML and in Excel's XML of 2003, which many banks offer as ".xls"."""

import html
import re
from collections.abc import Iterator
from itertools import chain

from pursefold.formats.contents import Text
from pursefold.formats.tables.rows import MOST_COLUMNS, Number, Row, filled_rows

_TAG = re.compile(r"<(/?)(?:\w+:)?(\w+)([^<>]*)>")
_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_BETWEEN_ROWS = re.compile(r"(?P<cut></?(?:\w+:)?(?:tr|row|table)\b[^<>]*>)", re.IGNORECASE)
_PLACE = re.compile(r"(colspan|mergeacross|index)\s*=\s*[\"']?(\d{1,4})", re.IGNORECASE)


def is_markup(start: str) -> bool:
    return start.lstrip().startswith("<") and re.search(r"<(html|table|workbook)\b", start, re.IGNORECASE) is not None


def read_markup(text: Text, most_rows: int) -> list[Row]:
    """A row's line is its number, as a spreadsheet would show it."""
    return filled_rows((Row(line, cells) for line, cells in enumerate(_rows(text), 1)), most_rows)


def _rows(text: Text) -> Iterator[list[str]]:
    cells: list[str] | None = None
    start, is_number, spanned = None, False, 0  # of the cell that is open
    for tag in chain.from_iterable(map(_TAG.finditer, text.pieces(_BETWEEN_ROWS))):
        closes, name = bool(tag[1]), tag[2].lower()
        if name == "data" and not closes:
            is_number = '"Number"' in tag[3]
        if name not in (*_ROWS, *_CELLS, "table"):
            continue
        if cells is not None and start is not None:
            content = " ".join(html.unescape(_TAG.sub(_gap, tag.string[start : tag.start()])).split())
            cells += [Number(content) if is_number else content, *[""] * spanned]
            start = None
        if name not in _CELLS:
            if cells is not None:
                yield cells
            cells = [] if name in _ROWS and not closes else None
        elif cells is not None and not closes and len(cells) <= MOST_COLUMNS:
            place = {key.lower(): int(number) for key, number in _PLACE.findall(tag[3])}
            cells += [""] * (place.get("index", 0) - 1 - len(cells))
            start, is_number, spanned = tag.end(), False, place.get("mergeacross", place.get("colspan", 1) - 1)
    if cells:
        yield cells


def _gap(tag: re.Match[str]) -> str:
    return " " if tag[2].lower() in ("br", "p", "div") else ""
