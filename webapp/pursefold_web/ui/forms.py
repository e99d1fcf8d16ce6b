"""What was typed into a form, and what was wrong with it.

An error reaches its field in one of two ways. A plain form's handler catches it, and renders the page again with
`form.refused(error)`. A form with `hx-post` stays on the screen, so its handler lets the error rise, and
static/js/forms.js shows it. Either way, a form that lacks an exchange rate gets a field for it, which `save` stores.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Self

from fastapi import Depends, Request
from pydantic import ValidationError
from starlette.datastructures import FormData, ImmutableMultiDict

from pursefold.core.faults import first_fault
from pursefold.core.models import RequestT
from pursefold.core.rates import MissingRate
from pursefold.domain.errors import InvalidInput, Outdated, Refusal
from pursefold.rest.problems import status_of
from pursefold_web.ui.form_keys import note_key
from pursefold_web.ui.visits import current_locale, current_visit

WHOLE_FORM = ""
_MOST_FIELDS = 3_000  # A split of 200 lines sends 12 for each.


class FieldError(InvalidInput):
    def __init__(self, field: str, code: str, /, status: int = 422, **params: Any) -> None:
        super().__init__(code, **params)
        self.field, self.status = field, status


class Form:
    def __init__(self, values: Any = ()) -> None:
        """`values` is a mapping, or pairs of a name and a text."""
        self._values: ImmutableMultiDict[str, str] = ImmutableMultiDict(values)
        self.errors: dict[str, str] = {}
        self.error: Refusal | None = None
        self.status = 200

    def __getitem__(self, name: str) -> str:
        return self._values.get(name, "")

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, name: str) -> list[str]:
        return self._values.getlist(name)

    def items(self) -> list[tuple[str, str]]:
        return self._values.multi_items()

    @property
    def missing_rate(self) -> MissingRate | None:
        return self.error if isinstance(self.error, MissingRate) else None

    def within(self, prefix: str) -> "Form":
        """The fields whose names begin so, without that."""
        return Form([(name.removeprefix(prefix), text) for name, text in self.items() if name.startswith(prefix)])

    def parse(self, model: type[RequestT], *typed: str, **fields: Any) -> RequestT:
        """A request of the `typed` fields as they were sent, and of `fields`."""
        try:
            return model.model_validate({name: self[name] for name in typed} | fields)
        except ValidationError as error:
            raise FieldError(*first_fault(error.errors())) from None

    def refused(self, error: Refusal) -> Self:
        field, self.status = (
            (error.field, error.status) if isinstance(error, FieldError) else (WHOLE_FORM, status_of(error))
        )
        self.error, self.errors[field] = error, current_locale().word(error.message)
        return self


@contextmanager
def blaming(field: str, kind: type[Refusal] = Refusal) -> Iterator[None]:
    """Shows an error of this kind beside one field."""
    try:
        yield
    except (FieldError, MissingRate, Outdated):
        raise
    except kind as error:
        raise FieldError(field, error.message, status_of(error)) from None


async def read_fields(request: Request, max_files: int = 0, max_fields: int = _MOST_FIELDS) -> FormData:
    """Whoever allows files closes them."""
    fields = await request.form(max_files=max_files, max_fields=max_fields)
    note_key(request, fields)
    if fields.get("missing_rate"):
        current_visit().typed_rate = {name: str(fields.get(f"missing_{name}")) for name in ("currency", "date", "rate")}
    request.state.came_from = fields.get("came_from")
    return fields


async def _posted(request: Request) -> Form:
    fields = (await read_fields(request)).multi_items()
    for name, text in fields:
        if "\0" in str(text):  # PostgreSQL takes none, not even to look something up.
            raise FieldError(name, "This must not contain a NUL character.")
    return Form(fields)


# Put it after `SignedIn` among a handler's parameters, so that no stranger's body is read.
Posted = Annotated[Form, Depends(_posted)]
