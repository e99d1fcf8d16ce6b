"""Times Pursefold, through HTTP with a token, and then Actual's engine, in its own process, on the same export.

.venv/bin/python bench/against_actual.py EXPORT.zip [--actual FOLDER] [--node PROGRAM] [--database-url URL [--both]]

FOLDER is one in which `npm install @actual-app/api` was run. Without it, only Pursefold is timed.
"""

import json
import os
import platform
import subprocess
from decimal import Decimal
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from server import Server, serving
from timing import arguments_for, duration, median_ms, print_table

QUICK_RUNS = 15
SLOW_RUNS = 3
STATEMENT_ROWS = 1_000

# What is timed, and how many times faster than Actual's engine it should be.
AIMS = {
    "statement": ("Import 1,000 statement rows, all new", 200),
    "statement again": ("Import them again, all duplicates", 200),
    "search": ("Search all notes", 60),
    "search after a write": ("The same, after a write", 60),
    "latest": ("Latest 50 transactions, with their splits", 15),
    "latest after a write": ("The same, after a write", 15),
    "edit": ("Edit a nine-year-old transaction, then read this month", 50),
    "spending": ("Spending by category for a year", 8),
    "spending after a write": ("The same, after a write", 8),
    "add": ("Add a transaction, then read the month", 2),
    "month": ("Read a month", 2),
    "month after a write": ("The same, after a write", 1),
    "export": ("Take in the whole export", 1),
}
MOST_MEMORY_MB = 300

Figures = dict[str, float]


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("--actual", type=Path, metavar="FOLDER")
    parser.add_argument("--node", default="node", metavar="PROGRAM", help="Node 22 or later")
    parser.add_argument("--word", default="warranty", help="what to search the notes for")
    parser.add_argument("--both", action="store_true", help="time SQLite as well as --database-url")
    fewer: dict[str, Any] = {"type": int, "choices": (1, SLOW_RUNS), "default": SLOW_RUNS}
    parser.add_argument("--exports", **fewer, help="how often each side takes in the export")
    parser.add_argument("--actual-statements", **fewer, help="how many of the statements Actual imports")
    arguments = parser.parse_args()
    if arguments.both and not arguments.database_url:
        parser.error("--both needs --database-url")
    ours = {}
    for url in [None, arguments.database_url] if arguments.both else [arguments.database_url]:
        with serving(url) as server:
            figures, job = time_pursefold(server, arguments.export.read_bytes(), arguments.exports, arguments.word)
        ours["PostgreSQL" if url else "SQLite"] = figures
    job["runs"] = {"quick": QUICK_RUNS, "export": arguments.exports}
    del job["statements"][arguments.actual_statements :]
    theirs = time_actual(arguments.node, arguments.actual, arguments.export, job) if arguments.actual else {}
    print(f"{job['transactions']:,} transactions; {os.cpu_count()} cores; Python {platform.python_version()}\n")
    for database, figures in ours.items():
        report(database, figures, theirs)


def time_pursefold(server: Server, export: bytes, exports: int, word: str) -> tuple[Figures, dict[str, Any]]:
    """Also returns the job, so that the other side reads and writes the same rows."""
    budgets: list[str] = []
    figures = {"export": median_ms(lambda: budgets.append(server.import_budget(export)), exports)}
    figures |= {"memory importing": server.memory_mb(peak=True)}
    job = job_for(server, budgets[-1], word)
    server.restart()
    return figures | time_daily_work(server, budgets[-1], job), job


def job_for(server: Server, budget: str, word: str) -> dict[str, Any]:
    """Today is the day of the newest transaction, and the old row is a plain purchase of nine years before."""
    listed = partial(server.get, f"{budget}/transactions")
    latest = listed(limit=1)
    today = latest["items"][0]["date"]
    groups = server.get(f"{budget}/months/{today[:7]}")["groups"]
    shown = [group for group in groups if not (group["income"] or group["hidden"])]
    envelopes = {one["id"] for group in shown for one in group["categories"] if not one["hidden"]}
    on_budget = {one["id"] for one in server.get(f"{budget}/accounts")["items"] if not one["off_budget"]}
    old = next(
        row
        for years in range(9, -1, -1)  # A younger budget gives the oldest that it has.
        for row in listed(end_date=f"{int(today[:4]) - years}-{today[5:7]}-28", limit=1_000)["items"]
        if row["account_id"] in on_budget
        and [(line["category_id"] in envelopes, line["transfer_account"]) for line in row["lines"]] == [(True, None)]
    )
    return {
        "transactions": latest["matches"],
        "today": today,
        "year": int(today[:4]) - 1,
        "word": word,
        "old": old,
        "statements": [statement(run, today[:7]) for run in range(SLOW_RUNS)],
    }


def statement(run: int, month: str) -> list[dict[str, Any]]:
    """With amounts so large that no row of the budget matches by chance."""
    numbers = range(run * STATEMENT_ROWS, (run + 1) * STATEMENT_ROWS)
    return [
        {"id": f"row-{n}", "date": f"{month}-{n % 28 + 1:02}", "payee": f"Market stall {n % 50}", "cents": -(10**7) - n}
        for n in numbers
    ]


def time_daily_work(server: Server, budget: str, job: dict[str, Any]) -> Figures:
    old, rows, steps = job["old"], f"{budget}/transactions", count(1)
    year = {"start_date": f"{job['year']}-01-01", "end_date": f"{job['year']}-12-31"}
    purchase = {"account": old["account_id"], "payee": old["payee_id"], "category": old["lines"][0]["category_id"]}
    reads = {
        "month": partial(server.get, f"{budget}/months/{job['today'][:7]}"),
        "latest": partial(server.get, rows, limit=50),
        "search": partial(server.get, rows, notes_contains=job["word"], limit=50),
        "spending": partial(server.get, f"{budget}/reports/spending", **year, limit=1_000),
    }

    def add() -> None:
        server.write("POST", rows, **purchase, date=job["today"], amount="-1", allow_duplicate=True)

    def edit() -> None:
        server.write("PATCH", f"{rows}/{old['id']}", amount=str(Decimal(old["amount"]) - next(steps)), unlock=True)

    def import_all(expected: str) -> float:
        files = iter([as_csv(one) for one in job["statements"]])

        def import_next() -> None:
            outcome = server.upload(f"{budget}/accounts/{old['account_id']}/imports", "statement.csv", next(files))
            assert outcome[expected] == STATEMENT_ROWS, f"{outcome[expected]} rows were {expected}"

        return median_ms(import_next, SLOW_RUNS)

    figures = {}
    for name, read in reads.items():
        figures[name] = median_ms(read, QUICK_RUNS)
        figures[f"{name} after a write"] = median_ms(read, QUICK_RUNS, before=add)
    figures["add"] = median_ms(lambda: (add(), reads["month"]()), QUICK_RUNS)
    figures["edit"] = median_ms(lambda: (edit(), reads["month"]()), QUICK_RUNS)
    figures["memory"] = server.memory_mb(peak=True)
    figures |= {"statement": import_all("added"), "statement again": import_all("matched")}
    return figures | {"memory with statements": server.memory_mb(peak=True)}


def as_csv(rows: list[dict[str, Any]]) -> bytes:
    lines = [f"{row['id']},{row['date']},{row['payee']},{Decimal(row['cents']).scaleb(-2)}" for row in rows]
    return "\n".join(["Transaction ID,Date,Payee,Amount", *lines]).encode()


def time_actual(node: str, folder: Path, export: Path, job: dict[str, Any]) -> Figures:
    with TemporaryDirectory() as scratch:
        driver, answer = Path(__file__).with_name("actual_engine.cjs"), Path(scratch, "figures.json")
        paths = {"installed": folder.resolve(), "export": export.resolve(), "data": scratch, "answer": answer}
        sent = json.dumps(job | paths, default=str)
        subprocess.run([node, driver], input=sent, text=True, stdout=subprocess.DEVNULL, check=True)
        figures: Figures = json.loads(answer.read_text())
    return figures


def report(database: str, ours: Figures, theirs: Figures) -> None:
    def timed(name: str, label: str, aim: float) -> list[str]:
        if not theirs:
            return [label, duration(ours[name]), "", "", f"{aim}", ""]
        ratio = theirs[name] / ours[name]
        times = [duration(ours[name]), duration(theirs[name])]
        return [label, *times, f"{ratio:.{1 if ratio > 1 else 2}f}", f"{aim}", "met" if ratio >= aim else "**missed**"]

    def held(name: str, label: str, has_aim: bool) -> list[str]:
        verdict = [f"under {MOST_MEMORY_MB} MB", "met" if ours[name] < MOST_MEMORY_MB else "**missed**"]
        sizes = [f"{side[name]:.0f} MB" if name in side else "" for side in (ours, theirs)]
        return [label, *sizes, "", *(verdict if has_aim else ["", ""])]

    print_table(
        ["Work", f"Pursefold on {database}", "Actual's engine", "Times faster", "Aim", ""],
        [
            *(timed(name, *aim) for name, aim in AIMS.items()),
            held("memory", "Peak memory over the reads and single writes", True),
            held("memory with statements", "The same, with the statements", True),
            held("memory importing", "Peak memory while taking in the export", False),
        ],
    )


if __name__ == "__main__":
    main()
