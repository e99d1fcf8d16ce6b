from base64 import b64encode

from pursefold.core.context import reading
from pursefold.store.tables.attachments import Attachment

# They are only sniffed, so no process is started for them.
FIRST, SECOND = (b64encode(b"%PDF-1.4\n" + text + b"\n%%EOF\n").decode() for text in (b"first", b"second"))


def _attached(samples, fields):
    with reading(samples.home.user.caller, samples.home.id) as context:
        found = context.having(Attachment)
    return {"transaction_id": found[0].transaction_id, "attachment_id": found[0].id} if found else {}


HINTS = {
    "add_attachment": lambda samples, fields: {"base64": SECOND},
    "get_attachment": _attached,
    "delete_attachment": _attached,
}


def furnish(home):
    (purchase,) = home.rows(payee="Market", tag="trip")
    home.post(f"/transactions/{purchase['id']}/attachments", base64=FIRST, name="market.pdf")
