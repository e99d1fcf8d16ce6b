"""What people call the fields and operators of a rule."""

from pursefold.domain.messages import Message, by_reader, message

FIELD_LABELS = {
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
OP_LABELS = {
    "is": "is",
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
}
DATE_OP_LABELS = {"gt": "is after", "gte": "is on or after", "lt": "is before", "lte": "is on or before"}


def field_label(field: str) -> Message:
    """For the middle of a sentence. Programs get the field's own name."""
    return by_reader(programs=field, people=message(FIELD_LABELS[field].lower()))


def op_label(op: str, field: str) -> Message:
    labels = OP_LABELS | DATE_OP_LABELS if field == "date" else OP_LABELS
    return by_reader(programs=op, people=message(labels[op]))
