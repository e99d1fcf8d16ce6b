"""A schedule as its form has it, and back. The form has sizes and a direction where a schedule has signed amounts."""

import re
from decimal import Decimal
from typing import Any

from pursefold.accounts.service import get_account
from pursefold.core.context import Context
from pursefold.domain.approximate import range_around
from pursefold.domain.recurrence import WEEKDAYS
from pursefold.ledger.recurrences import PatternView, RecurrenceFields, pattern_words, recurrence_from
from pursefold.ledger.requests import OneAccount
from pursefold.schedules.views import ScheduleView
from pursefold_web.ui.date_fields import optional_date, typed_date
from pursefold_web.ui.forms import FieldError, Form, blaming
from pursefold_web.ui.pages import money
from pursefold_web.ui.payee_fields import payee_to_edit, with_typed_payees
from pursefold_web.ui.writes import typed_amount, typed_notes

# As a calendar's rule has it: 15 for a day of the month, -1 for the last, 2FR for the second Friday.
_PATTERN = re.compile(rf"(-?[0-9]{{1,2}})({'|'.join(WEEKDAYS)})?")
_USUAL_PATTERNS = [
    *(PatternView(nth=nth, weekday=None) for nth in (*range(1, 32), -1)),
    *(PatternView(nth=nth, weekday=weekday) for nth in (1, 2, 3, 4, -1) for weekday in WEEKDAYS),
]


def values_of(context: Context, schedule: ScheduleView) -> dict[str, Any]:
    sign, recurrence = 1 if schedule.amount > 0 else -1, schedule.recurrence
    currency = context.currency_of(schedule.account_id)
    amount, *ends = map(currency.to_minor, (schedule.amount, schedule.min_amount, schedule.max_amount))
    match = "exact" if ends[0] == ends[1] else "about" if tuple(ends) == range_around(amount) else "range"
    low, high = sorted(end * sign + 0 for end in (schedule.min_amount, schedule.max_amount))
    return {
        **schedule.model_dump(include={"name", "notes", "exact_date", "auto_post"}),
        **recurrence.model_dump(exclude={"patterns"}),
        "account": schedule.account_id,
        "payee": payee_to_edit(schedule.payee, schedule.transfer_account_id),
        "category": schedule.category_id,
        "direction": "in" if sign > 0 else "out",
        "amount": money(abs(schedule.amount)),
        "match": match,
        "min_amount": money(low) if match == "range" else None,
        "max_amount": money(high) if match == "range" else None,
        "pattern": [_code(pattern) for pattern in recurrence.patterns],
    }


def pattern_options(schedule: ScheduleView | None) -> dict[str, str]:
    patterns = [*_USUAL_PATTERNS, *(schedule.recurrence.patterns if schedule else [])]
    return {_code(pattern): pattern_words(pattern) for pattern in patterns}


def fields_from(context: Context, form: Form) -> dict[str, Any]:
    """What a new schedule and an edit have alike."""
    if not form["account"]:
        raise FieldError("account", "Choose the account.")
    fields = {
        **{name: form[name] for name in ("name", "account")},
        **{name: form[name].strip() or None for name in ("payee", "category")},
        **{name: name in form for name in ("exact_date", "auto_post")},
        **_amounts(context, form),
        "notes": typed_notes(form),
        "recurrence": _recurrence(context, form),
    }
    return with_typed_payees(context, fields, form["account"])


def _amounts(context: Context, form: Form) -> dict[str, Any]:
    with blaming("account"):
        currency = context.currency_of(get_account.within(context, form.parse(OneAccount, "account")).id)

    def typed(name: str) -> Decimal:
        if not form[name].strip():
            raise FieldError(name, "Type an amount.")
        return typed_amount(form, name, currency)

    sign = 1 if form["direction"] == "in" else -1
    amount = sign * abs(typed("amount"))
    if form["match"] != "range":
        return {"amount": amount, "approximate": form["match"] == "about"}
    ends = [typed("min_amount"), typed("max_amount")]
    sizes = [-end for end in ends] if max(ends) <= 0 else ends  # Money out may be typed with its minus.
    low, high = sorted(sign * size for size in sizes)
    return {"amount": amount, "min_amount": low, "max_amount": high}


def _recurrence(context: Context, form: Form) -> RecurrenceFields:
    """The form hides the fields that its frequency has no use for, but sends them all the same."""
    fields: dict[str, Any] = {}
    if form["frequency"] != "once":
        fields = {name: form[name] for name in ("interval", "weekend", "count") if form[name]}
        if until := optional_date(form, "until"):
            fields["until"] = until
    if form["frequency"] == "monthly":
        found = filter(None, map(_PATTERN.fullmatch, form.all("pattern")))
        fields["patterns"] = [{"nth": pattern[1], "weekday": pattern[2]} for pattern in found]
    recurrence = form.parse(RecurrenceFields, "frequency", start=typed_date(form, "start"), **fields)
    with blaming(next((name for name in ("count", "until") if name in fields), "start")):
        recurrence_from(context, recurrence)
    return recurrence


def _code(pattern: PatternView) -> str:
    return f"{pattern.nth}{pattern.weekday or ''}"
