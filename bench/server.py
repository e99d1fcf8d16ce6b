"""A server of a benchmark's own, and a light client of it."""

import ctypes
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

COMMAND = Path(sys.executable).with_name("pursefold")
API = "/api/v1"


class Client:
    """Calls go over one kept connection, by the standard library, so that the client's own cost stays small."""

    def __init__(self, port: int, headers: dict[str, str]) -> None:
        self.port, self.headers = port, headers
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=3_600)
        self._last_reply = 0.0

    def send(
        self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> tuple[http.client.HTTPResponse, bytes]:
        if time.monotonic() - self._last_reply > 3:  # The server soon drops an idle connection.
            self._connection.close()
        self._connection.request(method, path, body, headers or {})
        reply = self._connection.getresponse()
        content, self._last_reply = reply.read(), time.monotonic()
        if reply.status >= 400:
            raise RuntimeError(f"{method} {path} answered {reply.status}: {content[:300]!r}")
        return reply, content

    def get(self, path: str, **query: Any) -> Any:
        address = f"{API}{path}?{urlencode(query)}" if query else API + path
        return json.loads(self.send("GET", address, headers=self.headers)[1])

    def write(self, method: str, path: str, **fields: Any) -> Any:
        headers = self.headers | {"Content-Type": "application/json"}
        return json.loads(self.send(method, API + path, json.dumps(fields).encode(), headers)[1])

    def upload(self, path: str, name: str, content: bytes, fields: dict[str, str] | None = None) -> Any:
        boundary = uuid4().hex
        part = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{part}"{field}"\r\n\r\n{text}\r\n' for field, text in (fields or {}).items())
        head += f'{part}"file"; filename="{name}"\r\n\r\n'
        body = b"".join([head.encode(), content, f"\r\n--{boundary}--\r\n".encode()])
        headers = self.headers | {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return json.loads(self.send("POST", API + path, body, headers)[1])

    def import_budget(self, export: bytes) -> str:
        """Returns the new budget's path."""
        return f"/budgets/{self.upload('/budgets/import', 'export.zip', export)['id']}"


class Server(Client):
    """A process with one user, and a client of it. Each further thread needs a `Client` of its own."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._email, self._password = f"{uuid4().hex}@example.com", uuid4().hex
        self.command("user", "add", self._email, "--password-stdin", stdin=self._password)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        super().__init__(port, self.bearer())
        self.start()

    @property
    def database_url(self) -> str:
        own_file = Path(self._environment["PURSEFOLD_DATA_DIR"], "pursefold.db")
        return self._environment.get("PURSEFOLD_DATABASE_URL", f"sqlite:///{own_file}")

    def start(self) -> None:
        command = [COMMAND, "serve", "--port", str(self.port)]
        log = Path(self._environment["PURSEFOLD_DATA_DIR"], "server.log")
        with log.open("w") as output:
            self.process = subprocess.Popen(command, env=self._environment, stdout=output, stderr=output)
        while not self.answers():
            if self.process.poll() is not None:
                sys.exit(f"The server did not start.\n{log.read_text()}")

    def answers(self) -> bool:
        with suppress(ConnectionError):
            return bool(self.send("GET", "/healthz"))
        self._connection.close()
        time.sleep(0.1)
        return False

    def close(self) -> None:
        self._connection.close()
        self.process.terminate()
        self.process.wait()

    def restart(self) -> None:
        self.close()
        self.start()

    def bearer(self, *options: str) -> dict[str, str]:
        """The header of a new token, which may write unless the options say otherwise."""
        token = self.command("token", "create", self._email, "--scope", "write", *options)
        return {"Authorization": f"Bearer {token}"}

    def sign_in(self) -> dict[str, str]:
        """The header of a browser's session."""
        form = urlencode({"email": self._email, "password": self._password}).encode()
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Sec-Fetch-Site": "same-origin"}
        reply, _ = self.send("POST", "/login", form, headers)
        return {"Cookie": "; ".join(cookie.partition(";")[0] for cookie in reply.headers.get_all("Set-Cookie", []))}

    def memory_mb(self, peak: bool = False) -> float:
        """Resident, as Linux tells it."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"Vm{'HWM' if peak else 'RSS'}:\s+(\d+) kB", status)[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        """Of all the process's threads so far, by the clock that Linux keeps for each process."""
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def command(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.check_output([COMMAND, *arguments], env=self._environment, input=stdin, text=True).strip()


@contextmanager
def serving(database_url: str | None = None, kind: type[Server] = Server, **settings: str) -> Iterator[Server]:
    """On SQLite in a temporary folder, or on a scratch PostgreSQL database, which keeps the budgets."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PURSEFOLD_")}
    environment |= {f"PURSEFOLD_{name.upper()}": value for name, value in settings.items()}
    if database_url:
        environment["PURSEFOLD_DATABASE_URL"] = database_url
    with (
        TemporaryDirectory() as folder,
        closing(
            kind(environment | {"PURSEFOLD_DATA_DIR": folder, "PURSEFOLD_RATE_LIMIT": "0", "PURSEFOLD_RATES_URL": ""})
        ) as server,
    ):
        yield server
