"""`pursefold mcp`, in a process of its own, and the desktop extension that starts it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from pursefold.users.tokens import list_grants, revoke_grant
from tests.support.mcp import Agent

pytestmark = pytest.mark.slow

COMMAND = Path(sys.executable).with_name("pursefold")
EXTENSION = Path(__file__).parents[2] / "extension"


def environment(home, token):
    settings = home.server.site.settings
    chosen = {"DATA_DIR": str(settings.data_dir), "DATABASE_URL": settings.database_url or "", "TOKEN": token}
    return os.environ | {f"PURSEFOLD_{name}": value for name, value in chosen.items()}


def test_stdio_works_beside_a_server_until_its_token_is_revoked(home):
    process = StdioServerParameters(
        command=str(COMMAND), args=["mcp"], env=environment(home, home.user.token(name="Desktop", toolset="chat"))
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(process)) as client:
        agent = Agent(portal, client)
        assert "create_account" not in agent.tools()
        agent.text("create_transaction", account="Checking", amount=-4.5, date="2026-03-01", payee="Café")
        home.add("-1.00")
        assert agent.data("get_transactions") == home.get("/transactions")
        (grant,) = [one for one in list_grants(home.user.caller) if one.name == "Desktop"]
        revoke_grant(home.user.caller, grant.id)
        with pytest.raises(MCPError, match="revoked"):
            agent.attempt("create_transaction", account="Checking", amount=-9)
    assert home.balances()["Checking"] == "-5.50"


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_verify_says_what_the_token_reaches_or_what_is_wrong(home):
    def verify(token, *command):
        line = [*command, "--verify"]
        return subprocess.run(line, env=environment(home, token), capture_output=True, text=True, check=False)

    assert '"Home": 2 accounts, 2 category groups' in verify(home.token, sys.executable, EXTENSION / "server.py").stdout
    for token, advice in (("", "Set PURSEFOLD_TOKEN"), ("pf_wrong", "PURSEFOLD_DATA_DIR")):
        done = verify(token, COMMAND, "mcp")
        assert (done.returncode, done.stdout, advice in done.stderr) == (1, "", True)


@pytest.mark.skipif(shutil.which("npx") is None, reason="the packer needs Node.js")
def test_the_extension_passes_the_packer_and_installs_its_own_wheel(tmp_path):
    subprocess.run([sys.executable, EXTENSION / "build.py", tmp_path], check=True)
    with zipfile.ZipFile(tmp_path / "pursefold.mcpb") as bundle:
        manifest = json.loads(bundle.read("manifest.json"))
        uv = tomllib.loads(bundle.read("pyproject.toml").decode())["tool"]["uv"]
        wheel = uv["sources"]["pursefold"]["path"]
        assert set(bundle.namelist()) == {"manifest.json", "pyproject.toml", manifest["server"]["entry_point"], wheel}
    assert manifest["version"] in wheel
    assert any(pin.startswith("mcp==") for pin in uv["constraint-dependencies"])
