"""`serve --demo`, in a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import httpx2
import pytest

from pursefold import outbound
from pursefold_web import demo_app
from tests.support.postgres import free_port

COMMAND = Path(sys.executable).with_name("pursefold")


def test_the_demo_lets_anyone_in_and_leaves_nothing_behind(tmp_path):
    port = free_port()
    real = {"PURSEFOLD_DATA_DIR": str(tmp_path / "real"), "PURSEFOLD_DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    command, env = [COMMAND, "serve", "--demo", "--port", str(port)], os.environ | real | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60, follow_redirects=True) as http,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx2.ConnectError):
                    http.get("/healthz")
                    break
                time.sleep(0.2)
            assert "Sample household" in http.get("/").text
            assert "/sample-files.zip" in http.get("/").text
            assert len(ZipFile(BytesIO(http.get("/sample-files.zip").content)).namelist()) == 3
            assert list(tmp_path.glob("pursefold-demo-*/pursefold.db"))
        finally:
            process.terminate()
    assert list(tmp_path.iterdir()) == []


def test_the_demo_looks_up_no_host(monkeypatch, tmp_path):
    monkeypatch.setenv("PURSEFOLD_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(outbound, "internet", outbound.Fetcher(pytest.fail, transport=None))
    demo_app.create_demo_app().state.site.close()
    with pytest.raises(outbound.FetchFailed, match="demo"):
        outbound.internet.fetch("https://bank.example/", max_bytes=1, seconds=5)
