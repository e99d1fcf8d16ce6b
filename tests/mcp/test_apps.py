"""How MCP Apps are offered. tests/web/test_mcp_apps.py shows them in a browser."""

import pytest
from mcp.client.extension import advertise
from mcp.shared.exceptions import MCPError

from tests.support.mcp import connected_agent

APP_TYPE = "text/html;profile=mcp-app"
URIS = {"get_budget_month": "ui://pursefold/month", "run_report": "ui://pursefold/report"}


def test_a_host_with_apps_gets_the_same_results_and_pages_that_serve_any_budget(home, agent):
    home.add("-4.00", "Food", "2026-03-02")
    home.user.new_budget("Work")
    shows_apps = advertise("io.modelcontextprotocol/ui", {"mimeTypes": [APP_TYPE]})
    with connected_agent(home.server, home.token, extensions=[shows_apps]) as host:
        assert {name: tool.meta["ui"]["resourceUri"] for name, tool in host.tools().items() if tool.meta} == URIS
        assert {one.uri for one in host.ask("list_resources").resources} == set(URIS.values())
        for tool, uri in URIS.items():
            (page,) = host.ask("read_resource", uri).contents
            assert (page.mime_type, page.text[:15], "csp" in page.meta["ui"]) == (APP_TYPE, "<!doctype html>", False)
            assert host.text(tool, budget_id=home.id) == agent.text(tool)
        assert host.data("get_budget_month", budget_id=home.id, month="2026-03") == home.month("2026-03")


def test_a_toolset_without_the_tools_has_no_apps(home):
    with home.agent(toolset="simple") as simple, pytest.raises(MCPError, match="no resource"):
        simple.ask("read_resource", URIS["run_report"])
