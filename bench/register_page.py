"""Times the dashboard's register on an imported budget. The app runs in this process, on SQLite.

.venv/bin/python bench/register_page.py EXPORT.zip
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from starlette.testclient import TestClient

from pursefold.services.people.sessions import start_session
from pursefold.services.people.tokens import NewGrant, create_token
from pursefold.services.people.users import NewUser, add_user
from pursefold.settings import Settings
from pursefold_web.app import create_app
from pursefold_web.pages.guards import SESSION_COOKIE

URL = "http://127.0.0.1:8000"
RUNS = 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    export = parser.parse_args().export.read_bytes()
    with TemporaryDirectory() as folder:
        app = create_app(Settings(data_dir=Path(folder), database_url=None, served_url=URL, rate_limit=False))
        with TestClient(app, URL) as client:
            caller = add_user(app.state.site, NewUser(email="bench@example.com", password=uuid4().hex))
            client.cookies[SESSION_COOKIE] = start_session(caller)
            client.headers["Authorization"] = f"Bearer {create_token(caller, NewGrant(name='Bench', access='write'))}"
            budget = client.post("/api/v1/budgets/import", files={"file": ("export.zip", export)}).json()["id"]
            measure(client, f"/budgets/{budget}")


def measure(client: TestClient, home: str) -> None:
    listed = client.get(f"/api/v1{home}/transactions").json()
    newest = next(row for row in listed["items"] if row["payee_id"])
    print(f"{listed['matches']:,} transactions; medians of {RUNS}, in ms")
    print(f"{'':22}{'again: CPU':>12}{'clock':>8}{'after a write: CPU':>22}{'clock':>8}")

    def write() -> None:
        client.patch(f"/api/v1{home}/transactions/{newest['id']}", json={"notes": uuid4().hex}).raise_for_status()

    pages = {
        "one account": f"/accounts/{newest['account_id']}",
        "all accounts": "/transactions",
        "one payee": f"/transactions?payee={newest['payee_id']}",
        "a year's spending": f"/transactions?flow=spending&start_date={newest['date'][:4]}-01-01",
        "a search": f"/transactions?search={newest['payee'].split()[0]}",
        "review": "/review",
    }
    for label, path in pages.items():
        (cpu, clock), (cold_cpu, cold_clock) = (timed(client, home + path, before) for before in (lambda: None, write))
        print(f"{label:22}{cpu:12.1f}{clock:8.1f}{cold_cpu:22.1f}{cold_clock:8.1f}", flush=True)


def timed(client: TestClient, path: str, before: Callable[[], None]) -> tuple[float, float]:
    cpu, clock = [], []
    for _ in range(RUNS):
        before()
        started = time.process_time(), time.perf_counter()
        client.get(path).raise_for_status()
        cpu.append(time.process_time() - started[0])
        clock.append(time.perf_counter() - started[1])
    return median(cpu) * 1000, median(clock) * 1000


if __name__ == "__main__":
    main()
