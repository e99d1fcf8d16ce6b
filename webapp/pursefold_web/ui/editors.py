"""What these pages share. Each has a list, and for each item an editor whose form htmx sends."""

import hashlib
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, ParamSpec

from fastapi import Request, Response
from pydantic_core import to_json

from pursefold.core.caller import Caller, require_access
from pursefold.core.context import Context, reading
from pursefold.core.models import RequestT
from pursefold.core.operation import Operation, ResultT
from pursefold.core.threads import in_worker
from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict
from pursefold.execution.runner import Outcome, run
from pursefold_web.ui.forms import Form
from pursefold_web.ui.pages import redirect

P = ParamSpec("P")

_FUTURE = {"Deleted": "This will delete", "Merged": "This will merge"}
# A summary names rules by their ids, which tell a person nothing.
_RULE_IDS = re.compile(r"(?<=rule) \(r_[^)]*\)|(?<=rules) \(r_[^)]*\)")


def takes_the_lock(handler: Callable[P, Response]) -> Callable[P, Awaitable[Response]]:
    """For a handler that writes or previews, so that no reader waits for a thread behind it."""

    @wraps(handler)
    async def in_a_writers_thread(*arguments: P.args, **named: P.kwargs) -> Response:
        return await in_worker(partial(handler, *arguments, **named), writes=True)

    return in_a_writers_thread


@contextmanager
def reading_to_edit(caller: Caller, budget: str) -> Iterator[Context]:
    with reading(caller, budget) as context:
        require_access(context.access, Access.WRITE)
        yield context


def preview(operation: Operation[RequestT, ResultT], context: Context, request: RequestT) -> Outcome[ResultT]:
    return run(operation, context.caller, request, context.budget.id, dry_run=True)


def what_it_will_do(outcome: Outcome[Any]) -> str:
    verb, _, rest = (outcome.effect.summary if outcome.effect else "").partition(" ")
    return f"{_FUTURE.get(verb, verb)} {_RULE_IDS.sub('', rest)}."


def filled(values: Mapping[str, Any]) -> Form:
    """An editor's form. Its field `seen` stands for the values that it was opened with."""
    texts = [
        (name, text)
        for name, value in values.items()
        for text in (value if isinstance(value, list) else [value])
        if text is not None and text is not False
    ]
    return Form([*((name, "true" if text is True else str(text)) for name, text in texts), ("seen", _digest(values))])


def require_unchanged(form: Form, values: Mapping[str, Any]) -> None:
    if form["seen"] and form["seen"] != _digest(values):
        raise Conflict(
            "Nothing was saved: someone else has changed this since you opened it. Reload the page to see their "
            "change, then make yours again."
        )


def go_to(request: Request, budget: str, path: str) -> Response:
    """After a form that leads to another page, which htmx must load and not morph."""
    address = f"/budgets/{budget}{path}"
    return Response(headers={"HX-Redirect": address}) if "HX-Request" in request.headers else redirect(address)


def _digest(values: Mapping[str, Any]) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:16]
