"""XLSX, XLS and ODS."""

import io
import json
import math
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, TooLarge
from pursefold.formats.confined import SECONDS, OverLimit, run_confined
from pursefold.formats.tables.rows import Number, Row, cells_in, filled_rows, require_few_enough

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_spreadsheet(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_sheets(data: bytes, most_rows: int) -> dict[str, list[Row]]:
    """The visible sheets that hold anything, by name. They share the limits. A date cell comes as ISO text."""
    sheets: dict[str, list[Row]] = {}
    rows_read = cells_read = 0
    for name, lines in groupby(map(json.loads, io.BytesIO(_run_reader(data))), itemgetter(0)):
        rows = (Row(line, list(map(_text_of, cells))) for _, line, cells in lines)
        sheets[name] = filled_rows(rows, most_rows, cells_read)
        rows_read, cells_read = rows_read + len(sheets[name]), cells_read + cells_in(sheets[name])
        require_few_enough(rows_read, cells_read, most_rows)
    return sheets


def _run_reader(data: bytes) -> bytes:
    program = Path(__file__).with_name("sheet_reader.py")
    too_large = TooLarge(
        "The spreadsheet is damaged or too large: reading it may take {seconds} seconds and "
        "{megabytes:,} MB of memory. Save its rows as CSV.",
        seconds=SECONDS,
        megabytes=limits.READER_BYTES // 1024**2,
    )
    try:
        done = run_confined(program, data, limits.READER_BYTES, limits.UPLOAD_BYTES)
    except OverLimit:
        raise too_large from None
    if b"Cell limit" in done.stderr:
        raise too_large
    if done.returncode:
        raise InvalidInput(
            "The file is no XLSX, XLS or ODS that can be read. It is damaged, has a password, or is a zip of other "
            "files. Unpack it, or save its rows as CSV."
        )
    return done.stdout


def _text_of(cell: str | float) -> str:
    if isinstance(cell, str | bool) or not math.isfinite(cell):
        return str(cell).strip()
    # A spreadsheet shows 15 digits, and its sums are off beyond the eighth decimal.
    return Number(f"{Decimal(f'{round(cell, 8):.15g}'):f}")
