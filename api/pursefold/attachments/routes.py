from pursefold.attachments.receipts import read_receipt
from pursefold.attachments.service import (
    ATTACHMENT_PATH,
    ATTACHMENTS_PATH,
    add_attachment,
    delete_attachment,
    get_attachment,
    list_attachments,
)
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", ATTACHMENTS_PATH, list_attachments),
    Route("POST", ATTACHMENTS_PATH, add_attachment, 201),
    Route("DELETE", ATTACHMENT_PATH, delete_attachment),
    Route("GET", B + "/transactions/{transaction_id}/attachment-content", get_attachment),
    Route("POST", B + "/receipts/read", read_receipt),
]
