"""Every reply fits a model's context. One that had to be cut says so, and how to get the rest."""

import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mcp_types as types

from pursefold.core.models import Request
from pursefold.domain import limits
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.text import quoted
from pursefold.mcp.pieces import emptied, pieces, size_of, text_pieces

# The part's number, a checksum of the whole reply, and any cursor of the operation's own.
_PART_CURSOR = re.compile(r"part-([1-9][0-9]{0,8})-([0-9a-f]{8})(?:-(.+))?")
_REMARK_BYTES = 3_000
_OF_A_WRITE = "Only the reply was cut, not the work. Read what changed, or preview less at a time."


@dataclass(frozen=True)
class Part:
    """Which part of a read's reply is asked for. Each is taken from the whole reply, which is made anew."""

    number: int = 1
    checksum: str | None = None
    own_cursor: Any = None

    @classmethod
    def at(cls, cursor: Any) -> "Part":
        found = _PART_CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None
        return cls(int(found[1]), found[2], found[3]) if found else cls(own_cursor=cursor)

    def next_cursor(self, whole: Any, count: int) -> str | None:
        checksum = f"{zlib.crc32(json.dumps(whole).encode()):08x}"
        if self.checksum not in (None, checksum) or self.number > count:
            raise Conflict("This cursor is of another reply, or the budget has changed since. Start again without it.")
        steps = ["part", str(self.number + 1), checksum, self.own_cursor]
        return "-".join(filter(None, steps)) if self.number < count else None


def is_brief(argument: Any) -> bool:
    if not isinstance(argument, bool | None):
        raise InvalidInput("brief: must be true or false.")
    return bool(argument)


def clipped(text: str) -> str:
    """For an error or a remark, whose rest is of no use."""
    first = text_pieces(text, _REMARK_BYTES)[0]
    return text if first == text else f"{first}\n(The rest is cut.)"


def on_a_page_that_fits(reply_to: Callable[[Request], types.CallToolResult], request: Request) -> types.CallToolResult:
    """Where a read has pages of its own, a shorter page keeps its text, its data and its cursor in step."""
    reply, limit = reply_to(request), getattr(request, "limit", None)
    if limit is None or "cursor" not in type(request).model_fields or _fullness(reply) <= 1:
        return reply
    while (fullness := _fullness(reply)) > 1 and limit > 1:
        limit = max(int(limit * min(0.9 / fullness, 0.6)), 1)
        reply = reply_to(request.model_copy(update={"limit": limit}))
    return _with(reply, f"{_text_of(reply)}\nThis page was cut to fit one reply.", reply.structured_content)


def fitted(reply: types.CallToolResult, part: Part | None = None) -> types.CallToolResult:
    """Without a part it is a write's reply, which cannot be asked for again."""
    text, data = _text_of(reply), reply.structured_content
    if _fullness(reply) <= 1 and not (part and part.checksum):
        return _with(reply, text, data)
    texts, datas = text_pieces(text, limits.REPLY_TEXT_BYTES), pieces(data, limits.REPLY_DATA_BYTES)
    number, count = part.number if part else 1, max(len(texts), len(datas))
    cursor = part.next_cursor([text, data], count) if part else None
    notice = _notice(number, count, len(texts), cursor) if part else f"This reply is cut. {_OF_A_WRITE}"
    if data is not None:
        data = (datas[number - 1] if number <= len(datas) else emptied(data)) | {"reply_cut": notice}
        data |= {"next_cursor": cursor} if cursor else {}
    return _with(reply, "\n".join([*texts[number - 1 : number], notice]), data)


def _notice(number: int, count: int, of_text: int, cursor: str | None) -> str:
    notice = f"This reply is cut: part {number} of {count}."
    if cursor is None:
        return notice
    if number >= of_text:
        notice += " The text is complete, and only the structured result goes on."
    return f"{notice} For the next, repeat the call with cursor {quoted(cursor)}"


def _fullness(reply: types.CallToolResult) -> float:
    text, data = size_of(_text_of(reply)), size_of(reply.structured_content)
    return max(text / limits.REPLY_TEXT_BYTES, data / limits.REPLY_DATA_BYTES)


def _text_of(reply: types.CallToolResult) -> str:
    return next(block.text for block in reply.content if isinstance(block, types.TextContent))


def _with(reply: types.CallToolResult, text: str, data: dict[str, Any] | None) -> types.CallToolResult:
    remarks = [
        types.TextContent(type="text", text=clipped(block.text)) if isinstance(block, types.TextContent) else block
        for block in reply.content[1:]
    ]
    content = [types.TextContent(type="text", text=text), *remarks]
    return types.CallToolResult(content=content, structured_content=data, is_error=reply.is_error)


def naming(reply: types.CallToolResult, budget_id: str, name: str) -> types.CallToolResult:
    data = reply.structured_content and reply.structured_content | {"budget_id": budget_id, "budget_name": name}
    return _with(reply, f"In the budget {quoted(name)}:\n{_text_of(reply)}", data)
