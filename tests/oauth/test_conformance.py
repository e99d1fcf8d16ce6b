"""The scenarios of the official MCP conformance suite that need none of its own sample tools."""

import json
import subprocess

import httpx2
import pytest
from starlette.datastructures import MutableHeaders

from pursefold.settings import Settings
from pursefold_web.app import create_app
from tests.support.node import NODE, npm_package
from tests.support.oauth import App
from tests.support.postgres import free_port
from tests.support.server import running_server

pytestmark = pytest.mark.slow

SERVER_SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "sep-2164-resource-not-found",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The suite cannot send a token, so this server puts one on each request to /mcp."""

    def add_token(app):
        async def with_token(scope, receive, send):
            if scope.get("path") == "/mcp":
                MutableHeaders(scope=scope)["Authorization"] = f"Bearer {home.token}"
            await app(scope, receive, send)

        return with_token

    def create_app_with_token(settings):
        app = create_app(settings)
        app.middleware_stack = add_token(app.middleware_stack)
        return app

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tests.support.server.create_app", create_app_with_token)
        with running_server(Settings(data_dir=tmp_path_factory.mktemp("data"), rate_limit=False)) as server:
            home = server.new_user().new_household()
            yield home


def suite(results, *arguments):
    program = npm_package("@modelcontextprotocol/conformance", "0.2.0-alpha.12") / "dist" / "index.js"
    return [NODE, program, *arguments, "--output-dir", results]


def outcomes_in(results):
    """How many checks passed, and what the others that count found."""
    checks = [check for file in results.rglob("checks.json") for check in json.loads(file.read_text())]
    faults = [check.get("errorMessage", check["id"]) for check in checks if check["status"] in ("FAILURE", "WARNING")]
    return sum(check["status"] == "SUCCESS" for check in checks), faults


def run_scenario(home, results, scenario):
    subprocess.run(suite(results, "server", "--url", f"{home.server.url}/mcp", "--scenario", scenario), check=False)
    return outcomes_in(results)


@pytest.mark.parametrize("scenario", SERVER_SCENARIOS)
def test_a_server_scenario_passes(home, tmp_path, scenario):
    passed, faults = run_scenario(home, tmp_path, scenario)
    assert faults == []
    assert passed


def test_the_stateless_scenario_passes_but_for_the_checks_that_need_a_sample_tool(home, tmp_path):
    passed, faults = run_scenario(home, tmp_path, "server-stateless")
    assert (passed, len(faults)) == (21, 4)
    assert all(fault.startswith("Not testable: server does not list the diagnostic tool") for fault in faults)


def test_both_authorization_scenarios_pass(home, tmp_path):
    port, url = free_port(), home.server.url
    app = App(home.user, redirect_uris=[f"http://127.0.0.1:{port}/callback"])
    options = ["--url", url, "--client-id", app.id, "--resource", f"{url}/mcp", "--port", str(port)]
    with subprocess.Popen(suite(tmp_path, "authorization", *options), stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.strip() for line in process.stdout if line.startswith(f"{url}/oauth/authorize"))
            asked = dict(httpx2.URL(address).params)
            httpx2.get(app.decide(**asked).headers["Location"], trust_env=False)
            process.communicate(timeout=120)
        finally:
            process.kill()
    passed, faults = outcomes_in(tmp_path)
    assert faults == []
    assert passed >= len(list(tmp_path.rglob("checks.json"))) == 2
