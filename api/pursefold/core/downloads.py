"""A file that goes out."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

TableFormat = Literal["csv", "xlsx"]
MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


class Download(NamedTuple):
    chunks: Iterator[bytes]
    headers: dict[str, str]
    media_type: str
