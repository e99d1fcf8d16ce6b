"""MCP Apps: pages that a host shows for a tool's result. They hold no budget's data, and make no connection."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import mcp_types as types
from mcp.server.apps import APP_MIME_TYPE

from pursefold import __version__
from pursefold.core.tools import CHAT
from pursefold.domain.access import Toolset


class App(NamedTuple):
    tool: str
    title: str
    scripts: tuple[str, ...]  # among the static files
    toolsets: frozenset[Toolset] = CHAT


APPS = {
    "ui://pursefold/report": App(
        "run_report", "Report", ("vendor/chart.js/chart.umd.min.js", "mcp-apps/host.js", "mcp-apps/report.js")
    ),
    "ui://pursefold/month": App("get_budget_month", "Envelopes", ("mcp-apps/host.js", "mcp-apps/month.js")),
}

_META = {"ui": {"prefersBorder": True}}  # With no `csp`, the host allows it no connection.


def meta_of_tool(name: str) -> dict[str, Any] | None:
    """Every client gets it: over stateless HTTP, an older one does not repeat what it supports."""
    return next(({"ui": {"resourceUri": uri}} for uri, app in APPS.items() if app.tool == name), None)


def listed_apps(toolset: Toolset) -> list[types.Resource]:
    return [
        types.Resource(uri=uri, name=app.title, mime_type=APP_MIME_TYPE, _meta=_META)
        for uri, app in APPS.items()
        if toolset in app.toolsets
    ]


def read_app(static: Path, uri: str) -> types.ReadResourceResult:
    page = types.TextResourceContents(uri=uri, mime_type=APP_MIME_TYPE, text=_page(static, APPS[uri]), _meta=_META)
    return types.ReadResourceResult(contents=[page])


@cache
def _page(static: Path, app: App) -> str:
    def read(name: str) -> str:
        return (static / name).read_text(encoding="utf-8")

    scripts = "\n".join(f"<script>\n{read(name)}\n</script>" for name in app.scripts)
    page = Template(read("mcp-apps/app.html"))
    return page.substitute(version=__version__, title=app.title, style=read("mcp-apps/app.css"), scripts=scripts)
