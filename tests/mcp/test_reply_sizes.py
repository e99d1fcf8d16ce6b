"""No reply outgrows its limits, and following a cut one gives all of it. The cases come from the tool table."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp.shared.exceptions import MCPError

from pursefold.domain import limits
from pursefold.domain.text import quoted
from pursefold.mcp.pieces import pieces, size_of, text_pieces
from pursefold.mcp.resources import RESOURCES
from pursefold.mcp.toolsets import TOOLS
from tests.support.mcp import needed_by, taken_by
from tests.support.samples import Samples, furnish

READS = [one for tool in TOOLS.values() for one in tool.forms() if not one.operation.writes]
ID = re.compile(r"\b[a-z]{1,3}_[0-9a-z]{12}\b")
NEXT = re.compile(r'repeat the call with cursor "([^"]+)"')
TEXT, DATA, NOTICES = 1_500, 6_000, 500


@pytest.fixture(scope="module")
def wide(server):
    """Wide for the limits of `narrow`."""
    home = furnish(server.new_user().new_household())
    steps = []
    for number in range(24):
        name = f"{'Long name ' * 8}{number}"
        entry = {"account": name, "amount": -number - 1, "payee": f"Shop {name}", "tags": [name], "notes": "é" * 400}
        rule = {"condition_field": "notes", "condition_op": "is", "condition_value": name}
        steps += [
            ("create_account", {"name": name}),
            ("create_category", {"name": name, "group": f"Group {number % 2}"}),
            ("create_transaction", entry | ({"category": name} if number % 3 else {})),
            ("create_simple_rule", rule | {"action_field": "category", "action_value": name}),
        ]
    home.post("/batch", steps=[{"operation": name, "arguments": fields} for name, fields in steps])
    with home.agent() as full, home.agent(toolset="simple") as simple:
        yield home, {"chat": full, "full": full, "simple": simple}


@pytest.fixture
def narrow(monkeypatch):
    def lower():
        monkeypatch.setattr(limits, "REPLY_TEXT_BYTES", TEXT)
        monkeypatch.setattr(limits, "REPLY_DATA_BYTES", DATA)

    return lower


def all_parts(agent, tool, **arguments):
    parts = [agent.attempt(tool, **arguments)]
    while found := NEXT.findall(parts[-1].content[0].text):
        parts.append(agent.attempt(tool, **arguments, cursor=found[-1]))
        assert not parts[-1].is_error, parts[-1].content[0].text
    return parts


def ids_in(values):
    return set(ID.findall(json.dumps(list(values)).replace("\\n", " ")))


@pytest.mark.parametrize("tool", READS, ids=lambda tool: f"{tool.name}-{tool.operation.name}")
def test_a_read_fits_and_its_parts_hold_the_whole(wide, narrow, tool):
    home, agents = wide
    agent, needed = agents[min(tool.toolsets)], needed_by(tool)
    arguments = taken_by(tool, Samples(home).request(tool.operation, tool.request_type, lambda path: path[0] in needed))
    whole = agent.attempt(tool.name, **arguments)
    narrow()
    parts = all_parts(agent, tool.name, **arguments)
    texts, datas = [one.content[0].text for one in parts], [one.structured_content for one in parts]
    assert max(map(size_of, texts)) < TEXT + NOTICES
    assert max(map(size_of, datas)) < DATA + NOTICES
    assert ids_in(texts) >= ids_in([whole.content[0].text])
    assert ids_in(datas) >= ids_in([whole.structured_content])
    assert texts[0] == whole.content[0].text or " cut" in texts[0]


def test_a_list_is_whole_for_a_program_that_follows_next_cursor(wide, narrow):
    home, agents = wide
    narrow()
    for tool, path in (("list_accounts", "/accounts"), ("get_transactions", "/transactions")):
        pages = [agents["full"].data(tool)]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(agents["full"].data(tool, cursor=cursor))
        assert len(pages) > 1
        assert [item for page in pages for item in page["items"]] == home.items(path)


@pytest.mark.parametrize("uri", RESOURCES)
def test_a_resource_fits_and_names_its_next_part(wide, narrow, uri):
    agent, is_json = wide[1][min(RESOURCES[uri].toolsets)], RESOURCES[uri].media_type == "application/json"
    (whole,) = agent.ask("read_resource", uri).contents
    narrow()
    texts, following = [], [uri]
    while following:
        part, notice = agent.ask("read_resource", following[0]).contents
        texts.append(part.text)
        following = re.findall(r"read (\S+)$", notice.text)
    assert max(map(size_of, texts)) < TEXT + NOTICES
    if is_json:
        assert sorted(leaves(list(map(json.loads, texts)))) == sorted(leaves(json.loads(whole.text)))
    else:
        assert "\n".join(texts) == whole.text


def test_the_next_part_is_refused_once_the_reply_has_changed(home, agent, narrow):
    for number in range(6):
        home.post("/tags", name=f"tag{number}", notes="n" * 400)
    narrow()
    (cursor,) = NEXT.findall(agent.text("get_tags"))
    home.post("/tags", name="another")
    assert "Start again" in agent.error("get_tags", cursor=cursor)


def test_the_longest_notes_fit_the_real_limits_in_writes_and_reads(home, agent):
    notes = "é" * limits.NOTE_CHARACTERS
    entries = [{"account": "Checking", "amount": -number, "notes": notes} for number in range(1, 41)]
    added = agent.attempt("create_transactions", transactions=entries)
    assert "not the work" in added.content[0].text
    assert added.structured_content["change_id"] in added.content[-1].text
    listed = agent.attempt("get_transactions", limit=1000)
    assert "cut to fit" in listed.content[0].text
    assert max(len(one.model_dump_json()) for one in (added, listed)) < 100_000
    assert len(home.rows()) == 40
    parts = all_parts(agent, "get_transactions", transaction_id=home.rows()[0]["id"], brief=True)
    assert sum(one.content[0].text.count("é") for one in parts) >= len(notes)


def test_an_error_does_not_echo_a_long_input_whole(agent):
    long = "x" * 200_000
    assert len(agent.error("list_accounts", **{long: 1})) < 4_000
    for method, *arguments in (("call_tool", long, {}), ("get_prompt", long), ("read_resource", f"actual://{long}")):
        with pytest.raises(MCPError) as error:
            agent.ask(method, *arguments)
        assert len(error.value.error.model_dump_json()) < 8_000


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for one in (value.values() if isinstance(value, dict) else value) for leaf in leaves(one)]
    return [value]


@given(st.lists(st.lists(st.integers(), max_size=300), max_size=8), st.integers(0, 300))
def test_each_item_of_nested_lists_and_of_a_mapping_is_in_one_piece(lists, keys):
    value = {"groups": [{"items": one} for one in lists], "by_id": {f"id{key}": [key] * 3 for key in range(keys)}}
    divided = pieces(value, 3_000)
    assert max(map(size_of, divided)) <= 3_000
    assert sorted(leaves(divided)) == sorted(leaves(value))


@given(st.text(), st.integers(1, 200))
def test_pieces_of_a_text_fit_and_lose_nothing(text, times):
    divided = text_pieces(text * times, 300)
    assert max(map(size_of, divided)) <= 300
    assert re.sub('["\n]', "", "".join(divided)) == re.sub('["\n]', "", text * times)


@given(st.text(min_size=1), st.integers(1, 200))
def test_a_long_memo_is_inside_quotes_in_every_piece(text, times):
    divided = [piece.removeprefix("notes ") for piece in text_pieces(f"notes {quoted(text * times)}", 300)]
    memos = [json.loads(one) for piece in divided for one in re.findall(r'"(?:[^"\\]|\\.)*"|.+', piece)]
    assert "".join(memos).encode("utf-16", "surrogatepass") == (text * times).encode("utf-16")
