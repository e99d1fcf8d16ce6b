"""Argument schemas, cut to what a model needs: the whole tool list goes into every conversation."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

# The server enforces lengths, and says so when one is passed.
_NOISE = {"title", "maxLength", "$defs"}


def compact_schema(model: type[BaseModel], leave_out: Collection[str] = ()) -> dict[str, Any]:
    """Valid JSON Schema 2020-12 with no references, which some clients do not follow.

    `leave_out` names arguments, or as "rows.notes" the fields of a list's items.
    """
    schema = model.model_json_schema()
    schema.pop("description", None)
    schema = _compact(schema, schema.get("$defs", {}))
    for path in leave_out:
        argument, _, field = path.rpartition(".")
        del (schema["properties"][argument]["items"] if argument else schema)["properties"][field]
    return schema


def _compact(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    if reference := node.pop("$ref", None):
        return _compact(definitions[reference.rpartition("/")[2]] | node, definitions)
    if choices := [choice for choice in node.pop("anyOf", []) if choice != {"type": "null"}]:
        if len(choices) == 1:
            return _compact(choices[0] | node, definitions)
        node["anyOf"] = [_compact(choice, definitions) for choice in choices]
    if "properties" in node:
        node["properties"] = {name: _compact(field, definitions) for name, field in node["properties"].items()}
    if "items" in node:
        node["items"] = _compact(node["items"], definitions)
    if not node.get("default"):
        node.pop("default", None)
    return {key: value for key, value in node.items() if key not in _NOISE}
