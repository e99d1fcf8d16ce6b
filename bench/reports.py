"""Times the report query on an Actual export: the first time, again, and straight after a write.

.venv/bin/python bench/reports.py EXPORT.zip [--database-url URL]

Each figure is the server's CPU time, which other work on the machine hardly moves, and then the time on the clock.
"""

import sys
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from server import API, serving
from timing import arguments_for, duration, print_table, times_ms

from pursefold.domain.months import add_months

RUNS = 15


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("export", type=Path)
    arguments = parser.parse_args()
    with serving(arguments.database_url) as server:
        budget = server.import_budget(arguments.export.read_bytes())
        server.restart()
        latest = server.get(f"{budget}/transactions", flow="spending")["items"]
        row = next(one for one in latest if one["lines"][0]["category_id"] and one["payee_id"])
        purchase = {"account": row["account_id"], "payee": row["payee_id"], "category": row["lines"][0]["category_id"]}
        add = partial(server.write, "POST", f"{budget}/transactions", **purchase, amount="-1", allow_duplicate=True)
        last = row["date"][:7]
        one, ten = ({"start_date": add_months(last, 1 - months), "end_date": last} for months in (12, 120))
        reports = {
            "A year by payee": (50, one | {"group_by": "payee"}),
            "Ten years by category and month": (150, ten | {"group_by": "category", "step": "month"}),
            "A year by payee, of one account": (None, one | {"group_by": "payee", "account": row["account_id"]}),
            "A year by category and week": (None, one | {"step": "week"}),
        }
        # The first calls of a process also pay for what every read needs, whatever it asks.
        server.get(f"{budget}/reports/query", period=last, group_by="account")
        rows, missed = [], []
        for name, (aim_ms, query) in reports.items():
            read = partial(server.send, "GET", f"{API}{budget}/reports/query?{urlencode(query)}", None, server.headers)
            first, again = times_ms(server, read, 1), times_ms(server, read, RUNS)
            written = times_ms(server, read, RUNS, before=partial(add, date=row["date"]))
            shown = [f"{duration(cpu)} ({duration(clock)})" for cpu, clock in (first, again, written)]
            rows.append([name, *shown, f"{aim_ms} ms" if aim_ms else ""])
            if aim_ms and max(again[0], written[0]) >= aim_ms:
                missed.append(name)
    print_table(["Report", "First time", "Again", "After a write", "Aim"], rows)
    if missed:
        sys.exit(f"Over the aim: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
