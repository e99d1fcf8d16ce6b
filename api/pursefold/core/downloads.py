"""A file that goes out."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote

TableFormat = Literal["csv", "xlsx"]
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


class Download(NamedTuple):
    chunks: Iterator[bytes]
    headers: dict[str, str]
    media_type: str


def disposition(name: str, inline: bool = False) -> str:
    """The header Content-Disposition, with a name in plain letters for programs that read no other."""
    plain = re.sub(r"[^A-Za-z0-9 ._-]", "", name).lstrip("-")
    return f"{'inline' if inline else 'attachment'}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
