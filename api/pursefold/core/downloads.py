"""A file that goes out."""

from collections.abc import Iterator
from typing import NamedTuple


class Download(NamedTuple):
    chunks: Iterator[bytes]
    headers: dict[str, str]
    media_type: str
