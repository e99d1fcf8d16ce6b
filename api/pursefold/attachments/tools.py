from pursefold.attachments.receipts import ReceiptReading, read_receipt
from pursefold.attachments.service import (
    AttachmentContent,
    AttachmentView,
    add_attachment,
    delete_attachment,
    get_attachment,
)
from pursefold.core.tool_text import describe_deleted, labelled, listed, paragraph
from pursefold.core.tools import CHAT, FULL, tool
from pursefold.domain.text import quoted
from pursefold.transactions.tools import describe_transaction


@tool("add_attachment", add_attachment, FULL, destructive=False)
def describe_added(attachment: AttachmentView) -> str:
    return f"Attached {_named(attachment)} to {attachment.transaction_id}."


@tool("get_attachment", get_attachment, CHAT)
def describe_content(content: AttachmentContent) -> str:
    return paragraph(
        _named(content.attachment),
        "The PDF is too large to send, so this is its first page." if content.is_first_page else None,
        listed("It also has", list(map(_named, content.others))),
    )


tool("delete_attachment", delete_attachment, FULL)(describe_deleted)


@tool("read_receipt", read_receipt, FULL, only={"base64"})
def describe_reading(reading: ReceiptReading) -> str:
    read = labelled(date=reading.date, total=reading.total, payee=reading.payee and quoted(reading.payee))
    return paragraph(
        f"Read {read}. Have the person confirm it." if read else "Nothing could be read.",
        reading.warning,
        "It may be for:" if reading.transactions else None,
        *map(describe_transaction, reading.transactions),
    )


def _named(attachment: AttachmentView) -> str:
    return f"{quoted(attachment.name)} ({attachment.id})"
