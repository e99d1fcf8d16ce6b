"""Budgeted amounts, carry-over flags, holds and the notes on months."""

import datetime as dt
from collections.abc import Mapping
from functools import partial

from pursefold.domain import limits
from pursefold.domain.envelopes import Mode
from pursefold.domain.messages import Message, message
from pursefold.domain.months import Month, add_months
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.values import amount_of, day_of, month_from
from pursefold.formats.databases import FLAG, RAW, TEXT, Tables
from pursefold.formats.import_warnings import in_month, named
from pursefold.formats.records import CALENDAR, BudgetFile

_TABLES = {Mode.ENVELOPE: "zero_budgets", Mode.TRACKING: "reflect_budgets"}


def first_month_of(tables: Tables, exported: dt.date) -> Month:
    """Actual's months start three before its earliest row, even a deleted one. It ignores everything before them."""
    dates = tables.distinct("transactions", "date", "NOT isChild", date=RAW, isChild=FLAG)
    earliest = min([exported, *(day.date for day in map(day_of, dates) if day)])
    return add_months(CALENDAR.month_of(earliest), -3)


def read_months(tables: Tables, notes: Mapping[str, str], first_month: Month, file: BudgetFile) -> None:
    _read_budgeted(tables, first_month, file)
    _read_holds(tables, first_month, file)
    for mode, table in _TABLES.items():
        if mode is not file.mode:
            file.warnings.add(Quirk.OTHER_MODE, count=tables.count(table, "amount != 0", amount=RAW))
    for key, note in notes.items():
        if key.startswith("budget-") and (month := month_from(key.removeprefix("budget-"))):
            file.month_notes[month] = note


def _read_budgeted(tables: Tables, first_month: Month, file: BudgetFile) -> None:
    categories = {category.key: category for category in file.categories}
    unbudgeted_groups = {group.key for group in file.groups if group.income and file.mode is Mode.ENVELOPE}
    flagged = set()
    columns = {"month": RAW, "category": TEXT, "amount": RAW, "carryover": FLAG}
    for row in tables.rows(_TABLES[file.mode], "amount != 0 OR carryover", **columns):
        category = categories.get(row.category)
        if category is None:
            month = month_from(row.month)
            example = message("{month:month}", month=month) if month else None
            file.warnings.add(Quirk.BUDGETED_FOR_DELETED, example, count=bool(row.amount))
            continue
        month = _counted_month(row.month, first_month, category.name, file)
        if month is None:
            continue
        if row.carryover:
            flagged.add((category.key, month))
        place = partial(in_month, category.name, month)
        if row.amount and category.group in unbudgeted_groups:
            file.warnings.add(Quirk.BUDGETED_FOR_INCOME, place())
        elif amount := amount_of(row.amount, place):
            file.budgeted[category.key, month] = amount
    file.carryover_switches = _switches_for(flagged)


def _switches_for(flagged: set[tuple[str, Month]]) -> dict[tuple[str, Month], bool]:
    """Actual flags month by month. A run of flags is a switch on at its start, and off after its end."""
    following = {(category, add_months(month, 1)) for category, month in flagged}
    last_month = CALENDAR.month_of(limits.LAST_DAY)
    return {cell: cell in flagged for cell in sorted(flagged ^ following) if cell[1] <= last_month}


def _read_holds(tables: Tables, first_month: Month, file: BudgetFile) -> None:
    for row in tables.rows("zero_budget_months", "buffered != 0", id=TEXT, buffered=RAW):
        if file.mode is Mode.TRACKING:
            file.warnings.add(Quirk.OTHER_MODE)
        elif month := _counted_month(row.id, first_month, None, file):
            file.holds[month] = amount_of(row.buffered, partial(_hold_of, month))


def _hold_of(month: Month) -> Message:
    return message("the hold of {month:month}", month=month)


def _counted_month(stored: object, first_month: Month, category: str | None, file: BudgetFile) -> Month | None:
    """Of an amount budgeted for a category or, with none, of a hold."""
    month = month_from(stored)
    if month and month >= first_month:
        return month
    what = message("The hold") if category is None else named(category)
    if month:
        file.warnings.add(Quirk.BEFORE_FIRST_MONTH, message("{what} in {month:month}", what=what, month=month))
    else:
        file.warnings.add(Quirk.MONTH_UNUSABLE, message("{what} in {text:q}", what=what, text=str(stored)[:20]))
    return None
