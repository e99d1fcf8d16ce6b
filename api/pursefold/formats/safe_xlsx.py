"""An Excel workbook: dates are dates, amounts are numbers, and text is only ever text."""

import datetime as dt
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from tempfile import TemporaryDirectory
from typing import IO

from xlsxwriter import Workbook

MOST_ROWS = 2**20 - 1  # on a sheet, below its headings

SheetCell = dt.date | Decimal | int | str | None


def write_xlsx(
    title: str, headings: Sequence[str], widths: Sequence[int], rows: Iterable[Sequence[SheetCell]], file: IO[bytes]
) -> None:
    """Only the columns that have a heading. Headings are never users' text."""
    with (
        TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        sheet = book.add_worksheet(title)
        as_date = book.add_format({"num_format": "yyyy-mm-dd"})
        as_money = cache(lambda decimals: book.add_format({"num_format": f"#,##{0:.{decimals}f}"}))
        for column, width in enumerate(widths[: len(headings)]):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, headings, book.add_format({"bold": True}))
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row[: len(headings)]):
                if isinstance(cell, dt.date):
                    sheet.write_datetime(number, column, cell, as_date)
                elif isinstance(cell, Decimal):
                    sheet.write_number(number, column, cell, as_money(-int(cell.as_tuple().exponent)))
                elif isinstance(cell, int):
                    sheet.write_number(number, column, cell)
                elif cell and cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter takes such a string for its own markup, and would copy it in unescaped.
                    sheet.write_rich_string(number, column, cell[:1], cell[1:2], cell[2:])
                elif cell:
                    sheet.write_string(number, column, cell)
