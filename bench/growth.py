"""Times a write, a month and a register page on an Actual export, and on the same with each transaction ten times.

.venv/bin/python bench/growth.py EXPORT.zip [--database-url URL]
"""

import sqlite3
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from server import serving
from timing import arguments_for, duration, median_ms, print_table

COPIES = 10
RUNS = 21
IDS = ("id", "parent_id", "transferred_id", "financial_id")
MEMORY = "Peak memory of the import"


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("export", type=Path)
    arguments = parser.parse_args()
    (few, small), (many, large) = (
        measure(multiplied(arguments.export, copies), arguments.database_url) for copies in (1, COPIES)
    )

    def row(work: str) -> list[str]:
        shown = "{:.0f} MB".format if work == MEMORY else duration
        return [work, shown(small[work]), shown(large[work]), f"{large[work] / small[work]:.1f}"]

    print_table(["Work", f"{few:,} transactions", f"{many:,}", "Times as much"], map(row, small))


def multiplied(export: Path, copies: int) -> bytes:
    """A row's copies lie side by side, and all that is not read is dropped, so that the zip stays within the limit."""
    with TemporaryDirectory() as folder, ZipFile(export) as source:
        path = source.extract("db.sqlite", folder)
        with closing(sqlite3.connect(path)) as database:
            names = [name for (name,) in database.execute("SELECT name FROM pragma_table_info('transactions')")]
            columns = ", ".join(f"{name} || copy AS {name}" if name in IDS else f'"{name}"' for name in names)
            numbers = " UNION ALL ".join(f"SELECT {number} AS copy" for number in range(copies))
            database.executescript(f"""
                CREATE TABLE copies AS SELECT {columns} FROM transactions CROSS JOIN ({numbers});
                DROP TABLE transactions;
                DROP TABLE IF EXISTS messages_crdt;
                PRAGMA legacy_alter_table = ON;
                ALTER TABLE copies RENAME TO transactions;
                VACUUM;
            """)
        with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as target:
            target.write(path, "db.sqlite")
            target.writestr("metadata.json", source.read("metadata.json"))
    return packed.getvalue()


def measure(export: bytes, database_url: str | None) -> tuple[int, dict[str, float]]:
    """Returns the number of transactions too. Each read comes straight after a write."""
    with serving(database_url) as server:
        budgets: list[str] = []
        figures = {"Take in the export": median_ms(lambda: budgets.append(server.import_budget(export)), 1)}
        figures[MEMORY] = server.memory_mb(peak=True)
        server.restart()
        budget, rows = budgets[0], f"{budgets[0]}/transactions"
        latest = server.get(rows, limit=1_000)
        row = next(one for one in latest["items"] if one["lines"][0]["category_id"] and one["payee_id"])
        purchase = {"account": row["account_id"], "payee": row["payee_id"], "category": row["lines"][0]["category_id"]}
        add = partial(server.write, "POST", rows, **purchase, date=row["date"], amount="-1", allow_duplicate=True)
        page = partial(server.send, "GET", f"{budget}/accounts/{row['account_id']}", headers=server.sign_in())
        reads = {
            "Read a month": partial(server.get, f"{budget}/months/{row['date'][:7]}"),
            "A register's first 50 rows": partial(server.get, rows, account=row["account_id"]),
            "The same as a page of the dashboard": page,
        }
        figures["Add a transaction"] = median_ms(add, RUNS)
        figures |= {name: median_ms(read, RUNS, before=add) for name, read in reads.items()}
    return latest["matches"], figures


if __name__ == "__main__":
    main()
