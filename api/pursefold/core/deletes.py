"""Deletes preview first: the delete runs and, unless it was confirmed, is rolled back with its summary."""

from pursefold.core.change import Change
from pursefold.core.models import Request, Result
from pursefold.domain.errors import ConfirmationNeeded
from pursefold.domain.messages import message
from pursefold.domain.text import quoted


class Confirmed(Request):
    confirm: bool = False
    """Without it, only previews."""


class ConfirmedByName(Confirmed):
    confirm_name: str | None = None
    """Its exact name; needed with confirm."""


class Deleted(Result):
    id: str
    summary: str


def confirm_delete(
    change: Change, request: Confirmed, row_id: str, what: str, name: str | None = None, advice: str = ""
) -> Deleted:
    """Call last, when the rows are gone. `what` follows the verb: 'the payee "Market" of 3 transactions'."""
    by_name = isinstance(request, ConfirmedByName)
    if not request.confirm or (isinstance(request, ConfirmedByName) and request.confirm_name != name):
        change.settle()
        keys = f"confirm set to true and confirm_name set to {quoted(name or '')}" if by_name else "confirm set to true"
        sentences = [f"Nothing was deleted. This would delete {what}.", advice, f"To go ahead, call again with {keys}."]
        raise ConfirmationNeeded(" ".join(filter(None, sentences)))
    change.record(message("Deleted {what}", what=what))
    return Deleted(id=row_id, summary=change.summary)
