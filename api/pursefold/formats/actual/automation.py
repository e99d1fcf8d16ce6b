"""The rows of rules and schedules."""

import datetime as dt

from pursefold.formats.actual.lists import LIVE
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.tables import FLAG, RAW, TEXT, Tables
from pursefold.formats.actual.values import day_of
from pursefold.formats.records import BudgetFile, RuleRecord, ScheduleRecord


def read_automation(tables: Tables, file: BudgetFile) -> None:
    automation = file.automation
    rule_columns = dict.fromkeys(("id", "stage", "conditions_op", "conditions", "actions"), TEXT)
    automation.rules = [
        RuleRecord(row.id, row.stage, row.conditions_op, row.conditions, row.actions)
        for row in tables.rows("rules", LIVE, "id", **rule_columns, tombstone=FLAG)
    ]
    next_dates = _next_dates(tables)
    flags = dict.fromkeys(("completed", "posts_transaction", "tombstone"), FLAG)
    automation.schedules = [
        ScheduleRecord(
            row.id, row.name, row.rule, bool(row.completed), bool(row.posts_transaction), next_dates.get(row.id)
        )
        for row in tables.rows("schedules", LIVE, "name, id", id=TEXT, name=TEXT, rule=TEXT, **flags)
    ]
    # A schedule's substance is in a rule of its own.
    file.remarks.add(Quirk.AUTOMATION, count=len(automation.rules))


def _next_dates(tables: Tables) -> dict[str, dt.date]:
    columns = dict.fromkeys(("local_next_date", "local_next_date_ts", "base_next_date", "base_next_date_ts"), RAW)
    found = {}
    for row in tables.rows("schedules_next_date", "NOT tombstone", schedule_id=TEXT, tombstone=FLAG, **columns):
        is_current = row.local_next_date_ts == row.base_next_date_ts
        if day := day_of(row.local_next_date if is_current else row.base_next_date):
            found[row.schedule_id] = day.date
    return found
