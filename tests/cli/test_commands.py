"""The installed command, in processes of its own."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from sqlalchemy import update

from pursefold.services.people.passwords import caller_for_password
from pursefold.store.tables.totals import CategoryTotal
from tests.support.browser import plain_browser
from tests.support.people import try_password
from tests.support.postgres import free_port
from tests.support.server import PASSWORD, running_server

COMMAND = Path(sys.executable).with_name("pursefold")


def environment(settings):
    chosen = {"PURSEFOLD_DATA_DIR": str(settings.data_dir), "PURSEFOLD_DATABASE_URL": settings.database_url or ""}
    return os.environ | chosen


def run(env, *arguments, stdin=""):
    return subprocess.run([COMMAND, *arguments], env=env, input=stdin, capture_output=True, text=True, check=False)


@contextmanager
def serving(env, port):
    """Ends with kill -9."""
    with subprocess.Popen(
        [COMMAND, "serve", "--port", str(port)], env=env, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:
                while True:
                    assert process.poll() is None
                    with suppress(httpx2.ConnectError):
                        if http.get("/healthz").is_success:
                            break
                    time.sleep(0.1)
                yield http, process.stdout.readline() + process.stdout.readline()
        finally:
            process.send_signal(signal.SIGKILL)


def test_a_fresh_install_serves_and_keeps_acknowledged_writes_through_a_kill(new_settings):
    settings, port = new_settings(), free_port()
    env = environment(settings)
    with serving(env, port) as (http, printed):
        assert re.search(rf"http://127.0.0.1:{port}/setup\?code=\w+", printed)
        assert run(env, "user", "add", "Me@Example.com", "--password-stdin", stdin=PASSWORD + "\n").returncode == 0
        token = run(env, "token", "create", "me@example.com", "--scope", "write").stdout
        headers = {"Authorization": f"Bearer {token.strip()}"}
        assert http.post("/api/v1/budgets", json={"name": "Home"}, headers=headers).status_code == 201
    with serving(env, port) as (http, printed):
        assert "setup" not in printed
        assert [one["name"] for one in http.get("/api/v1/budgets", headers=headers).json()["items"]] == ["Home"]
    assert (settings.data_dir / "secret.key").stat().st_mode & 0o077 == 0


def test_a_bad_configuration_reports_all_its_errors_at_once(tmp_path):
    (tmp_path / "file").touch()
    bad = {
        "PURSEFOLD_DATA_DIR": str(tmp_path / "file" / "data"),
        "PURSEFOLD_DATABASE_URL": "mysql://me:hunter2@db/x",
        "PURSEFOLD_BASE_URL": "budget.example.com",
        "PURSEFOLD_SECRET_KEY": "hunter2",
        "PURSEFOLD_RATE_LIMIT": "sometimes",
        "PURSEFOLD_TRUSTED_PROXIES": "10.0.0.1,proxy",
        "PURSEFOLD_SIGN_UP": "maybe",
        "PURSEFOLD_PROVIDERS__HOME__ISSUER": "http://id.example.com",
        "PURSEFOLD_PROVIDERS__GOOGLE__SECRET": "hunter2",
    }
    missing = ["PURSEFOLD_PROVIDERS__HOME__CLIENT_ID", "PURSEFOLD_PROVIDERS__GOOGLE__CLIENT_SECRET"]
    done = run(os.environ | bad, "check")
    assert done.returncode == 1
    assert [name for name in [*bad, *missing] if f"{name}:" not in done.stderr] == []
    assert "hunter2" not in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["user", "add", "me@example.com", "--password-stdin"], "short\n", "at least 10 characters"),
        (["token", "create", "nobody@example.com", "--scope", "read"], "", "no user"),
        (["user", "reset-password", "nobody@example.com", "--password-stdin"], PASSWORD, "no user"),
    ],
)
def test_a_refused_command_names_the_cause(tmp_path, arguments, stdin, cause):
    done = run(os.environ | {"PURSEFOLD_DATA_DIR": str(tmp_path)}, *arguments, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_check_finds_a_wrong_total_and_repairs_it_under_a_running_server(new_settings):
    settings = new_settings()
    with running_server(settings) as server:
        home = server.new_user().new_household()
        assert caller_for_password(server.site, home.user.email, PASSWORD, "127.0.0.1") == home.user.caller
        home.add("-5.00", "Food")
        with server.site.database.write() as connection:
            connection.execute(update(CategoryTotal).values(spent=-999))
        assert home.envelopes() == {"Food": "-9.99"}
        found = run(environment(settings), "check")
        assert (found.returncode, "is -999, not -500" in found.stdout) == (1, True)
        assert run(environment(settings), "check", "--repair").returncode == 0
        assert home.envelopes() == {"Food": "-5.00"}


def test_a_lost_password_is_reset_under_a_running_server(new_settings):
    settings = new_settings()
    with running_server(settings) as server:
        admin, user = server.new_user(), server.new_user()
        env = environment(settings) | {"PURSEFOLD_BASE_URL": server.url}
        assert run(env, "user", "list").stdout.splitlines() == [f"{admin.email} (administrator)", user.email]
        with plain_browser(server, user) as browser:
            run(env, "user", "reset-password", user.email, "--password-stdin", stdin="a brand new one\n")
            assert browser.get("/budgets").status_code == 303
            assert user.email in browser.get(run(env, "user", "reset-link", user.email).stdout.strip()).text
        assert [try_password(server, user.email, one).status_code for one in (PASSWORD, "a brand new one")] == [
            401,
            303,
        ]


@pytest.mark.parametrize(("proxies", "address"), [("", "203.0.113.7"), ("192.0.2.0/24", "127.0.0.1")])
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(tmp_path, proxies, address):
    env = os.environ | {"PURSEFOLD_DATA_DIR": str(tmp_path), "PURSEFOLD_TRUSTED_PROXIES": proxies}
    with serving(env, free_port()) as (http, printed):
        fields = {"email": "me@example.com", "password": PASSWORD, "code": printed.rpartition("=")[2].strip()}
        # The first is what the sender claimed, and the second what the proxy saw.
        headers = {"Sec-Fetch-Site": "same-origin", "X-Forwarded-For": "198.51.100.1, 203.0.113.7"}
        http.post("/signup", data=fields, headers=headers)
        assert f"from {address}" in http.get("/account").text
