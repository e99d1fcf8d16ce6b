"""What can go wrong between a browser and the app, and a real nginx to stand between them."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest


class Network:
    """Stands before the app. `fault` befalls every post: "502", "lost reply", "stall", or None.

    Each of `next_faults` befalls one post first. `is_down` and `is_stalled` befall every request.
    """

    def __init__(self):
        self.fault, self.posts, self.is_down = None, 0, False
        self.next_faults, self.is_stalled = [], False

    def around(self, app):
        async def through_network(scope, receive, send):
            is_post = scope.get("method") == "POST" and not scope["path"].startswith("/api/")
            is_post = is_post and not scope["path"].endswith("/preview")
            fault = "502" if self.is_down else "stall" if self.is_stalled else None
            if is_post and not fault:
                fault = self.next_faults.pop(0) if self.next_faults else self.fault
            self.posts += is_post
            if fault is None:
                await app(scope, receive, send)
            elif fault == "stall":
                while (await receive())["type"] != "http.disconnect":
                    pass
            elif fault == "502":
                await send({"type": "http.response.start", "status": 502, "headers": [(b"content-type", b"text/html")]})
                await send({"type": "http.response.body", "body": b"<h1>502 Bad Gateway</h1>"})
            else:
                await app(scope, receive, _discard)
                # With no byte of a reply, a browser would send the request again by itself.
                await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"100")]})

        return through_network


async def _discard(_):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_nginx(folder, port, upstream):
    """With the manual's settings, on loopback."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        pytest.skip("needs nginx")
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            {temporary}
            server {{
                listen 127.0.0.1:{port};
                client_max_body_size 2200m;
                access_log off;
                location / {{
                    proxy_pass {upstream};
                    proxy_http_version 1.1;
                    proxy_set_header Host $host;
                    proxy_set_header X-Forwarded-For $remote_addr;
                    proxy_set_header X-Forwarded-Proto $scheme;
                    proxy_buffering off;
                }}
            }}
        }}""")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, (folder / "error.log").read_text()
                time.sleep(0.02)
            yield
        finally:
            process.terminate()


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
