"""The tool table. A tool is an operation, a name, and a function that puts its result into words."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from mcp_types import Tool as ListedTool
from mcp_types import ToolAnnotations
from pydantic import BaseModel

from pursefold.domain.access import Access, Toolset
from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import quoted
from pursefold.mcp.schemas import compact_schema
from pursefold.services.core.models import Request, parse_request
from pursefold.services.core.operation import Kind, Operation

ResultT = TypeVar("ResultT", bound=BaseModel)

FULL = frozenset({Toolset.FULL})
CHAT = frozenset({Toolset.FULL, Toolset.CHAT})

TOOLS: dict[str, "Tool"] = {}

_BUDGET_ID = {"type": "string", "description": "Budget id or name"}


@dataclass(frozen=True)
class Tool:
    name: str
    operation: Operation[Any, Any]
    describe: Callable[[Any], str]
    toolsets: Collection[Toolset]
    leave_out: Collection[str]
    destructive: bool

    def is_offered(self, toolset: Toolset, access: Access) -> bool:
        return toolset in self.toolsets and access.covers(self.operation.access)

    @cached_property
    def schema(self) -> dict[str, Any]:
        return compact_schema(self.operation.request_type, self.leave_out)

    def listing(self, needs_budget_id: bool) -> ListedTool:
        schema = self.schema
        if needs_budget_id and self.operation.kind is not Kind.ACROSS_BUDGETS:
            schema = schema | {
                "properties": schema["properties"] | {"budget_id": _BUDGET_ID},
                "required": [*schema.get("required", []), "budget_id"],
            }
        if self.operation.writes:
            hints = ToolAnnotations(read_only_hint=False, destructive_hint=self.destructive, open_world_hint=False)
        else:
            hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return ListedTool(
            name=self.name, description=self.operation.description, input_schema=schema, annotations=hints
        )

    def request_from(self, arguments: Mapping[str, Any]) -> Request:
        if unknown := [name for name in arguments if name not in self.schema["properties"]]:
            known = ", ".join(self.schema["properties"]) or "no arguments"
            raise InvalidInput(f"{self.name} has no argument {quoted(unknown[0])}. It takes: {known}.")
        # Models send null for arguments that they mean to leave out, so it must not clear a field.
        request: Request = parse_request(self.operation.request_type, _without_nulls(arguments))
        return request


def tool(
    name: str,
    operation: Operation[Any, ResultT],
    toolsets: Collection[Toolset],
    *,
    leave_out: Collection[str] = (),
    destructive: bool = False,
) -> Callable[[Callable[[ResultT], str]], Callable[[ResultT], str]]:
    """The arguments, the description and the access all come from the operation. `leave_out` drops arguments."""

    def register(describe: Callable[[ResultT], str]) -> Callable[[ResultT], str]:
        TOOLS[name] = Tool(name, operation, describe, toolsets, leave_out, destructive)
        return describe

    return register


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
