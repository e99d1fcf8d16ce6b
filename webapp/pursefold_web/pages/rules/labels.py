"""What the rule editor offers, in words. static/js/rule_editor.js shapes each row from these tables."""

from typing import Any, NamedTuple

from pursefold.domain.rules.labels import DATE_OP_LABELS, FIELD_LABELS, OP_LABELS
from pursefold.domain.rules.model import BUDGET_OPS, FIELDS, LINE_FIELDS, LIST_OPS

# These two are the amount, with a direction.
DIRECTIONS = ("outflow", "inflow")


# Operators that hold their own value, so that none is typed.
WHOLE_OPERATORS: dict[str, tuple[str, bool | None]] = {
    "empty": ("is", None),
    "filled": ("isNot", None),
    "yes": ("is", True),
    "no": ("is", False),
}

# The operator `is` of a date that is written short, by the length of its value.
PERIOD_OPERATORS = {len("2026-03"): "inMonth", len("2026"): "inYear"}

_OPERATORS = OP_LABELS | {
    "inMonth": "is in the month",
    "inYear": "is in the year",
    "empty": "is empty",
    "filled": "is not empty",
    "yes": "yes",
    "no": "no",
}


class ActionKind(NamedTuple):
    """One choice in an action's row."""

    words: str
    fields: dict[str, Any]  # of the action; one that holds its value takes no other
    takes: str | None = None  # a field's name, or "percent"

    @property
    def is_share(self) -> bool:
        return "method" in self.fields

    @property
    def may_aim_at_a_line(self) -> bool:
        return self.is_share or self.takes == "notes" or self.fields.get("field") in LINE_FIELDS


def _setting(field: str, **value: bool | None) -> dict[str, Any]:
    return {"op": "set", "field": field, **value}


def _sharing(method: str) -> dict[str, Any]:
    return {"op": "set-split-amount", "method": method}


ACTION_KINDS = {
    **{
        field: ActionKind(f"Set the {field} to", _setting(field), field)
        for field in ("category", "payee", "notes", "account", "amount", "date")
    },
    "prepend": ActionKind("Put before the notes", {"op": "prepend-notes"}, "notes"),
    "append": ActionKind("Put after the notes", {"op": "append-notes"}, "notes"),
    **{
        f"no_{field}": ActionKind(f"Remove the {field}", _setting(field, value=None))
        for field in ("category", "payee", "notes")
    },
    "cleared": ActionKind("Mark it as cleared", _setting("cleared", value=True)),
    "uncleared": ActionKind("Mark it as uncleared", _setting("cleared", value=False)),
    "schedule": ActionKind("Link it to the schedule", {"op": "link-schedule"}, "schedule"),
    "split_amount": ActionKind("Split off the amount", _sharing("fixed-amount"), "amount"),
    "split_signed": ActionKind("Split off, keeping its sign, the amount", _sharing("signed-amount"), "amount"),
    "split_percent": ActionKind("Split off the percentage", _sharing("fixed-percent"), "percent"),
    "split_rest": ActionKind("Split off the rest", _sharing("remainder")),
    "delete": ActionKind("Delete it", {"op": "delete-transaction"}),
}


def field_of(subject: str) -> str:
    return "amount" if subject in DIRECTIONS else subject


def operators_of(subject: str) -> dict[str, str]:
    field = FIELDS[field_of(subject)]
    operators = list(field.ops)
    if field.kind == "flag":
        operators = ["yes", "no"]
    elif field.kind in ("text", "reference"):
        operators += ["empty", "filled"]
    elif field.kind == "date":
        operators += PERIOD_OPERATORS.values()
    if field.kind == "text":
        operators.sort(key=lambda operator: operator != "contains")
    words = _OPERATORS | (DATE_OP_LABELS if field.kind == "date" else {})
    return {operator: words[operator] for operator in operators}


def values_taken(operator: str) -> int | None:
    """None for any number."""
    if operator in WHOLE_OPERATORS or operator in BUDGET_OPS:
        return 0
    return None if operator in LIST_OPS else 2 if operator == "isbetween" else 1


def tables_for_script() -> dict[str, Any]:
    return {
        "tests": {subject: list(operators_of(subject).items()) for subject in FIELD_LABELS},
        "counts": {operator: values_taken(operator) for operator in _OPERATORS},
        "actions": {
            name: {"takes": kind.takes, "isShare": kind.is_share, "mayAimAtALine": kind.may_aim_at_a_line}
            for name, kind in ACTION_KINDS.items()
        },
    }
