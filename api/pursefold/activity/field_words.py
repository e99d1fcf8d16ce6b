"""A logged field as a page shows it. Programs get its stored name and value."""

import calendar
import datetime as dt
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from pursefold.core.context import Context
from pursefold.domain.ids import looks_like_id
from pursefold.domain.messages import Message, joined, message
from pursefold.domain.recurrence import WEEKDAYS
from pursefold.domain.rules.model import Action, Condition
from pursefold.ledger.recurrences import recurrence_view
from pursefold.rules.summaries import action_words, condition_words
from pursefold.rules.views import action_view, condition_view

# Any other is its stored name, with spaces.
_LABELS = {
    "conditions": message("If"),
    "actions": message("Then"),
    "match": message("Conditions that must hold"),
    "imported_id": message("Bank's reference"),
    "imported_payee": message("Text from the bank"),
    "transfer_id": message("Transfer with"),
    "budget_amount": message("In the budget's currency"),
    "recurrence": message("Repeats"),
    "open_from": message("Unpaid from"),
    "posts_from": message("Added automatically from"),
    "min_amount": message("At least"),
    "max_amount": message("At most"),
    "cap": message("Limit"),
    "repeat_months": message("Months between repeats"),
    "query": message("Filter"),
    "counted": message("Counts as income"),
    "open": message("Takes new categories from the simple toolset"),
    "income": message("For income"),
    "enabled": message("Carries over"),
    "starting_amount": message("Starting balance"),
    "debt_category_id": message("Envelope for its debt"),
    "due_day": message("Payment is due on day"),
    "interest_rate": message("Interest in percent a year"),
    "month_start_day": message("Months start on day"),
    "mode": message("Kind of budget"),
    "snoozed_months": message("Snoozed in"),
    "fetched": message("Downloaded"),
}


def label_of(name: str) -> Message:
    return _LABELS.get(name) or message(name.removesuffix("_id").replace("_", " ").capitalize())


def ids_inside(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from ids_inside(part)
    elif isinstance(value, str) and looks_like_id(value):
        yield value


def value_in_words(context: Context, name: str, value: Any, names: Mapping[str, str]) -> Any:
    """`names` has an answer for every id."""
    match name:
        case _ if value is None or value == []:
            return None
        case "conditions":
            return joined([condition_words(condition_view(context, Condition(**one), names)) for one in value], "; ")
        case "actions":
            return joined([action_words(action_view(context, Action(**one), names)) for one in value], "; ")
        case "recurrence":
            return recurrence_view(value).describe()
        case "skipped":
            return message("{date}", date=list(map(dt.date.fromisoformat, value)))
        case "snoozed_months":
            return message("{month:month}", month=value.split(","))
        case "weekdays":
            return joined([message(calendar.day_name[WEEKDAYS.index(day)]) for day in value.split(",")], ", ")
        case "query":
            return joined([_filter_words(key, text, names) for key, text in value.items()], "; ")
        case "kind" | "mode" | "stage" | "match":
            return message(value.replace("_", " "))
    return names[value] if name.endswith("_id") and name != "imported_id" and looks_like_id(value) else value


def _filter_words(key: str, text: str, names: Mapping[str, str]) -> Message:
    """A filter keeps what was typed, which for a date may be words."""
    value: Any = names[text] if looks_like_id(text) else text
    with suppress(ValueError, InvalidOperation):
        if key.endswith("_date"):
            value = dt.date.fromisoformat(text)
        elif key.endswith("_amount"):
            value = Decimal(text)
        elif text == "1" and key not in ("search", "notes_contains"):
            return label_of(key)
    return message("{label}: {value}", label=label_of(key), value=value)
