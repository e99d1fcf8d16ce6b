"""What was erased leaves no text in SQLite's files."""

import random
import time

import pytest

from pursefold.activity.erasure import erase_history
from pursefold.budgets.service import delete_budget
from pursefold.core import traces
from pursefold.settings import Settings
from pursefold.store.sql import fetch_all
from pursefold.store.tables.upkeep import Erasure
from tests.support.server import running_server


@pytest.fixture
def own_server(tmp_path):
    with running_server(Settings(data_dir=tmp_path, backup_days=0, rate_limit=False)) as server:
        yield server


def files_hold(server, words):
    return any(words.encode() in path.read_bytes() for path in server.site.settings.data_dir.glob("pursefold.db*"))


def erasures(server):
    with server.site.database.read() as connection:
        return fetch_all(connection, Erasure)


def once(condition):
    """The server's own job does the work."""
    for _ in range(1_200):
        if condition():
            return True
        time.sleep(0.1)
    return False


def write_notes(homes, rng):
    for number in range(150):
        home = rng.choice(homes)
        home.add(f"-{number + 1}.00", "Food", notes=f"note of {home.id} {'x' * rng.randrange(80)}")


def test_a_deleted_budget_leaves_no_text(own_server):
    gone, kept = homes = [own_server.new_user().new_household() for _ in range(2)]
    write_notes(homes, random.Random(1))
    assert files_hold(own_server, f"note of {gone.id}")
    delete_budget(gone.user.caller, gone.id)
    assert once(lambda: not erasures(own_server))
    assert (files_hold(own_server, f"note of {gone.id}"), files_hold(own_server, f"note of {kept.id}")) == (False, True)
    assert kept.faults() == []


def test_erased_history_leaves_no_text(own_server, set_time):
    set_time("2026-03-15T12:00Z")
    home = own_server.new_user().new_household()
    purchase = home.add("-5.00", "Food", notes="a surprise party")
    home.send("PATCH", f"/transactions/{purchase['id']}", notes="errands")
    set_time("2026-03-17T12:00Z")
    assert files_hold(own_server, "a surprise party")
    erase_history(home.user.caller, home.id, "2026-03-17")
    assert once(lambda: not erasures(own_server))
    assert not files_hold(own_server, "a surprise party")


def test_a_large_file_is_rebuilt_only_when_nobody_is_at_work(own_server, set_time, monkeypatch):
    monkeypatch.setattr(traces, "_QUICKLY_REBUILT_BYTES", 0)
    set_time("2026-03-15T12:00Z")
    gone, _ = (own_server.new_user().new_household() for _ in range(2))
    gone.add("-5.00", "Food", notes="a surprise party")
    delete_budget(gone.user.caller, gone.id)
    assert once(lambda: [one.log_is_emptied for one in erasures(own_server)] == [True])
    assert not files_hold(own_server, "a surprise party")
    set_time("2026-03-15T12:16Z")
    assert once(lambda: not erasures(own_server))
