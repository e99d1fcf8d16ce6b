"""The content of attachments. Equal files are kept once."""

from hashlib import sha256

from sqlalchemy import delete, func, select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.domain import limits
from pursefold.domain.errors import TooLarge
from pursefold.store.sql import chunks, insert_row
from pursefold.store.tables.attachments import Attachment, StoredFile
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import LoggedRow


def checksum_of(content: bytes) -> str:
    return sha256(content).hexdigest()


def store_file(change: Change, checksum: str, content: bytes) -> None:
    checksums = select(col(StoredFile.checksum)).where(change.owns(StoredFile))
    if change.connection.scalar(checksums.where(col(StoredFile.checksum) == checksum)):
        return
    used = select(func.count(), func.sum(StoredFile.size)).where(change.owns(StoredFile))
    count, size = change.connection.execute(used).one()
    require_room_for_files(count + 1, (size or 0) + len(content))
    file = StoredFile(budget_id=change.budget.id, checksum=checksum, size=len(content), content=content)
    insert_row(change.connection, file)
    change.unlogged_bytes += len(content)


def require_room_for_files(count: int, size: int) -> None:
    if count > limits.FILES_PER_BUDGET or size > limits.FILE_BYTES_PER_BUDGET:
        raise TooLarge(
            "A budget holds at most {most:,} files, of {megabytes:,} MB in all. A removed one counts until the history "
            "of its removal is erased.",
            most=limits.FILES_PER_BUDGET,
            megabytes=limits.FILE_BYTES_PER_BUDGET // 1024**2,
        )


def content_of(context: Context, checksum: str) -> bytes:
    return context.having(StoredFile, checksum=checksum)[0].content


def erase_unneeded_files(change: Change) -> None:
    """Those that no attachment has, and that no logged change can bring back."""
    scalars = change.connection.scalars
    unneeded = set(scalars(select(col(StoredFile.checksum)).where(change.owns(StoredFile))))
    unneeded.difference_update(scalars(select(col(Attachment.checksum)).where(change.owns(Attachment))))
    if unneeded:
        of_attachments = (change.owns(LoggedRow), col(LoggedRow.table_name) == table_of(Attachment).name)
        earlier = scalars(select(col(LoggedRow.before)).where(*of_attachments))
        unneeded.difference_update(row.get("checksum") for row in earlier if row)
    for some in chunks(unneeded):
        change.connection.execute(delete(StoredFile).where(change.owns(StoredFile), col(StoredFile.checksum).in_(some)))
