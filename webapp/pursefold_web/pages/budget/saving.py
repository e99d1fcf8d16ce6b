"""What the Budget page's forms share. One that replaces a value says which value it saw, so that no edit is lost."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

from fastapi import Request, Response

from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict
from pursefold.domain.money import Currency
from pursefold.services.categories import OneCategory, get_category
from pursefold.services.core.caller import Caller, require_access
from pursefold.services.core.change import changing
from pursefold.services.core.context import Context, reading
from pursefold.services.core.models import RequestT, parse_request
from pursefold.services.core.operation import Operation
from pursefold.services.core.threads import in_worker
from pursefold.services.groups import OneGroup, get_group
from pursefold_web.errors import error_response
from pursefold_web.pages.forms import Form
from pursefold_web.pages.visits import offer_undo
from pursefold_web.pages.writing import back

MARK_HEADER = "Pursefold-Seen"


class _Overtaken(Conflict):
    def __init__(self, value: object) -> None:
        super().__init__("Someone else changed this first.")
        self.value = value


def mark_of(value: object) -> str:
    """Stands for a value in a form's field `seen`."""
    return sha256(str(value).encode()).hexdigest()[:12]


async def admit(caller: Caller, budget: str, category: str | None = None, group: str | None = None) -> Currency:
    """Refuses a viewer and an unknown id before any form is judged. Returns the currency to read the form in."""

    def check() -> Currency:
        with reading(caller, budget) as context:
            require_access(context.access, Access.WRITE)
            if category:
                get_category.within(context, parse_request(OneCategory, {"category": category}))
            if group:
                get_group.within(context, parse_request(OneGroup, {"group": group}))
            return context.currency

    return await in_worker(check)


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
        with changing(caller, budget, operation.name, operation.access) as change:
            before = read(change)
            operation.within(change, request)
            if form["seen"] not in ("", mark_of(before)) and read(change) != before:
                raise _Overtaken(before)
        offer_undo(change.budget.id, change.id, change.summary)

    try:
        await in_worker(write, writes=True)
    except _Overtaken as overtaken:
        return error_response(http, 409, tell(overtaken.value), {MARK_HEADER: mark_of(overtaken.value)})
    return back(http, budget)


def tell_of_note(note: str | None) -> str:
    what = f"changed this note to “{note}”" if note else "cleared this note"
    return f"Someone else {what} while you typed. Save again to replace theirs, or press Esc to keep it."


def typed_note(form: Form) -> str:
    """Browsers send each line break as two characters."""
    return form["notes"].replace("\r\n", "\n").strip()
