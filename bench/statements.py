"""Times the upload of statements through HTTP, each into a fresh copy of an export's budget, and then once again.

.venv/bin/python bench/statements.py EXPORT.zip [--rows 10000 100000] [--runs N] [--database-url URL]
"""

import random
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from server import Server, serving
from timing import arguments_for, duration, median_ms, print_table

DAYS = 3 * 365
SHOPS = 2_000


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    table = []
    with serving(arguments.database_url) as server:
        for rows in arguments.rows:
            runs = [measure(server, arguments.export.read_bytes(), rows) for _ in range(arguments.runs)]
            table.append([f"{rows:,}", *(duration(median(times)) for times in zip(*runs, strict=True))])
    print_table(["Rows", "The first time", "The same file again"], table)


def measure(server: Server, export: bytes, rows: int) -> tuple[float, float]:
    """Into the account of the newest transaction, over the years in which it has its own rows."""
    budget = server.import_budget(export)
    newest = server.get(f"{budget}/transactions", limit=1)["items"][0]
    content = statement(rows, date.fromisoformat(newest["date"]))
    upload = partial(server.upload, f"{budget}/accounts/{newest['account_id']}/imports", "statement.csv", content)

    def upload_again() -> None:
        assert upload()["matched"] == rows

    return median_ms(upload, 1), median_ms(upload_again, 1)


def statement(rows: int, last_day: date) -> bytes:
    chance, balance = random.Random(rows), 0
    lines = ["Date,Description,Amount,Balance"]
    for row in range(rows):
        day, cents = last_day - timedelta(DAYS - DAYS * row // rows), chance.randint(-20_000, 5_000)
        balance += cents
        lines.append(f"{day:%d/%m/%Y},CARD SHOP {chance.randrange(SHOPS)},{cents / 100:.2f},{balance / 100:.2f}")
    return "\n".join(lines).encode()


if __name__ == "__main__":
    main()
