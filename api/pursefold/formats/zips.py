"""Reading a stranger's zip, within limits."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, TooLarge

_MOST_MEMBERS = 10_000
_DIRECTORY_ENTRY = b"PK\1\2"
_ENCRYPTED_FLAG = 1
_MARKS_OF_A_WORKBOOK = {PurePosixPath("[content_types].xml"), PurePosixPath("mimetype")}


def is_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(2) == b"PK"


def open_zip(file: IO[bytes], exempt_bytes: Callable[[ZipFile], int] = lambda _: 0) -> ZipFile:
    # zipfile reads its whole directory at once, whatever count the zip declares.
    file.seek(0)
    if sum(block.count(_DIRECTORY_ENTRY) for block in iter(partial(file.read, 1024**2), b"")) > _MOST_MEMBERS:
        raise TooLarge("A zip may hold at most {most:,} files.", most=_MOST_MEMBERS)
    with _reporting_damage():
        packed = ZipFile(file)
    # zipfile stops at a member's declared size, so one that lies about it fails its checksum.
    if sum(member.file_size for member in packed.infolist()) - exempt_bytes(packed) > limits.UNPACKED_BYTES:
        raise TooLarge(
            "The zip unpacks to more than the limit of {megabytes:,} MB.",
            megabytes=limits.UNPACKED_BYTES // 1024**2,
        )
    return packed


def files_in(packed: ZipFile) -> dict[PurePosixPath, ZipInfo]:
    """By their paths in lower case, and without the hidden files that a desktop adds."""
    paths = {PurePosixPath(member.filename.replace("\\", "/").lower()): member for member in packed.infolist()}
    return {
        path: member
        for path, member in paths.items()
        if not (member.filename.endswith(("/", "\\")) or path.name.startswith(".") or "__macosx" in path.parts)
    }


def is_workbook(packed: ZipFile) -> bool:
    return not _MARKS_OF_A_WORKBOOK.isdisjoint(files_in(packed))


@contextmanager
def open_member(packed: ZipFile, member: ZipInfo) -> Iterator[IO[bytes]]:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise InvalidInput("The zip is encrypted with a password. Export it again.")
    # zipfile puts no bound on what one block of the other methods unpacks to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InvalidInput("The zip is compressed by another method than deflate. Export it again.")
    with _reporting_damage():
        if member.header_offset < 0:
            raise BadZipFile("A member starts before the file does")
        with packed.open(member) as content:
            yield content


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError) as error:
        raise InvalidInput("The zip is damaged or was cut short. Export it again.") from error
