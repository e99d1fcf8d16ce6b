"""Times the reports over all of an export's history, and its archive out and in, through HTTP on a server of its own.

.venv/bin/python bench/archive_and_reports.py EXPORT.zip [--runs N] [--database-url URL]
"""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from open_export import report, serving

REPORTS = ["breakdown?by=payee", "breakdown?by=tag", "spending-over-time", "cash-flow-over-time", "against-budget"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--database-url", help="a scratch PostgreSQL database, which keeps the budgets; or else SQLite")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, serving(folder, arguments.database_url) as api:
        measure(api, arguments.export.read_bytes(), arguments.runs)


def measure(api: httpx2.Client, export: bytes, runs: int) -> None:
    def upload(content: bytes) -> httpx2.Response:
        return api.post("/budgets/import", files={"file": ("export.zip", content)}).raise_for_status()

    imported = upload(export).json()
    path = f"/budgets/{imported['id']}"

    def outdate_the_cache() -> None:
        row = {"account": imported["accounts"][0]["id"], "amount": "-1", "allow_duplicate": True}
        api.post(f"{path}/transactions", json=row).raise_for_status()

    for name in REPORTS:
        report(name, partial(api.get, f"{path}/reports/{name}"), runs, before=outdate_the_cache)
    report("archive out", partial(api.get, f"{path}/export"), runs)
    report("archive in", partial(upload, api.get(f"{path}/export").content), runs)


if __name__ == "__main__":
    main()
