"""Resources. A URI cannot name a budget, so those with its data need a caller with a default or only one."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import mcp_types as types

from pursefold.accounts.service import list_accounts
from pursefold.accounts.tools import describe_accounts
from pursefold.budgets.service import list_budgets
from pursefold.categories.groups import GroupFilter, list_groups
from pursefold.categories.tools import describe_groups
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import NoInput
from pursefold.core.tool_text import lines
from pursefold.core.tools import CHAT, SIMPLE
from pursefold.domain import limits
from pursefold.domain.access import Toolset
from pursefold.domain.errors import NotFound
from pursefold.domain.text import quoted
from pursefold.mcp.apps import APPS, listed_apps, read_app
from pursefold.mcp.pieces import pieces, text_pieces
from pursefold.mcp.replies import Part
from pursefold.payees.service import all_payees
from pursefold.payees.tools import describe_payee
from pursefold.tracker.reports import get_category_map
from pursefold.users.default_budget import budget_to_name

_CURSOR = "?cursor="


class Resource(NamedTuple):
    name: str
    description: str
    toolsets: Collection[Toolset]
    read: Callable[[Caller], str]
    media_type: str = "text/plain"


def _payees(caller: Caller) -> str:
    with reading(caller, None) as context:
        return lines(map(describe_payee, all_payees(context)), "There is no payee yet.")


RESOURCES = {
    "actual://accounts": Resource(
        "accounts",
        "All accounts with their balances.",
        CHAT,
        lambda caller: describe_accounts(list_accounts(caller, NoInput())),
    ),
    "actual://categories": Resource(
        "categories",
        "All category groups and categories, with their ids.",
        CHAT,
        lambda caller: describe_groups(list_groups(caller, GroupFilter(include_hidden=True))),
    ),
    "actual://payees": Resource(
        "payees",
        "All payees in alphabetical order.",
        CHAT,
        _payees,
    ),
    "data://categories": Resource(
        "categories",
        "Each category with its subcategories. Always take both from here. An empty list takes any subcategory.",
        SIMPLE,
        lambda caller: json.dumps(get_category_map(caller, NoInput()).categories, ensure_ascii=False),
        "application/json",
    ),
}


def listed_resources(caller: Caller, shows_apps: bool) -> list[types.Resource]:
    """A host finds an app through its tool. To any other client it would be a long page of script to read."""
    apps = listed_apps(caller.toolset) if shows_apps else []
    if not _has_its_budget(caller):
        return apps
    return apps + [
        types.Resource(uri=uri, name=one.name, description=one.description, mime_type=one.media_type)
        for uri, one in RESOURCES.items()
        if caller.toolset in one.toolsets
    ]


def read_resource(caller: Caller, uri: str, static: Path) -> types.ReadResourceResult:
    if uri in APPS and caller.toolset in APPS[uri].toolsets:
        return read_app(static, uri)
    caller.require_not_paused()
    address, _, cursor = uri.partition(_CURSOR)
    resource = RESOURCES.get(address)
    if resource is None or caller.toolset not in resource.toolsets:
        raise NotFound(
            "There is no resource {uri:q} in this connection's toolset, {toolset}.", uri=uri, toolset=caller.toolset
        )
    if not _has_its_budget(caller):
        raise NotFound("Resources need a connection to exactly one budget. Use the tools, which take a budget_id.")
    texts = _texts(address, resource, resource.read(caller), Part.at(cursor))
    caller.site.reads.count(caller.grant_id, address)
    if named := budget_to_name(caller, None):
        texts.append((f"This is of the budget {quoted(named.name)}.", "text/plain"))
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=address, mime_type=kind, text=text) for text, kind in texts]
    )


def _texts(uri: str, resource: Resource, whole: str, part: Part) -> list[tuple[str, str]]:
    """The part of the resource and, if there are others, a notice, each with its media type."""
    if resource.media_type == "application/json":
        parts = [json.dumps(one, ensure_ascii=False) for one in pieces(json.loads(whole), limits.REPLY_TEXT_BYTES)]
    else:
        parts = text_pieces(whole, limits.REPLY_TEXT_BYTES)
    cursor = part.next_cursor(whole, len(parts))
    notice = f"This resource is cut: part {part.number} of {len(parts)}."
    notice += f" For the next, read {uri}{_CURSOR}{cursor}" if cursor else ""
    return [(parts[part.number - 1], resource.media_type), *([(notice, "text/plain")] if parts[1:] else [])]


def _has_its_budget(caller: Caller) -> bool:
    ids = [budget.id for budget in list_budgets(caller, NoInput()).items]
    return len(ids) == 1 or caller.default_budget_id in ids
