"""A program that turns a workbook on its standard input into lines of JSON, one a row: sheet, line, cells.

calamine lays a sheet out in full, so two cells far apart can ask for gigabytes, and where memory runs out it aborts
the process. So it gets a process of its own, which `spreadsheets.py` starts.
"""

import io
import json
import sys

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def main(most_characters: int) -> None:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    written = 0
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        rows = workbook.get_sheet_by_index(index).to_python(skip_empty_area=False)
        for line, cells in enumerate(rows, 1):
            if any(cell != "" for cell in cells):
                written += sys.stdout.write(json.dumps([about.name, line, cells], default=str) + "\n")
            if written > most_characters:
                raise MemoryError


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
