"""Filters that a household keeps under a name."""

from typing import Annotated

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.deletes import Confirmed, Deleted, confirm_delete
from pursefold.core.models import Name, NoInput, Page, RefersTo, Request, Result
from pursefold.core.operation import reads, writes
from pursefold.core.resolve import resolve
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.ledger.filters import RegisterFilter, selection_for
from pursefold.ledger.saved_queries import require_room_for, with_ids
from pursefold.store.tables.filters import SavedFilter


class FilterView(Result):
    id: str
    name: str
    query: dict[str, str]
    """As a register's address has it."""


class NewFilter(Request):
    name: Name
    filter: RegisterFilter


class FilterToDelete(Confirmed):
    saved_filter: Annotated[str, RefersTo(SavedFilter)]


@reads
def list_saved_filters(context: Context, request: NoInput) -> Page[FilterView]:
    """The register's saved filters, by name."""
    return Page(items=[_view(one) for one in context.by_id(SavedFilter).values()])


@writes
def create_saved_filter(change: Change, request: NewFilter) -> FilterView:
    """Keep a filter of the register under a name, for all the budget's members."""
    selection_for(change, request.filter)
    values = {name: getattr(request.filter, name) for name in sorted(request.filter.filters)}
    if not values:
        raise InvalidInput("This filter leaves nothing out, so there is nothing to save.")
    require_room_for(change, SavedFilter, request.name)
    query = with_ids(change, {name: "1" if value is True else str(value) for name, value in values.items()})
    change.record(message("Saved the filter {name:q}", name=request.name))
    return _view(change.insert(SavedFilter(name=request.name, query=query)))


@writes
def delete_saved_filter(change: Change, request: FilterToDelete) -> Deleted:
    """Delete a saved filter. Its transactions stay."""
    saved = resolve(change, SavedFilter, request.saved_filter)
    change.delete(SavedFilter, saved.id)
    return confirm_delete(change, request, saved.id, message("the saved filter {name:q}", name=saved.name))


def _view(saved: SavedFilter) -> FilterView:
    return FilterView.model_validate(saved, from_attributes=True)
