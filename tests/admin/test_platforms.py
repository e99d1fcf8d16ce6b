"""Platforms that differ from the one on which the other tests run."""

import mimetypes
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from pursefold.admin.backups import back_up
from pursefold.domain.errors import InvalidInput
from pursefold.settings import Settings
from pursefold.store.query_limit import without_time_limit
from pursefold_web.ui.assets import static_url
from tests.support.postgres import running_pgbouncer
from tests.support.samples import furnish
from tests.support.server import running_server


@pytest.mark.slow
def test_everything_works_behind_pgbouncer_in_transaction_mode(postgres, tmp_path):
    with (
        running_pgbouncer(postgres.new_database()) as url,
        running_server(Settings(data_dir=tmp_path, database_url=url, rate_limit=False)) as server,
    ):
        homes = [furnish(server.new_user().new_household()) for _ in range(4)]

        def work(number):
            home = homes[number % 4]
            made = home.request("POST", "/payees", json={"name": f"Shop {number}"})
            home.post(f"/changes/{made.headers['Pursefold-Change']}/undo")
            home.add("-1.00", "Food", notes="pooled", allow_duplicate=True)
            home.month()

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(60)))
        for home in homes:
            assert (len(home.items("/transactions", search="pooled")), home.faults()) == (15, [])
        back_up(server.site, tmp_path / "backup.db")
        for _ in range(12):
            with server.site.database.read() as connection:
                assert connection.scalar(text("SHOW jit")) == "off"
                assert connection.scalar(text("SHOW statement_timeout")) == "30s"
            with without_time_limit(), server.site.database.read() as connection:
                assert connection.scalar(text("SHOW statement_timeout")) == "0"


def test_the_secret_key_is_made_where_there_are_no_hard_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(lambda _: Settings(data_dir=tmp_path).secret, range(8)))
    assert (len(key), (tmp_path / "secret.key").stat().st_mode & 0o077) == (64, 0)


def test_an_empty_secret_key_is_refused(tmp_path):
    (tmp_path / "secret.key").touch()
    with pytest.raises(InvalidInput, match="is empty"):
        _ = Settings(data_dir=tmp_path).secret


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    with running_server(Settings(data_dir=tmp_path)) as server:
        assert server.http.get(static_url("js/forms.js")).headers["Content-Type"].startswith("text/javascript")
