"""CSV that a spreadsheet opens safely: text never becomes a formula, and a number stays a number."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO

# Where a spreadsheet could see a cell begin with a formula's sign, in ASCII or full width. One that expects
# semicolons or tabs does not honour our quotes, so for it a cell also begins after those, and after a line's end.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])')


def write_rows(rows: Iterable[Iterable[object]], file: IO[bytes]) -> None:
    """With a byte order mark, without which Excel does not read UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    for row in rows:
        writer.writerow([_FORMULA_START.sub("'", cell) if cell and isinstance(cell, str) else cell for cell in row])
