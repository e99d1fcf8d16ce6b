"""Argument schemas, cut to what a model needs: the whole tool list goes into every conversation."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import BaseModel

# The server enforces lengths, and says so when one is passed.
_NOISE = {"title", "maxLength", "maxItems", "$defs"}
# The server's instructions say these once for all tools, and an error says so where one matters.
_SAID_ONCE = {"This month by default.", "Today by default.", "Needed if it is reconciled."}


def compact_schema(model: type[BaseModel], leave_out: Collection[str], hints: Mapping[str, str]) -> dict[str, Any]:
    """Valid JSON Schema 2020-12 with no references, which some clients do not follow.

    `leave_out` names arguments, or as "splits.notes" the fields of a list's items or of an object. `hints` replaces the
    descriptions of those that it names.
    """
    schema = model.model_json_schema()
    schema.pop("description", None)
    schema = _compact(schema, schema.get("$defs", {}))
    for path in leave_out:
        fields, name = _place_of(schema, path)
        del fields[name]
    for path, hint in hints.items():
        fields, name = _place_of(schema, path)
        fields[name] = _described(fields[name], hint)
    return schema


def undescribed(node: dict[str, Any]) -> dict[str, Any]:
    node = _described(node, "")
    if "properties" in node:
        node["properties"] = {name: undescribed(field) for name, field in node["properties"].items()}
    if "items" in node:
        node["items"] = undescribed(node["items"])
    if "anyOf" in node:
        node["anyOf"] = list(map(undescribed, node["anyOf"]))
    return node


def _place_of(schema: dict[str, Any], path: str) -> tuple[dict[str, Any], str]:
    *parents, name = path.split(".")
    for parent in parents:
        schema = schema["properties"][parent]
        schema = schema.get("items", schema)
    return schema["properties"], name


def _described(node: dict[str, Any], description: str) -> dict[str, Any]:
    bare = {key: value for key, value in node.items() if key != "description"}
    return bare | {"description": " ".join(description.split())} if description else bare


def _compact(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    if reference := node.pop("$ref", None):
        return _compact(definitions[reference.rpartition("/")[2]] | node, definitions)
    if choices := _choices(node, definitions):
        if len(choices) == 1:
            return _compact(choices[0] | node, definitions)
        node["anyOf"] = choices
    if "properties" in node:
        node["properties"] = {name: _compact(field, definitions) for name, field in node["properties"].items()}
    if "items" in node:
        node["items"] = _compact(node["items"], definitions)
    if not node.get("default"):
        node.pop("default", None)
    if node.get("additionalProperties") is False:  # The server refuses an unknown argument, and lists the known ones.
        del node["additionalProperties"]
    description = node.get("description", "")
    node = {key: value for key, value in node.items() if key not in _NOISE}
    return _described(node, "" if description in _SAID_ONCE else description)


def _choices(node: dict[str, Any], definitions: dict[str, Any]) -> list[dict[str, Any]]:
    """Takes a union out of the node. Null is left out, and plain types become one list of types."""
    members = [_compact(one, definitions) for one in [*node.pop("anyOf", []), *node.pop("oneOf", [])]]
    members = [one for one in members if one != {"type": "null"}]
    plain = [one["type"] for one in members if one.keys() == {"type"}]
    if len(plain) < 2:
        return members
    types = dict.fromkeys(name for one in plain for name in (one if isinstance(one, list) else [one]))
    return [{"type": list(types)}, *(one for one in members if one.keys() != {"type"})]
