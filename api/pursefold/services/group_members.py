"""Adding to a group that must already exist, so that a mistyped name makes no new one."""

from pursefold.services.categories import CategoryView, NewCategory, create_category
from pursefold.services.core.change import Change
from pursefold.services.core.models import GroupRef, Name, Request
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import resolve
from pursefold.store.tables.ledger import Group


class NewMember(Request):
    name: Name
    group: GroupRef


@writes
def add_category_to_group(change: Change, request: NewMember) -> CategoryView:
    """Add a category to an existing group."""
    group = resolve(change, Group, request.group)
    return create_category.within(change, NewCategory(name=request.name, group=group.id))
