"""A register as an Excel workbook: dates are dates, amounts are numbers, and text is only ever text."""

from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import IO

from xlsxwriter import Workbook

from pursefold.formats.register_rows import HEADINGS, RegisterRow

MOST_ROWS = 2**20 - 1  # on a sheet, below its headings

_WIDTHS = (11, 13, 20, 28, 18, 22, 40, 16, 11, 18, 16)


def write_xlsx(rows: Iterable[RegisterRow], file: IO[bytes], decimals: int) -> None:
    with (
        TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        sheet = book.add_worksheet("Transactions")
        as_date = book.add_format({"num_format": "yyyy-mm-dd"})
        as_money = book.add_format({"num_format": f"#,##{0:.{decimals}f}"})
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, HEADINGS, book.add_format({"bold": True}))
        for number, (day, amount, *texts) in enumerate(rows, 1):
            sheet.write_datetime(number, 0, day, as_date)
            sheet.write_number(number, 1, amount, as_money)
            for column, text in enumerate(texts, 2):
                if text.startswith("<r>") and text.endswith("</r>"):
                    # XlsxWriter takes such a string for its own markup, and would copy it in unescaped.
                    sheet.write_rich_string(number, column, text[:1], text[1:2], text[2:])
                elif text:
                    sheet.write_string(number, column, text)
