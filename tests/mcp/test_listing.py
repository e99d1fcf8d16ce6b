"""What clients and the MCP registry are told of the server and its tools."""

import base64
import io
import json
import random
import re
from pathlib import Path

import pytest
from PIL import Image

from pursefold import __version__
from pursefold.core.operation import Kind
from pursefold.mcp.http import PATH
from pursefold.mcp.toolsets import TOOLS, annotations_of
from tests.activity.test_every_write import first_that_works, write
from tests.support.routes import BUDGET_ROUTES
from tests.support.samples import furnish, ledger_rows

ADDITIVE = {
    one.operation.name
    for tool in TOOLS.values()
    if annotations_of(tool).destructive_hint is False
    for one in tool.forms()
}


@pytest.fixture(scope="module")
def furnished(server):
    return furnish(server.new_user().new_household())


def test_each_tool_has_a_title_of_its_own_and_its_operations_annotations(home, agent):
    with home.agent(toolset="simple") as simple:
        listed = agent.tools() | simple.tools()
    assert len({tool.title for tool in listed.values()}) == len(listed)
    for name, tool in listed.items():
        operation, hints = TOOLS[name].operation, tool.annotations
        assert tool.title == hints.title
        assert hints.read_only_hint is (not operation.writes and name != "repair_sync")
        assert hints.open_world_hint is (operation.kind is Kind.CALLS_OUT)
        if name.startswith(("update_", "set_", "delete_", "remove_", "merge_", "undo_")):
            assert hints.destructive_hint is True, name


@pytest.mark.parametrize(
    "route",
    [route for route in BUDGET_ROUTES if route.operation.name in ADDITIVE and route.operation.kind is Kind.WRITE],
    ids=lambda route: route.operation.name,
)
def test_a_tool_that_is_not_marked_destructive_only_adds(furnished, route):
    for seed in range(3):
        before = ledger_rows(furnished)
        change = write(furnished, route, first_that_works(furnished, route, random.Random(seed)))
        after = ledger_rows(furnished)
        furnished.post(f"/changes/{change}/undo")
        for table in before.keys() - {"totals"}:
            assert {id_: after[table].get(id_) for id_ in before[table]} == before[table], table


def test_the_server_brings_its_icons(agent):
    png, svg = agent.client.server_info.icons
    picture = Image.open(io.BytesIO(base64.b64decode(png.src.removeprefix("data:image/png;base64,"))))
    assert png.sizes == [f"{picture.width}x{picture.height}"]
    assert base64.b64decode(svg.src.removeprefix("data:image/svg+xml;base64,")).startswith(b"<svg")


def test_the_registry_entry_describes_this_version_within_the_registrys_rules():
    entry = json.loads((Path(__file__).parents[2] / "server.json").read_text())
    (remote,) = entry["remotes"]
    assert entry["version"] == __version__
    assert re.fullmatch(r"[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+", entry["name"])
    assert 0 < len(entry["description"]) <= 100
    assert remote["url"].format_map(dict.fromkeys(remote["variables"], "money.test")) == f"https://money.test{PATH}"
