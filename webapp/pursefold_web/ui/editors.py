"""What these pages share. Each has a list, and for each item an editor whose form htmx sends."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from pursefold.core.caller import Caller, require_access
from pursefold.core.context import Context, reading
from pursefold.core.models import RequestT, parse_request
from pursefold.core.operation import Operation, ResultT
from pursefold.core.resolve import NameTaken
from pursefold.domain.access import Access
from pursefold.domain.messages import Message, message
from pursefold.execution.preconditions import Precondition, etag
from pursefold.execution.runner import Outcome, run
from pursefold_web.ui.forms import Form, blaming
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.paths import lead_to
from pursefold_web.ui.writes import save

ItemT = TypeVar("ItemT", bound=BaseModel)

CHANGED_MEANWHILE = message("Not saved: someone else has changed this since you opened it.")


@contextmanager
def reading_to_edit(caller: Caller, budget: str) -> Iterator[Context]:
    with reading(caller, budget) as context:
        require_access(context.access, Access.WRITE)
        yield context


def preview(operation: Operation[RequestT, ResultT], context: Context, request: RequestT) -> Outcome[ResultT]:
    return run(operation, context.caller, request, context.budget.id, dry_run=True)


def filled(values: Mapping[str, Any]) -> Form:
    """An editor's form. Its field `seen` stands for the values that it was opened with."""
    texts = [
        (name, text)
        for name, value in values.items()
        for text in (value if isinstance(value, list) else [value])
        if text is not None and text is not False
    ]
    return Form([*((name, "true" if text is True else str(text)) for name, text in texts), ("seen", etag(values))])


def go_to(request: Request, budget: str, path: str) -> Response:
    """After a form that leads to another page, which htmx must load and not morph."""
    return lead_to(request, f"/budgets/{budget}{path}", load=True)


def will_merge(outcome: Outcome[Any]) -> Message:
    return message("This will merge {what}.", what=outcome.effect and outcome.effect.summary.params["what"])


def as_previewed(form: Form) -> Precondition:
    """For the macro `previewed`. Any change may alter a preview, and this one has raised the version already."""
    explanation = message("Nothing was done: the budget has changed since this preview. Check the new one first.")
    return Precondition(form["seen"], lambda change: change.budget.version - 1, lambda _: explanation, False)


@dataclass(frozen=True)
class Editor(Generic[ItemT]):
    """The pages that edit and delete one kind of item. `reference` is an item's id or name, from the address."""

    field: str
    """What names the item in requests, and in its editor's template."""
    list_path: str
    get: Operation[Any, ItemT]
    values: Callable[[Context, ItemT], Mapping[str, Any]]
    """The fields of its form."""

    def find(self, context: Context, reference: str) -> ItemT:
        return self.get.within(context, parse_request(self.get.request_type, {self.field: reference}))

    def page(self, request: Request, context: Context, reference: str, template: str, **more: Any) -> Response:
        item = self.find(context, reference)
        values = {self.field: item, "form": filled(self.values(context, item))}
        return render_in_budget(request, context, template, **values, **more)

    def save(
        self,
        caller: Caller,
        form: Form,
        budget: str,
        reference: str,
        update: Operation[RequestT, ResultT],
        edit: Callable[[Context, ItemT], RequestT],
    ) -> ResultT:
        """Unless someone has changed the item since its form was opened."""
        unchanged = Precondition(
            form["seen"],
            lambda context: self.values(context, self.find(context, reference)),
            lambda _: CHANGED_MEANWHILE,
        )
        return save(update, caller, lambda context: edit(context, self.find(context, reference)), budget, unchanged)

    def save_changes(
        self,
        request: Request,
        caller: Caller,
        form: Form,
        budget: str,
        reference: str,
        update: Operation[Any, Any],
        read_fields: Callable[[Context, Form], Mapping[str, Any]],
    ) -> Response:
        """Sends only the fields that were changed, so that the summary lists no others."""

        def edit(context: Context, item: ItemT) -> Any:
            stored = read_fields(context, filled(self.values(context, item))).items()
            changed = dict(pair for pair in read_fields(context, form).items() if pair not in stored)
            return form.parse(update.request_type, **{self.field: reference}, **changed)

        with blaming("name", NameTaken):
            self.save(caller, form, budget, reference, update, edit)
        return go_to(request, budget, self.list_path)

    def delete_page(
        self, request: Request, caller: Caller, budget: str, reference: str, delete: Operation[Any, Any], template: str
    ) -> Response:
        with reading_to_edit(caller, budget) as context:
            item = self.find(context, reference)
            outcome = preview(delete, context, self._deletion(delete, item))
            return render_in_budget(request, context, template, one=item, outcome=outcome, leave=self.list_path)

    def delete(
        self, request: Request, caller: Caller, form: Form, budget: str, reference: str, delete: Operation[Any, Any]
    ) -> Response:
        save(
            delete,
            caller,
            lambda context: self._deletion(delete, self.find(context, reference)),
            budget,
            as_previewed(form),
        )
        return go_to(request, budget, self.list_path)

    def _deletion(self, delete: Operation[RequestT, Any], item: Any) -> RequestT:
        return parse_request(delete.request_type, {self.field: item.id, "confirm": True, "confirm_name": item.name})
