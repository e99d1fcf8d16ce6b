"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest


@dataclass
class Postgres:
    port: int
    start: Callable[[], None]
    crash: Callable[[], None]

    def url(self, database):
        return f"postgresql://pursefold@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_pgbouncer(url):
    """In transaction mode, with fewer connections than its clients have. Gives the address to use in place of `url`."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        pytest.skip("needs PgBouncer")
    behind, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={behind.port} user=pursefold\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 6\nserver_round_robin = 1\n"
        )
        with subprocess.Popen([program, "--quiet", settings], user=_owner()) as process:
            try:
                while process.poll() is None and not _listens(port):
                    time.sleep(0.05)
                yield url.replace(f":{behind.port}/", f":{port}/")
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _owner():
    """PostgreSQL and PgBouncer refuse to run as root."""
    return "nobody" if os.geteuid() == 0 else None


@contextmanager
def running_postgres(fsync="off"):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("needs PostgreSQL's initdb and pg_ctl")
    programs = Path(initdb).resolve().parent
    owner = _owner()
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--username=pursefold", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c fsync={fsync}"
        start = partial(run, "pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", options)
        instance = Postgres(port, start, partial(run, "pg_ctl", "stop", "--mode=immediate"))
        instance.start()
        try:
            yield instance
        finally:
            instance.crash()
