"""The rows of a table, whichever kind of file held it."""

from collections.abc import Iterable
from typing import NamedTuple

from pursefold.domain import limits
from pursefold.domain.errors import TooLarge

MOST_COLUMNS = 500


class Number(str):
    """A spreadsheet's numeric cell, in plain digits. Its point is a decimal point, whatever the text cells use."""

    __slots__ = ()


class Row(NamedTuple):
    line: int  # where it starts in the file, from 1
    cells: list[str]  # without outer spaces

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def filled_rows(rows: Iterable[Row], most_rows: int, cells: int = 0) -> list[Row]:
    """Those that hold anything. It stops reading at the first limit that is passed. `cells` were read before."""
    kept = []
    for row in rows:
        cells += len(row.cells) or 1
        if any(row.cells[MOST_COLUMNS:]):
            raise TooLarge(
                "Line {line:,} has more than {most_columns} columns, which is the limit.",
                line=row.line,
                most_columns=MOST_COLUMNS,
            )
        if any(row.cells):
            kept.append(row)
        require_few_enough(len(kept), cells, most_rows)
    return kept


def cells_in(rows: Iterable[Row]) -> int:
    return sum(len(row.cells) for row in rows)


def require_few_enough(rows: int, cells: int, most_rows: int) -> None:
    if rows > most_rows or cells > limits.TABLE_CELLS:
        raise TooLarge(
            "A table may have at most {most_rows:,} rows and {most_cells:,} cells. Split the file.",
            most_rows=most_rows,
            most_cells=limits.TABLE_CELLS,
        )
