"""Sentences for the change log."""

from typing import Any

from pursefold.core.guards import Fields
from pursefold.domain.text import quoted
from pursefold.store.tables.base import NamedRow


def edit_summary(model: type[NamedRow], row: NamedRow, fields: Fields) -> str:
    return f"Changed the {model.noun} {quoted(row.name)}: {listed_fields(fields)}"


def listed_fields(fields: Fields) -> str:
    return ", ".join(_field(name.replace("_", " "), value) for name, value in fields.items()) or "nothing"


def _field(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return name if value else f"not {name}"
    if value is None or value == []:
        return f"no {name}"
    if isinstance(value, list):
        return f"{name} {' '.join(map(quoted, value))}"
    if isinstance(value, str):
        return f"{name} {quoted(value if len(value) <= 80 else value[:79] + '…')}"
    return f"{name} {value}"
