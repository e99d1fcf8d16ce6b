"""A file's bytes and its text, which stay where they are and are read a block at a time."""

import hashlib
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import IO, Self
from zipfile import ZipFile, ZipInfo

from pursefold.domain.errors import TooLarge
from pursefold.formats.zips import open_member

BLOCK_BYTES = 256 * 1024
LONGEST_PIECE = 4_000_000

_LAST_LINE_END = re.compile(r"\A(?P<cut>.*\n)", re.DOTALL)
_PADDING = "\0\x1a"


@dataclass(frozen=True)
class Content:
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @classmethod
    def of(cls, source: bytes | IO[bytes]) -> Self:
        """A file must be seekable, and stay open for as long as this is read."""
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        return cls(file.seek(0, os.SEEK_END), lambda: nullcontext(file))

    @classmethod
    def in_zip(cls, packed: ZipFile, member: ZipInfo) -> Self:
        """It is read through once, so that a damaged zip is not taken for a file of an unknown kind."""
        content = cls(member.file_size, lambda: open_member(packed, member))
        for _ in content.blocks():
            pass
        return content

    def blocks(self) -> Iterator[bytes]:
        with self.open() as file:
            at = file.seek(0)
            while block := file.read(BLOCK_BYTES):
                yield block
                at = file.seek(at + len(block))  # Another reader may have moved it.

    def start(self, size: int = 1024) -> bytes:
        with self.open() as file:
            file.seek(0)
            return file.read(size)

    def whole(self) -> bytes:
        return self.start(self.size)

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for block in self.blocks():
            digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True)
class Text:
    """Each line ends in a line feed alone. A byte order mark and the padding after the end are left out."""

    _read: Callable[[], Iterator[str]]

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(lambda: iter([text]))

    def blocks(self) -> Iterator[str]:
        line_ends, padding, mark = io.IncrementalNewlineDecoder(None, translate=True), "", "\N{BYTE ORDER MARK}"
        for raw in filter(None, self._read()):
            block, mark = line_ends.decode(raw.removeprefix(mark)), ""
            if kept := block.rstrip(_PADDING):
                yield padding + kept
                padding = ""
            padding = (padding + block[len(kept) :])[:BLOCK_BYTES]
        yield line_ends.decode("", final=True)

    def start(self, characters: int) -> str:
        """From the first that is no space."""
        found = ""
        for block in self.blocks():
            if len(found := (found + block).lstrip()) >= characters:
                break
        return found[:characters]

    def pieces(self, cuts: re.Pattern[str]) -> Iterator[str]:
        """Each but the last ends with a match of the group `cut`. None ends inside another match of the pattern."""
        rest = ""
        for block in filter(None, self.blocks()):
            if end := max((found.end() for found in cuts.finditer(rest) if found["cut"]), default=0):
                yield rest[:end]
            if len(rest) - end > LONGEST_PIECE:
                raise TooLarge("A line or an entry of a file may have at most {most:,} characters.", most=LONGEST_PIECE)
            rest = rest[end:] + block
        yield rest

    def lines(self) -> Iterator[str]:
        for piece in self.pieces(_LAST_LINE_END):
            yield from io.StringIO(piece)

    def count(self, character: str) -> int:
        return sum(block.count(character) for block in self.blocks())

    def __contains__(self, character: str) -> bool:
        return any(character in block for block in self.blocks())
