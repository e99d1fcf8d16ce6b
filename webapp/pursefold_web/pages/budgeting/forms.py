"""What the Budget page's forms share. One that replaces a value says which value it saw, so that no edit is lost."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.context import Context
from pursefold.core.models import RequestT
from pursefold.core.operation import Operation
from pursefold.core.threads import in_worker
from pursefold.domain.errors import Conflict
from pursefold_web.errors import error_response
from pursefold_web.ui.forms import Form
from pursefold_web.ui.writes import back, saving

MARK_HEADER = "Pursefold-Seen"


class _Overtaken(Conflict):
    def __init__(self, value: object) -> None:
        super().__init__("Someone else changed this first.")
        self.value = value


def mark_of(value: object) -> str:
    """Stands for a value in a form's field `seen`."""
    return sha256(str(value).encode()).hexdigest()[:12]


async def replace_value(
    http: Request,
    caller: Caller,
    form: Form,
    operation: Operation[RequestT, Any],
    request: RequestT,
    *,
    read: Callable[[Context], Any],
    tell: Callable[[Any], str],
) -> Response:
    """Writes, unless that would replace a value that the form has not seen. Then `tell` puts that value into words."""
    budget = http.path_params["budget"]

    def write() -> None:
        with saving(operation, caller, budget) as change:
            before = read(change)
            operation.within(change, request)
            if form["seen"] not in ("", mark_of(before)) and read(change) != before:
                raise _Overtaken(before)

    try:
        await in_worker(write, writes=True)
    except _Overtaken as overtaken:
        return error_response(http, 409, tell(overtaken.value), {MARK_HEADER: mark_of(overtaken.value)})
    return back(http, budget)


def tell_of_note(note: str | None) -> str:
    what = f"changed this note to “{note}”" if note else "cleared this note"
    return f"Someone else {what} while you typed. Save again to replace theirs, or press Esc to keep it."
