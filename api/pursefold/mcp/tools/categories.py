"""Tools for categories and their groups."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.mcp.wording import flags, lines
from pursefold.services import groups
from pursefold.services.core.models import Page
from pursefold.services.groups import GroupView


@tool("get_categories", groups.list_groups, CHAT)
def describe_groups(page: Page[GroupView]) -> str:
    return lines(map(describe_group, page.items), "There is no category yet.")


def describe_group(group: GroupView) -> str:
    rows = [f"  {one.id} {quoted(one.name)}{flags(hidden=one.hidden)}" for one in group.categories]
    return "\n".join([f"{group.id} {quoted(group.name)}{flags(income=group.income, hidden=group.hidden)}", *rows])
