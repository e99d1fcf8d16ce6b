"""The tool table. A tool is an operation, a name, and a function that puts its result into words.

A tool may have more forms, each with an operation of its own. The arguments of a call decide which one runs.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict, TypeVar, Unpack

from pydantic import BaseModel, ConfigDict

from pursefold.core.models import Request, parse_request
from pursefold.core.operation import Operation
from pursefold.core.tool_schemas import compact_schema, undescribed
from pursefold.domain.access import Toolset
from pursefold.domain.errors import InvalidInput

ResultT = TypeVar("ResultT", bound=BaseModel)

FULL = frozenset({Toolset.FULL})
CHAT = frozenset({Toolset.FULL, Toolset.CHAT})
SIMPLE = frozenset({Toolset.SIMPLE})

DECLARED_TOOLS: dict[str, "Tool"] = {}
_OTHER_FORMS: dict[str, list["Tool"]] = {}


class Options(TypedDict, total=False):
    """How a tool departs from its operation."""

    only: Collection[str]  # the arguments to keep
    leave_out: Collection[str]
    rename: Mapping[str, str]  # from the request's field to the argument
    require: Collection[str]  # arguments that the request itself can do without
    flag: str  # a boolean argument that does nothing but choose this form
    edits: bool  # It needs one of its optional arguments.
    title: str  # By default, its name in words.
    description: str
    hints: Mapping[str, str]  # descriptions of arguments, in place of the request's
    terse: bool  # Its arguments have no descriptions, because they are those of a tool that it names.
    destructive: bool  # A write is, unless it only adds.
    previews: bool  # It takes `dry_run`.
    translate: Callable[[dict[str, Any]], dict[str, Any]]  # from the arguments to the request's fields
    repairs: bool  # It needs only read access, yet may write derived data.


@dataclass(frozen=True)
class Tool:
    name: str
    operation: Operation[Any, Any]
    describe: Callable[[Any], str]
    toolsets: frozenset[Toolset]
    options: Options

    @property
    def title(self) -> str:
        return self.options.get("title", self.name.replace("_", " ").capitalize())

    @property
    def description(self) -> str:
        return self.options.get("description", self.operation.description)

    @cached_property
    def request_type(self) -> type[Request]:
        """Renaming by alias lets the schema and the error messages use the argument's name."""
        model: type[Request] = self.operation.request_type
        if not (names := self.options.get("rename")):
            return model
        config = ConfigDict(alias_generator=lambda name: names.get(name, name))
        return type(model.__name__, (model,), {"model_config": config, "__module__": __name__})

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = compact_schema(self.request_type, self.options.get("leave_out", ()), self.options.get("hints", {}))
        if self.options.get("terse"):
            schema = undescribed(schema)
        if only := self.options.get("only"):
            schema["properties"] = {name: one for name, one in schema["properties"].items() if name in only}
        if self.options.get("previews"):
            schema["properties"]["dry_run"] = {"type": "boolean"}
        if self.operation.writes:
            schema["properties"]["request_id"] = {"type": "string"}
        if flag := self.options.get("flag"):
            schema["properties"][flag] = {"type": "boolean"}
        if required := [*self.options.get("require", ()), *filter(None, [flag])]:
            schema["required"] = [*schema.get("required", []), *required]
        return schema

    def forms(self, toolset: Toolset | None = None) -> list["Tool"]:
        others = _OTHER_FORMS.get(self.name, [])
        return [self, *(one for one in others if toolset is None or toolset in one.toolsets)]

    def description_in(self, toolset: Toolset | None) -> str:
        added = (one.options.get("description") for one in self.forms(toolset)[1:])
        return " ".join([self.description, *filter(None, added)])

    def schema_in(self, toolset: Toolset | None) -> dict[str, Any]:
        """The arguments of all its forms. One is required only if each form needs it."""
        schemas = [one.schema for one in self.forms(toolset)]
        fields: dict[str, Any] = {}
        for schema in schemas:
            fields |= {name: field for name, field in schema["properties"].items() if name not in fields}
        required = [name for name in fields if all(name in schema.get("required", ()) for schema in schemas)]
        return {"type": "object", "properties": fields} | ({"required": required} if required else {})

    def parse(self, arguments: Mapping[str, Any], toolset: Toolset) -> tuple["Tool", Request]:
        """The first form that takes all these arguments, and its request."""
        forms, known = self.forms(toolset), self.schema_in(toolset)["properties"]
        if unknown := [name for name in arguments if name not in known]:
            raise InvalidInput(
                "{name} has no argument {unknown:q}. It takes: {known}.",
                name=self.name,
                unknown=unknown[0],
                known=", ".join(known) or "no arguments",
            )
        flags = {one.options.get("flag") for one in forms}
        # Models send null for arguments that they mean to leave out, so it must not clear a field.
        given = {name: one for name, one in _without_nulls(arguments).items() if name not in flags or one is not False}
        for one in forms:
            if given.keys() <= one.schema["properties"].keys():
                return one, one._request_from(given)
        raise InvalidInput(
            "These arguments do not go together in one call of {name}. It takes either {choices}.",
            name=self.name,
            choices="; or ".join(", ".join(one.schema["properties"]) or "none" for one in forms),
        )

    def _request_from(self, given: dict[str, Any]) -> Request:
        if not isinstance(given.pop("request_id", ""), str):
            raise InvalidInput("request_id: must be text.")
        if missing := [name for name in self.options.get("require", ()) if name not in given]:
            raise InvalidInput("{missing}: Field required.", missing=missing[0])
        if self.options.get("edits") and given.keys() <= {*self.schema.get("required", ()), "unlock", "dry_run"}:
            raise InvalidInput('Nothing was changed: name a field to change. Null is no value; "" clears a field.')
        if (flag := self.options.get("flag")) and given.pop(flag, None) is not True:
            raise InvalidInput("{flag}: must be true for these arguments.", flag=flag)
        if not isinstance(given.pop("dry_run", False), bool):
            raise InvalidInput("dry_run: must be true or false.")
        return parse_request(self.request_type, self.options.get("translate", dict)(given))


def tool(
    name: str, operation: Operation[Any, ResultT], toolsets: frozenset[Toolset], **options: Unpack[Options]
) -> Callable[[Callable[[ResultT], str]], Callable[[ResultT], str]]:
    """The arguments, the description and the access all come from the operation."""

    def register(describe: Callable[[ResultT], str]) -> Callable[[ResultT], str]:
        DECLARED_TOOLS[name] = Tool(name, operation, describe, toolsets, options)
        return describe

    return register


def form(
    name: str, operation: Operation[Any, ResultT], toolsets: frozenset[Toolset], **options: Unpack[Options]
) -> Callable[[Callable[[ResultT], str]], Callable[[ResultT], str]]:
    """Widens the tool of this name, whose access it must share. A description is added to the tool's."""

    def register(describe: Callable[[ResultT], str]) -> Callable[[ResultT], str]:
        _OTHER_FORMS.setdefault(name, []).append(Tool(name, operation, describe, toolsets, options))
        return describe

    return register


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
