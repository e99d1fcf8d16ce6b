"""Every package's tools, which of them a caller is offered, and how each is listed."""

from typing import NamedTuple

from mcp_types import Tool as ListedTool
from mcp_types import ToolAnnotations

# Importing a package's tools puts them in the table.
import pursefold.accounts.tools
import pursefold.activity.tools
import pursefold.admin.tools
import pursefold.attachments.tools
import pursefold.bank_sync.tools
import pursefold.budget_import.tools
import pursefold.budgeting.tools
import pursefold.budgets.tools
import pursefold.categories.tools
import pursefold.execution.tools
import pursefold.investments.tools
import pursefold.loans.tools
import pursefold.onboarding.tools
import pursefold.payees.tools
import pursefold.rates.tools
import pursefold.reconciliation.tools
import pursefold.reports.tools
import pursefold.rules.tools
import pursefold.schedules.tools
import pursefold.statements.tools
import pursefold.tags.tools
import pursefold.tracker.tools
import pursefold.transactions.tools  # noqa: F401
from pursefold.core.operation import Kind
from pursefold.core.tools import DECLARED_TOOLS, Tool
from pursefold.domain.access import Access, Toolset
from pursefold.execution.runner import may_call
from pursefold.mcp.apps import meta_of_tool

TOOLS = dict(DECLARED_TOOLS)

_TEXT = {"type": "string"}


class Listing(NamedTuple):
    """What a connection's list of tools depends on."""

    toolset: Toolset
    may_propose: bool
    has_several_budgets: bool
    has_default_budget: bool


def is_offered(tool: Tool, toolset: Toolset, access: Access) -> bool:
    return toolset in tool.toolsets and may_call(access, tool.operation)


def annotations_of(tool: Tool) -> ToolAnnotations:
    if not (tool.operation.writes or tool.options.get("repairs")):
        return ToolAnnotations(title=tool.title, read_only_hint=True, open_world_hint=False)
    destructive = tool.options.get("destructive", True)
    calls_out = tool.operation.kind is Kind.CALLS_OUT
    return ToolAnnotations(
        title=tool.title, read_only_hint=False, destructive_hint=destructive, open_world_hint=calls_out
    )


def listing_of(tool: Tool, listing: Listing) -> ListedTool:
    """With the arguments that the door takes for every tool. The server's instructions explain those."""
    schema, kind = tool.schema_in(listing.toolset), tool.operation.kind
    fields = schema["properties"]
    if listing.may_propose and kind is Kind.WRITE:
        fields["reason"] = _TEXT
    if not tool.operation.writes:
        fields.setdefault("cursor", _TEXT)
    fields["brief"] = {"type": "boolean"}
    if listing.has_several_budgets and kind is not Kind.ACROSS_BUDGETS:
        fields["budget_id"] = _TEXT
        if not listing.has_default_budget:
            schema["required"] = [*schema.get("required", []), "budget_id"]
    return ListedTool(
        name=tool.name,
        title=tool.title,
        description=tool.description_in(listing.toolset),
        input_schema=schema,
        annotations=annotations_of(tool),
        _meta=meta_of_tool(tool.name),
    )
