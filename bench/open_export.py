"""Times an export's import, month view and first register page through HTTP, on a server of its own.

.venv/bin/python bench/open_export.py EXPORT.zip [--imports N] [--database-url URL]
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx2

COMMAND = Path(sys.executable).with_name("pursefold")
READS = 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("--imports", type=int, default=3, help="how many times to import it")
    parser.add_argument("--database-url", help="a scratch PostgreSQL database, which keeps the budgets; or else SQLite")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, serving(folder, arguments.database_url) as api:
        measure(api, arguments.export.read_bytes(), arguments.imports)


def measure(api: httpx2.Client, export: bytes, imports: int) -> None:
    report("import", lambda: api.post("/budgets/import", files={"file": ("export.zip", export)}), imports)
    budget = api.get("/budgets").json()["items"][-1]
    path = f"/budgets/{budget['id']}"
    newest = api.get(f"{path}/transactions", params={"limit": 1}).json()["items"][0]
    month, register = f"{path}/months/{newest['date'][:7]}", f"{path}/transactions?account={newest['account_id']}"

    def write() -> httpx2.Response:
        row = {"account": newest["account_id"], "date": newest["date"], "amount": "-1", "allow_duplicate": True}
        return api.post(f"{path}/transactions", json=row).raise_for_status()

    report("month view", lambda: api.get(month), READS)
    report("month view after a write", lambda: api.get(month), READS, before=write)
    report("first register page", lambda: api.get(register), READS)
    report("new transaction", write, READS)


def report(
    label: str, send: Callable[[], httpx2.Response], runs: int, before: Callable[[], object] | None = None
) -> None:
    seconds = []
    for _ in range(runs):
        if before:
            before()
        start = time.perf_counter()
        send().raise_for_status()
        seconds.append(time.perf_counter() - start)
    print(f"{label:26}{median(seconds) * 1000:9,.1f} ms  (median of {runs}; best {min(seconds) * 1000:,.1f})")


@contextmanager
def serving(folder: str, database_url: str | None) -> Iterator[httpx2.Client]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("PURSEFOLD_")}
    env |= {"PURSEFOLD_DATA_DIR": folder, "PURSEFOLD_RATE_LIMIT": "0"}
    if database_url:
        env["PURSEFOLD_DATABASE_URL"] = database_url

    def run(*arguments: str, stdin: str = "") -> str:
        return subprocess.check_output([COMMAND, *arguments], env=env, input=stdin, text=True).strip()

    email = f"{uuid4().hex}@example.com"
    run("user", "add", email, "--password-stdin", stdin=uuid4().hex)
    headers = {"Authorization": f"Bearer {run('token', 'create', email, '--scope', 'write')}"}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        subprocess.Popen([COMMAND, "serve", "--port", str(port)], env=env, stdout=subprocess.DEVNULL) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}/api/v1", headers=headers, timeout=600, trust_env=False) as api,
    ):
        try:
            wait_for(server, api)
            yield api
        finally:
            server.terminate()


def wait_for(server: subprocess.Popen[bytes], api: httpx2.Client) -> None:
    while server.poll() is None:
        with suppress(httpx2.ConnectError):
            api.get("/budgets").raise_for_status()
            return
        time.sleep(0.1)
    sys.exit("The server did not start.")


if __name__ == "__main__":
    main()
