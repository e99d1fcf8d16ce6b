"""What becomes of a transaction's attachments when another transaction takes its place."""

from typing import TYPE_CHECKING

from sqlmodel import col

from pursefold.store.tables.attachments import Attachment

if TYPE_CHECKING:
    from pursefold.core.change import Change


def move_attachments(change: "Change", old_id: str, new_id: str, from_match: bool = False) -> None:
    marks = {"from_match": True} if from_match else {}
    change.update_where(Attachment, col(Attachment.transaction_id) == old_id, transaction_id=new_id, **marks)


def return_attachments(change: "Change", matched_id: str, parted_id: str) -> None:
    """Those that a match brought go back to the half that was parted from it."""
    brought = (col(Attachment.transaction_id) == matched_id, col(Attachment.from_match).is_(True))
    change.update_where(Attachment, *brought, transaction_id=parted_id, from_match=False)
