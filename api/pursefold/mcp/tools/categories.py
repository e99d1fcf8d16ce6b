"""Tools for categories and their groups."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.wording import describe_deleted, flags, lines
from pursefold.services import categories, groups
from pursefold.services.categories import CategoryView
from pursefold.services.core.models import Page
from pursefold.services.groups import GroupView


@tool("get_categories", groups.list_groups, CHAT)
def describe_groups(page: Page[GroupView]) -> str:
    return lines(map(describe_group, page.items), "There is no category yet.")


@tool("create_category", categories.add_category_to_group, FULL)
@tool(
    "update_category",
    categories.update_category,
    FULL,
    leave_out={"notes", "pinned"},
    edits=True,
    description="Rename, hide or move a category.",
)
def describe_saved_category(category: CategoryView) -> str:
    state = flags(income=category.income, hidden=category.hidden)
    return f"Saved the category {category.id} {quoted(category.name)}{state} in {quoted(category.group)}."


@tool("create_category_group", groups.create_group, FULL, leave_out={"notes"})
@tool(
    "update_category_group",
    groups.update_group,
    FULL,
    only={"group", "name", "hidden"},
    edits=True,
    description="Rename or hide a category group.",
)
def describe_saved_group(group: GroupView) -> str:
    return f"Saved the group {describe_group(group)}"


tool("delete_category", categories.delete_category, FULL, destructive=True)(describe_deleted)
tool("delete_category_group", groups.delete_group, FULL, destructive=True)(describe_deleted)


def describe_group(group: GroupView) -> str:
    rows = [f"  {one.id} {quoted(one.name)}{flags(hidden=one.hidden)}" for one in group.categories]
    return "\n".join([f"{group.id} {quoted(group.name)}{flags(income=group.income, hidden=group.hidden)}", *rows])
