"""A register as CSV that a spreadsheet opens safely."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO

from pursefold.formats.register_rows import HEADINGS, RegisterRow

# Where a spreadsheet could see a cell begin with a formula's sign, in ASCII or full width. One that expects
# semicolons or tabs does not honour our quotes, so for it a cell also begins after those, and after a line's end.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])')


def write_csv(rows: Iterable[RegisterRow], file: IO[bytes]) -> None:
    """With a byte order mark, without which Excel does not read UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(HEADINGS)
    for day, amount, *texts in rows:
        writer.writerow([day, amount, *(text and _FORMULA_START.sub("'", text) for text in texts)])
