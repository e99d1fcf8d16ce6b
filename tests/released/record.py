"""Records this version's interfaces and a sample of its data, in a folder named after it. Run it once, to release.

.venv/bin/python -m tests.released.record
"""

import gzip
import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pursefold import __version__
from pursefold.admin.backups import back_up
from pursefold.core import clock
from pursefold.settings import Settings
from tests.released.interfaces import snapshots
from tests.support.browser import add_member
from tests.support.hints.banks import add_link
from tests.support.oauth import App
from tests.support.samples import furnish
from tests.support.server import running_server
from tests.support.statements import upload

NOW = "2026-03-25T12:00Z"
LEDGER = [
    *("/accounts", "/groups", "/categories", "/payees", "/tags", "/transactions", "/rules", "/schedules"),
    *("/months/2026-02", "/months/2026-03", "/months/2026-04", "/months/2026-03/targets", "/saved-filters"),
]
HISTORY = ["/changes", "/proposals", "/statements", "/bank-links"]
STATEMENT = b"Date;Payee;Amount\n21.03.2026;B\xc3\xa4ckerei;-3,20\n22.03.2026;Market;-18,00\n"


def main():
    folder = Path(__file__).with_name(__version__)
    folder.mkdir()
    for name, snapshot in snapshots().items():
        write_json(folder / f"{name}.json", snapshot)
    with TemporaryDirectory() as data, pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: datetime.fromisoformat(NOW))
        with running_server(Settings(data_dir=data, database_url=None, backup_days=0)) as server:
            home = household(server)
            grant = App(home.user).connect()
            (folder / "archive.zip").write_bytes(home.request("GET", "/export").content)
            replies = {
                "ledger": {one: home.get(one) for one in LEDGER},
                "history": {one: home.get(one) for one in HISTORY},
            }
            back_up(server.site, database := Path(data, "sample.db"))
        (folder / "database.db.gz").write_bytes(gzip.compress(database.read_bytes()))
        keys = {"now": NOW, "email": home.user.email, "token": home.token, "oauth": grant, "budget": home.id}
        write_json(folder / "contents.json", keys | {"rows": rows_in(database)} | replies)


def household(server):
    """With some of everything."""
    home = furnish(server.new_user().new_household())
    add_member(home, "viewer")
    add_link(home)
    home.put("/months/2026-03/categories/Fun/carryover", enabled=True)
    home.post("/months/2026-03/hold", amount="100.00")
    home.patch("/months/2026-03", notes="Car insurance is due in May")
    home.add("-12.00", "Food", "2026-02-10", "Savings", cleared=True)
    home.post("/accounts/Savings/reconciliation", expected_balance="-12.00", as_of="2026-02-28")
    upload(home, STATEMENT).raise_for_status()
    home.patch("/accounts/Savings", name="Rainy day")
    return home


def rows_in(path):
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for (name,) in tables.fetchall()}


def write_json(path, value):
    """A line for each route, tool or reply, so that a difference can be found."""

    def lines(value, depth):
        if depth == 0 or not isinstance(value, dict) or len(json.dumps(value)) < 2_000:
            return json.dumps(value)
        return "{\n" + ",\n".join(f"{json.dumps(key)}: {lines(one, depth - 1)}" for key, one in value.items()) + "\n}"

    path.write_text(lines(value, 3) + "\n")


if __name__ == "__main__":
    main()
