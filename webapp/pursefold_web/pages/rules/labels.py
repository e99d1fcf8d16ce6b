"""What the rule editor offers, in words. static/js/rule_editor.js shapes each row from these tables."""

from typing import Any, NamedTuple

from pursefold.domain.rules.model import BUDGET_OPS, FIELDS, LINE_FIELDS, LIST_OPS

# These two are the amount, with a direction.
DIRECTIONS = ("outflow", "inflow")

SUBJECTS = {
    "imported_payee": "Text from the bank",
    "payee": "Payee",
    "outflow": "Money out",
    "inflow": "Money in",
    "amount": "Signed amount",
    "account": "Account",
    "notes": "Notes",
    "category": "Category",
    "category_group": "Category group",
    "date": "Date",
    "payee_name": "Payee's name",
    "schedule": "Schedule",
    "cleared": "Cleared",
    "reconciled": "Reconciled",
    "transfer": "Transfer",
    "parent": "Split",
}

# Tests that hold their own value, so that none is typed.
WHOLE_TESTS: dict[str, tuple[str, bool | None]] = {
    "empty": ("is", None),
    "filled": ("isNot", None),
    "yes": ("is", True),
    "no": ("is", False),
}

# The test `is` of a date that is written short, by the length of its value.
PERIOD_TESTS = {len("2026-03"): "inMonth", len("2026"): "inYear"}

_TESTS = {
    "is": "is",
    "inMonth": "is in the month",
    "inYear": "is in the year",
    "isNot": "is not",
    "oneOf": "is one of",
    "notOneOf": "is none of",
    "contains": "contains",
    "doesNotContain": "does not contain",
    "matches": "matches the pattern",
    "hasTags": "has all the tags",
    "hasAnyTag": "has any of the tags",
    "isapprox": "is about",
    "isbetween": "is between",
    "gt": "is more than",
    "gte": "is at least",
    "lt": "is less than",
    "lte": "is at most",
    "onBudget": "is on budget",
    "offBudget": "is off budget",
    "empty": "is empty",
    "filled": "is not empty",
    "yes": "yes",
    "no": "no",
}
_TESTS_OF_DATES = {"gt": "is after", "gte": "is on or after", "lt": "is before", "lte": "is on or before"}


class Deed(NamedTuple):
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


DEEDS = {
    **{
        field: Deed(f"Set the {field} to", _setting(field), field)
        for field in ("category", "payee", "notes", "account", "amount", "date")
    },
    "prepend": Deed("Put before the notes", {"op": "prepend-notes"}, "notes"),
    "append": Deed("Put after the notes", {"op": "append-notes"}, "notes"),
    **{
        f"no_{field}": Deed(f"Remove the {field}", _setting(field, value=None))
        for field in ("category", "payee", "notes")
    },
    "cleared": Deed("Mark it as cleared", _setting("cleared", value=True)),
    "uncleared": Deed("Mark it as uncleared", _setting("cleared", value=False)),
    "schedule": Deed("Link it to the schedule", {"op": "link-schedule"}, "schedule"),
    "split_amount": Deed("Split off the amount", _sharing("fixed-amount"), "amount"),
    "split_signed": Deed("Split off, keeping its sign, the amount", _sharing("signed-amount"), "amount"),
    "split_percent": Deed("Split off the percentage", _sharing("fixed-percent"), "percent"),
    "split_rest": Deed("Split off the rest", _sharing("remainder")),
    "delete": Deed("Delete it", {"op": "delete-transaction"}),
}


def field_of(subject: str) -> str:
    return "amount" if subject in DIRECTIONS else subject


def tests_of(subject: str) -> dict[str, str]:
    field = FIELDS[field_of(subject)]
    tests = list(field.ops)
    if field.kind == "flag":
        tests = ["yes", "no"]
    elif field.kind in ("text", "reference"):
        tests += ["empty", "filled"]
    elif field.kind == "date":
        tests += PERIOD_TESTS.values()
    if field.kind == "text":
        tests.sort(key=lambda test: test != "contains")
    words = _TESTS | (_TESTS_OF_DATES if field.kind == "date" else {})
    return {test: words[test] for test in tests}


def values_taken(test: str) -> int | None:
    """None for any number."""
    if test in WHOLE_TESTS or test in BUDGET_OPS:
        return 0
    return None if test in LIST_OPS else 2 if test == "isbetween" else 1


def tables_for_script() -> dict[str, Any]:
    return {
        "tests": {subject: list(tests_of(subject).items()) for subject in SUBJECTS},
        "counts": {test: values_taken(test) for test in _TESTS},
        "deeds": {
            name: {"takes": deed.takes, "isShare": deed.is_share, "mayAimAtALine": deed.may_aim_at_a_line}
            for name, deed in DEEDS.items()
        },
    }
