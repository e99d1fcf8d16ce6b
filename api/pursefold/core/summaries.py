"""Sentences for the change log."""

from typing import Any

from pursefold.core.guards import Fields
from pursefold.domain.messages import Message, joined, message
from pursefold.store.tables.base import NamedRow


def edit_summary(model: type[NamedRow], row: NamedRow, fields: Fields) -> Message:
    return message(
        "Changed the {noun} {name:q}: {fields}", noun=model.noun, name=row.name, fields=listed_fields(fields)
    )


def listed_fields(fields: Fields) -> Message:
    """Pass amounts and dates as such, not as text, so that a page can write them its own way."""
    return joined([_field(name.replace("_", " "), value) for name, value in fields.items()], ", ") or message("nothing")


def _field(name: str, value: Any) -> str:
    match value:
        case bool():
            return name if value else message("not {name}", name=name)
        case None | []:
            return message("no {name}", name=name)
        case list():
            return joined([name, *(message("{text:q}", text=text) for text in value)])
        case Message():
            return message('{name} "{value}"', name=name, value=value)
        case str():
            return message("{name} {text:q}", name=name, text=value if len(value) <= 80 else value[:79] + "…")
    return message("{name} {value}", name=name, value=value)
