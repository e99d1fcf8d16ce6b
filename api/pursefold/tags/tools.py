"""Tools for tags."""

from pursefold.core.models import Page
from pursefold.core.tool_text import describe_deleted, lines
from pursefold.core.tools import FULL, form, tool
from pursefold.domain.text import quoted
from pursefold.tags.service import TagView, create_tag, delete_tag, list_tags, merge_tags, update_tag


@tool("get_tags", list_tags, FULL)
def describe_tags(page: Page[TagView]) -> str:
    return lines(map(_describe_tag, page.items), "There is no tag yet.")


@tool("create_tag", create_tag, FULL, destructive=False)
@tool("update_tag", update_tag, FULL, edits=True)
def describe_saved_tag(tag: TagView) -> str:
    return f"Saved the tag {_describe_tag(tag)}"


@form("update_tag", merge_tags, FULL, description="With into, it is merged into that tag and removed.")
def describe_merged_tag(tag: TagView) -> str:
    return f"Merged it into {_describe_tag(tag)}"


tool("delete_tag", delete_tag, FULL)(describe_deleted)


def _describe_tag(tag: TagView) -> str:
    notes = tag.notes and f"notes {quoted(tag.notes)}"
    return " ".join(filter(None, [tag.id, quoted(tag.name), tag.color, notes]))
