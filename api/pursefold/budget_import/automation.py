"""Carrying a file's rules and schedules into a new budget."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from pursefold.budget_import.limits import Scale, fit_name, fit_text, number_repeats
from pursefold.domain import limits
from pursefold.domain.approximate import NEAR_DAYS, midpoint, range_around
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message, message
from pursefold.domain.occurrences import Occurrences
from pursefold.domain.rules.model import AMOUNT_METHODS, Action, Condition, Rule
from pursefold.domain.rules.retargeting import retargeted
from pursefold.domain.text import name_key, quoted
from pursefold.formats.import_warnings import WarningKind, Warnings, named
from pursefold.formats.records import BudgetFile, ScheduleRecord, TransactionRecord, reference_to
from pursefold.rules.queries import REFERENCE_COLUMNS, reference_column, rule_columns
from pursefold.rules.views import warnings_for
from pursefold.store.tables.automation import RuleReference, Schedule, StoredRule
from pursefold.store.tables.base import LedgerRow
from pursefold.store.tables.ledger import Account, Category, Group, Payee

Ids = dict[type[LedgerRow], dict[str | None, str]]
Insert = Callable[[type[LedgerRow], Sequence[str], Sequence[tuple[Any, ...]]], list[str]]

_KINDS: dict[type[LedgerRow], str] = {
    Account: "account",
    Category: "category",
    Group: "category_group",
    Payee: "payee",
    Schedule: "schedule",
}
_PAYMENT_REACH_DAYS = 7


class AutomationWarning(WarningKind):
    AUTOMATION_PAST_LIMIT = message(
        "Rules after the first {rules:,}, and schedules after {schedules:,}, are left out.",
        rules=limits.RULES_PER_BUDGET,
        schedules=limits.SCHEDULES_PER_BUDGET,
    )
    AUTOMATION_AMOUNT = message(
        "A rule or schedule whose amount is out of range, or too fine for the currency, is left out."
    )
    RULE_LEFT_OUT = message(
        "A rule is left out if it has no condition or no action, or depends on something that is gone."
    )
    RULE_NARROWED = message("A rule lost the part that names something which is gone.")
    RULE_PART_NOT_RUN = message("A rule is kept, but its template, formula or pattern does not run here.")


def fit_automation(file: BudgetFile, scale: Scale, today: dt.date) -> None:
    """Alters the records in place, and tells each payment which date it pays."""
    automation, warnings = file.automation, file.warnings
    warnings.add(AutomationWarning.AUTOMATION_PAST_LIMIT, count=len(automation.rules[limits.RULES_PER_BUDGET :]))
    warnings.add(
        AutomationWarning.AUTOMATION_PAST_LIMIT, count=len(automation.schedules[limits.SCHEDULES_PER_BUDGET :])
    )
    automation.rules = list(_fitted_rules(automation.rules[: limits.RULES_PER_BUDGET], scale, warnings))
    automation.schedules = list(_fitted_schedules(automation.schedules[: limits.SCHEDULES_PER_BUDGET], scale, warnings))
    number_repeats(sorted(automation.schedules, key=lambda schedule: schedule.ended), warnings)
    for schedule in automation.schedules:
        schedule.next_date = schedule.next_date or today
    due_dates = {one.key: _due_date_finder(one, one.next_date or today) for one in automation.schedules}

    def with_due_date(record: TransactionRecord) -> TransactionRecord:
        if record.schedule in due_dates:
            record.due_date = due_dates[record.schedule](record.date)
        return record

    file.transactions = map(with_due_date, file.transactions)


def write_automation(file: BudgetFile, today: dt.date, ids: Ids, insert: Insert) -> None:
    """After the lists, whose `ids` it adds the schedules' to, and before the transactions."""
    schedules = file.automation.schedules
    schedule_ids = _insert_all(insert, Schedule, [_schedule_columns(one, today, ids) for one in schedules])
    ids[Schedule] = {one.key: id_ for one, id_ in zip(schedules, schedule_ids, strict=True)}

    rules = list(_with_our_ids(file.automation.rules, ids_by_reference(ids), file.warnings))
    rule_ids = _insert_all(insert, StoredRule, [rule_columns(one) | {"position": at} for at, one in enumerate(rules)])
    references = [
        {**dict.fromkeys(REFERENCE_COLUMNS.values()), "rule_id": rule_id, reference_column(id_): id_}
        for rule, rule_id in zip(rules, rule_ids, strict=True)
        for id_ in rule.ids
    ]
    _insert_all(insert, RuleReference, references)


def ids_by_reference(ids: Ids) -> dict[str, str]:
    return {reference_to(kind, key): id_ for model, kind in _KINDS.items() for key, id_ in ids[model].items()}


def _fitted_rules(rules: Sequence[Rule], scale: Scale, warnings: Warnings) -> Iterator[Rule]:
    def condition(one: Condition) -> Condition:
        if one.field != "amount":
            return one
        return replace(one, value=list(map(scale, one.value)) if one.op == "isbetween" else scale(one.value))

    def action(one: Action) -> Action:
        if not one.not_run and (one.field == "amount" or one.method in AMOUNT_METHODS):
            return replace(one, value=scale(one.value))
        return (
            replace(one, value=fit_name(one.value, warnings)) if one.field == "payee_name" and not one.not_run else one
        )

    for rule in rules:
        try:
            yield replace(
                rule, conditions=tuple(map(condition, rule.conditions)), actions=tuple(map(action, rule.actions))
            )
        except InvalidInput:
            warnings.add(AutomationWarning.AUTOMATION_AMOUNT, _sketch(rule))


def _fitted_schedules(
    schedules: Sequence[ScheduleRecord], scale: Scale, warnings: Warnings
) -> Iterator[ScheduleRecord]:
    for schedule in schedules:
        try:
            amounts = tuple(map(scale, schedule.amounts))
        except InvalidInput:
            warnings.add(AutomationWarning.AUTOMATION_AMOUNT, named(schedule.name))
        else:
            name, notes = fit_name(schedule.name, warnings), fit_text(schedule.notes, warnings)
            yield replace(schedule, name=name, notes=notes, amounts=amounts)


def _due_date_finder(schedule: ScheduleRecord, next_date: dt.date) -> Callable[[dt.date], dt.date | None]:
    """As in Actual, the first payment on or about the next date pays that, however late. Others pay the nearest."""
    paid: dict[dt.date, str] = {}
    occurrences = Occurrences(schedule.recurrence, limits.FIRST_DAY, paid, ())
    upcoming = next(occurrences.dates(next_date), None)
    early = dt.timedelta(days=0 if schedule.exact_date or schedule.auto_post else NEAR_DAYS)

    def pay(day: dt.date) -> dt.date | None:
        is_next = upcoming and upcoming not in paid and day >= upcoming - early
        if due_date := upcoming if is_next else occurrences.open_date_near(day, _PAYMENT_REACH_DAYS):
            paid[due_date] = schedule.key
        return due_date

    return pay


def _schedule_columns(schedule: ScheduleRecord, today: dt.date, ids: Ids) -> dict[str, Any]:
    low, high = min(schedule.amounts), max(schedule.amounts)
    amount = midpoint(low, high)
    low, high = range_around(amount) if schedule.approximate else (low, high)
    return {
        "name": schedule.name,
        "key": name_key(schedule.name),
        "account_id": ids[Account].get(schedule.account),
        "transfer_account_id": ids[Account].get(schedule.transfer_account),
        "payee_id": ids[Payee].get(schedule.payee),
        "category_id": ids[Category].get(schedule.category),
        "notes": schedule.notes,
        "amount": amount,
        "min_amount": low,
        "max_amount": high,
        "recurrence": schedule.recurrence.to_json(),
        "exact_date": schedule.exact_date,
        "open_from": str(schedule.next_date),
        "skipped": [],
        "ended": schedule.ended,
        "posts_from": str(today) if schedule.auto_post else None,
    }


def _with_our_ids(rules: Sequence[Rule], known: Mapping[str, str], warnings: Warnings) -> Iterator[Rule]:
    for rule in rules:
        kept = retargeted(rule, known.get)
        if kept is None:
            warnings.add(AutomationWarning.RULE_LEFT_OUT, _sketch(rule))
            continue
        if not rule.ids <= known.keys():
            warnings.add(AutomationWarning.RULE_NARROWED, _sketch(rule))
        for warning in warnings_for(kept):
            warnings.add(AutomationWarning.RULE_PART_NOT_RUN, warning)
        yield kept


def _sketch(rule: Rule) -> Message:
    """Enough to find a rule by, in the app that it came from."""
    conditions = [
        f"{one.field} {one.op} {quoted(one.value) if isinstance(one.value, str) and not one.ids else '…'}"
        for one in rule.conditions
    ]
    actions = [f"{one.op} {one.field}" if one.field else one.op for one in rule.actions]
    nothing = message("nothing")
    return message("if {conditions}, then {actions}", conditions=conditions or nothing, actions=actions or nothing)


def _insert_all(insert: Insert, model: type[LedgerRow], rows: Sequence[dict[str, Any]]) -> list[str]:
    """A bulk insert converts nothing, so JSON goes in as its text."""
    values = [
        tuple(to_json(value).decode() if isinstance(value, list | dict) else value for value in row.values())
        for row in rows
    ]
    return insert(model, list(rows[0]), values) if rows else []
