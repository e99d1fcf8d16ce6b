"""Writes the tool reference: `python -m pursefold.mcp.reference > docs/reference/tools.md`."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from pursefold.core.tools import Tool
from pursefold.domain.access import Toolset
from pursefold.mcp.prompts import PROMPTS
from pursefold.mcp.resources import RESOURCES
from pursefold.mcp.toolsets import TOOLS

_HEAD = """\
# Tools

Generated from the code; to update it, run `.venv/bin/python -m pursefold.mcp.reference > docs/reference/tools.md`.
[Agents](../integrations/agents.md) explains toolsets, access, dates, `budget_id`, `brief` and `cursor`.
A tool runs the operation named with it, or the one of them that its arguments fit, and so does the REST route
that has that `operationId`. Required arguments are bold.
"""


def reference() -> str:
    return "\n".join([_HEAD, *_tools(), *_prompts(), *_resources()]) + "\n"


def _tools() -> Iterator[str]:
    for title, simple in (("The `full` and `chat` toolsets", False), ("The `simple` toolset", True)):
        yield f"## {title}\n"
        for _, tool in sorted(TOOLS.items()):
            if (Toolset.SIMPLE in tool.toolsets) == simple:
                yield from _tool(tool)


def _tool(tool: Tool) -> Iterator[str]:
    toolsets = ", ".join(f"`{toolset}`" for toolset in Toolset if toolset in tool.toolsets)
    operations = " or ".join(dict.fromkeys(f"`{one.operation.name}`" for one in tool.forms()))
    yield f"### `{tool.name}`\n\n{tool.description_in(None)}\n"
    yield f"Access: `{tool.operation.access}`. Toolsets: {toolsets}. Operation: {operations}.\n"
    if (schema := tool.schema_in(None))["properties"]:
        yield "| Argument | Type | |\n|---|---|---|"
        yield from _arguments(schema, "")
        yield ""


def _arguments(schema: dict[str, Any], prefix: str) -> Iterator[str]:
    for name, field in schema["properties"].items():
        label = f"**`{prefix}{name}`**" if name in schema.get("required", []) else f"`{prefix}{name}`"
        default = f"Default: {json.dumps(field['default'])}." if "default" in field else ""
        words = " ".join(f"{field.get('description', '')} {default}".replace("|", "\\|").split())
        yield f"| {label} | {_type_of(field)} | {words} |"
        if "properties" in field.get("items", {}):
            yield from _arguments(field["items"], f"{prefix}{name}[].")
        elif "properties" in field:
            yield from _arguments(field, f"{prefix}{name}.")


def _type_of(field: dict[str, Any]) -> str:
    if "enum" in field:
        return " or ".join(f"`{choice}`" for choice in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(_type_of, field["anyOf"]))
    if "items" in field:
        return f"list of {_type_of(field['items'])}"
    return " or ".join(field["type"]) if isinstance(field["type"], list) else str(field["type"])


def _prompts() -> Iterator[str]:
    yield "## Prompts\n\n| Prompt | Argument | |\n|---|---|---|"
    for name, prompt in PROMPTS.items():
        yield f"| `{name}` | {', '.join(f'`{argument}`' for argument in prompt.defaults)} | {prompt.description} |"


def _resources() -> Iterator[str]:
    yield "\n## Resources\n\n| URI | |\n|---|---|"
    for uri, resource in RESOURCES.items():
        yield f"| `{uri}` | {resource.description} |"


if __name__ == "__main__":
    sys.stdout.write(reference())
