"""Unpacking an export's zip, within limits."""

import datetime as dt
import json
import shutil
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, TooLarge

EXPORT_AGAIN = "In Actual, choose Settings, then Export data, and import the zip that it saves."

_DATABASE, _METADATA = "db.sqlite", "metadata.json"
# A zip that was made by hand from an open budget has the latest changes in this file.
_WRITE_AHEAD_LOG = "db.sqlite-wal"
_SQLITE_HEADER = b"SQLite format 3\0"
_ENCRYPTED_FLAG = 1


class Unpacked(NamedTuple):
    database: Path
    metadata: dict[str, Any]
    written: tuple[int, int]  # the database's year and month, by the zip


def unpack(file: BinaryIO, folder: Path) -> Unpacked:
    _require_zip(file)
    try:
        with ZipFile(file) as archive:
            members = _members_of(archive)
            metadata = _metadata_in(archive, members[_METADATA])
            _require_sqlite(archive, members[_DATABASE])
            # zipfile stops at a member's declared size, so one that lies about it fails its checksum.
            for name in members.keys() - {_METADATA}:
                with archive.open(members[name]) as packed, (folder / name).open("wb") as target:
                    shutil.copyfileobj(packed, target)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError) as error:
        raise InvalidInput(f"The zip is damaged or was cut short. {EXPORT_AGAIN}") from error
    return Unpacked(folder / _DATABASE, metadata, members[_DATABASE].date_time[:2])


def month_exported(unpacked: Unpacked, today: dt.date) -> dt.date:
    """A day of the month in which the export was made. Some zip tools write no real date."""
    year, month = unpacked.written
    is_real = year > 1980 and 1 <= month <= 12
    return min(dt.date(year, month, 1), today) if is_real else today


def _require_zip(file: BinaryIO) -> None:
    size = file.seek(0, 2)
    if size == 0:
        raise InvalidInput(f"The file is empty. {EXPORT_AGAIN}")
    if size > limits.UPLOAD_BYTES:
        raise TooLarge(f"An export may be at most {limits.UPLOAD_BYTES // 1024**2} MB.")
    file.seek(0)
    if file.read(2) != b"PK":
        raise InvalidInput(f"The file is not a zip, so it is no Actual Budget export. {EXPORT_AGAIN}")


def _members_of(archive: ZipFile) -> dict[str, ZipInfo]:
    """The export's files by name: those at the top of the zip, or else in its one folder that has them."""
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise TooLarge(f"The zip unpacks to more than the limit of {limits.UNPACKED_BYTES // 1024**2:,} MB.")
    folders: dict[tuple[str, ...], dict[str, ZipInfo]] = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/").lower())
        if path.name in (_DATABASE, _METADATA, _WRITE_AHEAD_LOG) and "__macosx" not in path.parts:
            folders.setdefault(path.parent.parts, {})[path.name] = member
    exports = {folder: found for folder, found in folders.items() if {_DATABASE, _METADATA} <= found.keys()}
    if not exports:
        raise InvalidInput(
            f"The zip is no Actual Budget export: it does not hold both {_DATABASE} and {_METADATA}. {EXPORT_AGAIN}"
        )
    if len(exports) > 1 and () not in exports:
        raise InvalidInput(f"The zip holds {len(exports)} budgets. Import one at a time. {EXPORT_AGAIN}")
    members = exports[min(exports)]
    for member in members.values():
        _require_readable(member)
    return members


def _require_readable(member: ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise InvalidInput(f"The zip is encrypted with a password. {EXPORT_AGAIN}")
    # zipfile puts no bound on what one block of the other methods unpacks to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InvalidInput(f"The zip is compressed by another method than deflate. {EXPORT_AGAIN}")
    if member.header_offset < 0:
        raise BadZipFile("A member starts before the file does")


def _metadata_in(archive: ZipFile, member: ZipInfo) -> dict[str, Any]:
    with archive.open(member) as packed:
        content = packed.read(limits.JSON_BYTES)
    try:
        metadata = json.loads(content)
    except (ValueError, RecursionError):
        metadata = None
    if not isinstance(metadata, dict):
        raise InvalidInput(f"The export's {_METADATA} is not a JSON object. {EXPORT_AGAIN}")
    return metadata


def _require_sqlite(archive: ZipFile, member: ZipInfo) -> None:
    with archive.open(member) as packed:
        if packed.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
            raise InvalidInput(f"The export's {_DATABASE} is not a SQLite database. {EXPORT_AGAIN}")
