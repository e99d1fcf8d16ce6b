"""Dividing text and JSON into pieces that each fit a number of bytes, and that together hold all of it."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_FIELDS = 64  # An object with more is a mapping, such as names by id.
_LEAST_ROOM = 200
_QUOTED_OR_LETTER = re.compile(r'"(?:[^"\\]|\\.)*"|.')
_ESCAPE_OR_LETTER = re.compile(r"\\u[0-9a-f]{4}|\\.|.")


def size_of(value: Any) -> int:
    return len(json.dumps(value, separators=(",", ":")))


def text_pieces(text: str, room: int) -> list[str]:
    """A line is broken only if it does not fit alone."""
    if size_of(text) <= room:
        return [text]
    lines = (piece for line in text.split("\n") for piece in _line_pieces(line, room))
    return ["\n".join(run) for run in _runs(lines, room)]


def pieces(value: Any, room: int) -> list[Any]:
    """Each has the shape of the whole. An item of a list is in one piece, and short fields are in all."""
    room = max(room, _LEAST_ROOM)
    if size_of(value) <= room:
        return [value]
    if isinstance(value, str):
        return _joined_runs(value, room)
    if isinstance(value, list):
        return _runs((piece for item in value for piece in pieces(item, room - 2)), room)
    if len(value) > _MOST_FIELDS:
        entries = [(key, piece) for key, item in value.items() for piece in pieces(item, room - size_of(key) - 4)]
        return [dict(run) for run in _runs(entries, room, lambda last, entry: last[0] == entry[0])]
    return _pieces_of_fields(value, room)


def emptied(value: Any) -> Any:
    """What a later piece repeats of a value that an earlier one held."""
    if isinstance(value, dict):
        return {} if len(value) > _MOST_FIELDS else {name: emptied(field) for name, field in value.items()}
    if isinstance(value, list):
        return []
    return "" if isinstance(value, str) and len(value) > _LEAST_ROOM else value


def _pieces_of_fields(fields: dict[str, Any], room: int) -> list[dict[str, Any]]:
    """The smaller fields take what they need, and the others share the rest."""
    room -= size_of(dict.fromkeys(fields, 0))
    sizes, divided = {name: size_of(field) for name, field in fields.items()}, {}
    for position, name in enumerate(sorted(fields, key=sizes.__getitem__)):
        share = room // (len(fields) - position)
        divided[name] = pieces(fields[name], share)
        room -= min(sizes[name], share)
    rest = {name: emptied(field) for name, field in fields.items()}
    return [
        {name: divided[name][number] if number < len(divided[name]) else rest[name] for name in fields}
        for number in range(max(map(len, divided.values())))
    ]


def _line_pieces(line: str, room: int) -> list[str]:
    """Users' text stays inside quotes in every piece."""
    if size_of(line) <= room:
        return [line]
    words = []
    for word in _QUOTED_OR_LETTER.findall(line):
        if size_of(word) <= room:
            words.append(word)
        else:
            words += (f'"{run}"' for run in _joined_runs(_ESCAPE_OR_LETTER.findall(word[1:-1]), room - 4))
    return _joined_runs(words, room)


def _joined_runs(texts: Iterable[str], room: int) -> list[str]:
    runs, left = [""], room - 2
    for text in texts:
        size = size_of(text) - 2
        if size > left:
            runs.append("")
            left = room - 2
        runs[-1] += text
        left -= size
    return runs


def _runs(items: Iterable[T], room: int, parts: Callable[[T, T], bool] = lambda *_: False) -> list[list[T]]:
    """`parts` says of two neighbours whether they must be in different runs."""
    runs: list[list[T]] = []
    left = 0
    for item in items:
        size = size_of(item) + 1
        if not runs or size > left or parts(runs[-1][-1], item):
            runs.append([])
            left = room - 1
        runs[-1].append(item)
        left -= size
    return runs
