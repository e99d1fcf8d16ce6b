"""Rules and schedules. A schedule's substance is in a rule of its own."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pursefold.domain.messages import message
from pursefold.domain.recurrence import Recurrence
from pursefold.domain.rules.model import FIELDS, SEARCH_OPS, Action, Condition, Rule
from pursefold.formats.actual.lists import LIVE
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.rules import rule_from
from pursefold.formats.actual.values import day_of
from pursefold.formats.databases import FLAG, RAW, TEXT, Tables
from pursefold.formats.import_warnings import named
from pursefold.formats.records import BudgetFile, Named, ScheduleRecord, reference_to

_Found = tuple[str, Named]  # a record with its kind

# The conditions that make up a schedule.
_SCHEDULE_OPS = {
    "payee": ("is",),
    "account": ("is",),
    "amount": ("is", "isapprox", "isbetween"),
    "date": ("is", "isapprox"),
}


def read_automation(tables: Tables, file: BudgetFile) -> None:
    columns = dict.fromkeys(("id", "stage", "conditions_op", "conditions", "actions"), TEXT)
    rules = {row.id: row for row in tables.rows("rules", LIVE, "id", **columns, tombstone=FLAG)}
    read = partial(rule_from, refer=file.automation.reference)
    _read_schedules(tables, rules, read, file)
    for row in rules.values():
        try:
            rule = read(row)
        except ValueError:
            file.warnings.add(Quirk.RULE_UNREADABLE, named((row.conditions or "")[:200]))
            continue
        file.automation.rules.append(rule)
        for one in rule.conditions:
            if FIELDS[one.field].kind == "reference" and one.op in SEARCH_OPS:
                file.warnings.add(
                    Quirk.RULE_SEARCHES_NAME,
                    message("{field} {op} {text:q}", field=one.field, op=one.op, text=one.value),
                )


def _read_schedules(tables: Tables, rules: dict[str, Any], read: Callable[[Any], Rule], file: BudgetFile) -> None:
    """Takes each schedule's rule out of `rules`."""
    next_dates = _next_dates(tables)
    lists: dict[str, Sequence[Named]] = {"account": file.accounts, "payee": file.payees, "category": file.categories}
    known = {reference_to(kind, one.key): (kind, one) for kind, records in lists.items() for one in records}
    flags = dict.fromkeys(("completed", "posts_transaction", "tombstone"), FLAG)
    for row in tables.rows("schedules", LIVE, "name, id", id=TEXT, name=TEXT, rule=TEXT, **flags):
        try:
            rule = read(rules.pop(row.rule))
            parts = {one.field: one for one in rule.conditions if one.op in _SCHEDULE_OPS.get(one.field, ())}
            schedule = _schedule(row, parts, next_dates.get(row.id))
        except (KeyError, ValueError):  # It has no rule, or its rule has no date.
            file.warnings.add(Quirk.SCHEDULE_UNREADABLE, named(row.name or ""))
            continue
        given = {field: parts[field].value for field in ("account", "payee") if field in parts and parts[field].value}
        _address(schedule, {field: known[value] for field, value in given.items() if value in known})
        if len(parts) < len(rule.conditions) or not known.keys() >= set(given.values()):
            file.warnings.add(Quirk.SCHEDULE_PART_LOST, named(schedule.name))
        further = tuple(action for action in rule.actions if not _takes_over(schedule, action, known))
        if further:
            is_its_own = Condition("schedule", "is", reference_to("schedule", row.id))
            file.automation.rules.append(replace(rule, conditions=(is_its_own,), actions=further))
        file.automation.schedules.append(schedule)


def _schedule(row: Any, parts: dict[str, Condition], next_date: dt.date | None) -> ScheduleRecord:
    date, amount = parts["date"], parts.get("amount", Condition("amount", "is", 0))
    if isinstance(date.value, dict):
        recurrence = Recurrence.from_json(date.value)
    else:
        recurrence = Recurrence(dt.date.fromisoformat(date.value))
        next_date = recurrence.start
    sign = -1 if amount.direction == "outflow" else 1
    return ScheduleRecord(
        row.id,
        row.name or "",
        recurrence,
        tuple(sign * end for end in (amount.value if amount.op == "isbetween" else [amount.value])),
        approximate=amount.op == "isapprox",
        exact_date=date.op == "is",
        next_date=next_date,
        ended=bool(row.completed),
        auto_post=bool(row.posts_transaction),
    )


def _address(schedule: ScheduleRecord, given: Mapping[str, _Found]) -> None:
    """One with no name takes its payee's."""
    if "account" in given:
        schedule.account = given["account"][1].key
    if "payee" in given:
        kind, payee = given["payee"]
        schedule.name = schedule.name or payee.name
        if kind == "payee":
            schedule.payee = payee.key
        elif payee.key != schedule.account:
            schedule.transfer_account = payee.key


def _takes_over(schedule: ScheduleRecord, action: Action, known: Mapping[str, _Found]) -> bool:
    """Whether the schedule itself now does what this action did."""
    is_plain = action.op == "set" and not (action.line or action.not_run)
    if is_plain and action.field == "category" and action.value in known:
        schedule.category = known[action.value][1].key
    elif is_plain and action.field == "notes":
        schedule.notes = action.value
    else:
        return action.op == "link-schedule"
    return True


def _next_dates(tables: Tables) -> dict[str, dt.date]:
    columns = dict.fromkeys(("local_next_date", "local_next_date_ts", "base_next_date", "base_next_date_ts"), RAW)
    found = {}
    for row in tables.rows("schedules_next_date", "NOT tombstone", schedule_id=TEXT, tombstone=FLAG, **columns):
        is_current = row.local_next_date_ts == row.base_next_date_ts
        if day := day_of(row.local_next_date if is_current else row.base_next_date):
            found[row.schedule_id] = day.date
    return found
