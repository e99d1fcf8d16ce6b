"""Times the upload of statements through HTTP, each into a fresh copy of an export's budget, and then once again.

.venv/bin/python bench/statements.py EXPORT.zip [--rows 10000 100000] [--runs N] [--database-url URL]
"""

import argparse
import random
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx2
from open_export import serving

DAYS = 3 * 365
SHOPS = 2_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--database-url", help="a scratch PostgreSQL database, which keeps the budgets; or else SQLite")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, serving(folder, arguments.database_url) as api:
        for rows in arguments.rows:
            runs = [measure(api, arguments.export.read_bytes(), rows) for _ in range(arguments.runs)]
            for label, results in zip(("new", "again"), zip(*runs, strict=True), strict=True):
                seconds, outcome = median(seconds for seconds, _ in results), results[0][1]
                print(f"{rows:8,} rows, {label:6}{seconds:7.2f} s  (median of {len(runs)}; {outcome})")


def measure(api: httpx2.Client, export: bytes, rows: int) -> list[tuple[float, str]]:
    """Into the account of the newest transaction, over the years in which it has its own rows."""
    budget = api.post("/budgets/import", files={"file": ("export.zip", export)}).raise_for_status().json()["id"]
    newest = api.get(f"/budgets/{budget}/transactions", params={"limit": 1}).json()["items"][0]
    file = {"file": ("statement.csv", statement(rows, date.fromisoformat(newest["date"])))}
    results = []
    for _ in range(2):
        start = time.perf_counter()
        reply = api.post(f"/budgets/{budget}/accounts/{newest['account_id']}/imports", files=file)
        seconds, outcome = time.perf_counter() - start, reply.raise_for_status().json()
        results.append((seconds, f"{outcome['added']:,} added, {outcome['matched']:,} matched"))
    return results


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
