"""The database goes away, or the disk fills: a clear 503, and then recovery with no restart."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from threading import Event

import pytest
from sqlalchemy import text

from pursefold.settings import Settings
from pursefold.store.database import Database
from tests.support.actual_export import ActualExport, upload
from tests.support.browser import plain_browser
from tests.support.postgres import running_postgres
from tests.support.processes import needs_linux, server_process
from tests.support.server import running_server
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

ROW = {"account": "Checking", "date": "2026-03-10", "amount": "-1.00", "category": "Food", "allow_duplicate": True}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module")
def own_postgres():
    with running_postgres() as instance:
        yield instance


@pytest.fixture(scope="module")
def on_sqlite(tmp_path_factory):
    with server_process(Settings(data_dir=tmp_path_factory.mktemp("data"))) as server:
        yield server


@contextmanager
def files_limited(server, to_bytes):
    """Like a full disk: none of the server's files can be written past this size."""
    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (to_bytes, before[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)


def test_a_connection_that_postgresql_has_closed_is_replaced_unnoticed(own_postgres):
    with closing(Database(Settings(database_url=own_postgres.new_database()).database_url)) as database:
        database.ping()
        own_postgres.crash()
        own_postgres.start()
        with database.read() as connection:
            backend = connection.scalar(text("SELECT pg_backend_pid()"))
        with database.write() as connection:
            assert connection.scalar(text("SELECT pg_terminate_backend(:pid, 60000)"), {"pid": backend})
        database.ping()
        with database.read() as connection:
            assert connection.scalar(text("SELECT pg_backend_pid()")) != backend


def test_postgresql_crashes_under_load_and_each_retried_write_is_there_once(own_postgres, tmp_path):
    written, refusals, stop = [], [], Event()

    def write(writer):
        for key in (f"{writer}-{number}" for number in count()):
            while True:
                reply = home.request("POST", "/transactions", {"Idempotency-Key": key}, json=ROW | {"notes": key})
                if reply.status_code == 201:
                    break
                refusals.append((reply.status_code, reply.json()["detail"].partition(".")[0]))
                time.sleep(0.05)
            written.append(key)
            if stop.is_set():
                return

    settings = Settings(data_dir=tmp_path, database_url=own_postgres.new_database(), rate_limit=False)
    with running_server(settings) as server, ThreadPoolExecutor(8) as pool:
        home = server.new_user().new_household()
        browser = plain_browser(server, home.user)
        writers = [pool.submit(write, writer) for writer in range(8)]
        wait_until(lambda: len(written) >= 10)
        own_postgres.crash()
        try:
            wait_until(lambda: len(refusals) >= 10)
            replies = [
                home.send("GET", "/accounts"),
                server.http.post("/mcp", json=LIST_TOOLS, headers={"Authorization": f"Bearer {home.token}"}),
                browser.get(f"/budgets/{home.id}/home"),
                server.http.get("/readyz"),
            ]
            assert [(one.status_code, "database is not answering" in one.text) for one in replies] == [(503, True)] * 4
            assert server.http.get("/healthz").status_code == 200
        finally:
            stop.set()
            own_postgres.start()
        for writer in writers:
            writer.result()
        assert set(refusals) == {(503, "The database is not answering")}
        assert (sorted(row["notes"] for row in home.rows()), home.faults()) == (sorted(written), [])
        assert browser.get(f"/budgets/{home.id}/home").status_code == 200


@needs_linux
def test_on_a_full_disk_writes_get_503_and_reads_go_on(on_sqlite):
    home = on_sqlite.new_user().new_household()
    home.post("/transactions", **ROW)
    with files_limited(on_sqlite, 4096), home.agent() as agent, plain_browser(on_sqlite, home.user) as browser:
        assert "disk is full" in home.refuses(503, "POST", "/transactions", **ROW)
        assert "disk is full" in agent.error("create_transaction", **ROW)
        form = browser.post(f"/budgets/{home.id}/transactions", data=ROW | {"out": "1"})
        assert (form.status_code, "disk is full" in form.text) == (503, True)
        assert home.seen_with("read").envelopes() == {"Food": "-1.00"}
    home.post("/transactions", **ROW)
    assert (home.envelopes(), home.faults()) == ({"Food": "-2.00"}, [])


@needs_linux
def test_on_a_full_disk_a_file_that_goes_in_or_out_gets_503(on_sqlite):
    home, export = on_sqlite.new_user().new_household(), ActualExport.household().zip()
    too_large_for_memory = {"file": ("statement.csv", b"2026-03-10,Shop,-1.00\n" * 60_000)}
    with files_limited(on_sqlite, 100), plain_browser(on_sqlite, home.user) as browser:
        replies = [
            upload(home.user.api(), export),
            home.request("POST", "/accounts/Checking/imports", files=too_large_for_memory),
            home.send("GET", "/export"),
            browser.post("/budgets/import", files={"file": ("export.zip", export)}),
        ]
        assert [(one.status_code, "disk is full" in one.text) for one in replies] == [(503, True)] * 4
        progress = browser.post("/budgets/import", files={"file": ("export.zip", export)}, headers={"HX-Request": "1"})
        assert "disk is full" in progress.text.splitlines()[-1]
    assert upload(home.user.api(), export).status_code == 201
    assert len(home.user.api().items("/budgets")) == 2
