"""What these pages share. Each has a list, and for each item an editor whose form htmx sends."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, ParamSpec

from fastapi import Request, Response

from pursefold.core.caller import Caller, require_access
from pursefold.core.context import Context, reading
from pursefold.core.models import RequestT
from pursefold.core.operation import Operation, ResultT
from pursefold.core.threads import in_worker
from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict
from pursefold.domain.messages import Message, message
from pursefold.execution.preconditions import Precondition, etag
from pursefold.execution.runner import Outcome, run
from pursefold_web.ui.forms import Form
from pursefold_web.ui.paths import lead_to

P = ParamSpec("P")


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


def what_it_will_do(outcome: Outcome[Any]) -> Message:
    return message("Activity will show: {summary}.", summary=outcome.effect and outcome.effect.summary)


def filled(values: Mapping[str, Any]) -> Form:
    """An editor's form. Its field `seen` stands for the values that it was opened with."""
    texts = [
        (name, text)
        for name, value in values.items()
        for text in (value if isinstance(value, list) else [value])
        if text is not None and text is not False
    ]
    return Form([*((name, "true" if text is True else str(text)) for name, text in texts), ("seen", etag(values))])


def unchanged(form: Form, read_values: Callable[[Context], Mapping[str, Any]]) -> Precondition:
    """`read_values` gives what `filled` was given."""
    explanation = message("Not saved: someone else has changed this since you opened it.")
    return Precondition(form["seen"], read_values, lambda _: explanation)


def require_unchanged(form: Form, values: Mapping[str, Any]) -> None:
    if form["seen"] and form["seen"] != etag(values):
        raise Conflict(
            "Nothing was saved: someone else has changed this since you opened it. Reload the page to see their "
            "change, then make yours again."
        )


def go_to(request: Request, budget: str, path: str) -> Response:
    """After a form that leads to another page, which htmx must load and not morph."""
    return lead_to(request, f"/budgets/{budget}{path}", load=True)
