"""Actual's custom reports, as arguments of the report query."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from pursefold.domain.messages import Message, message
from pursefold.formats.actual.lists import LIVE
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.rules import conditions_from
from pursefold.formats.databases import FLAG, TEXT, Tables
from pursefold.formats.records import BudgetFile, ReportRecord

_TEXTS = ("name", "start_date", "end_date", "date_range", "mode", "group_by", "balance_type", "graph_type", "interval")
_COLUMNS = dict.fromkeys(("id", *_TEXTS, "conditions", "conditions_op", "selected_categories"), TEXT)
_COLUMNS |= dict.fromkeys(("date_static", "include_current", "show_offbudget", "tombstone"), FLAG)

_GROUPINGS = {
    "Category": "category",
    "CategoryGroup": "category",
    "Group": "group",
    "Payee": "payee",
    "Account": "account",
}
_STEPS = {"Weekly": "week", "Monthly": "month", "Yearly": "year"}
_MEASURES = dict.fromkeys(("Payment", "Net Payment", "Expense"), "spending") | {"Net": "net", "Budgeted": "budgeted"}
_MEASURES |= dict.fromkeys(("Deposit", "Net Deposit", "Income"), "income")
_CHARTS = {"TableGraph": "table", "StackedBarGraph": "stacked", "DonutGraph": "donut"}
_CHARTS |= {"LineGraph": "lines", "AreaGraph": "lines"}
_MONTHS_BACK = {"Last month": 1, "Last 3 months": 3, "Last 6 months": 6, "Last 12 months": 12}
_RANGES: dict[str, dict[str, str]] = {
    "This week": {"period": "this week"},
    "Last week": {"period": "last week"},
    "This month": {"period": "this month"},
    "Last 30 days": {"period": "last 30 days"},
    "Current quarter": {"period": "this quarter"},
    "Previous quarter": {"period": "last quarter"},
    "Year to date": {"start_date": "this year", "end_date": "today"},
    "Last year": {"period": "last year"},
    "Prior year to date": {"start_date": "last year", "end_date": "1 year ago"},
    "All time": {},
}
_STATES = {
    ("cleared", True): "cleared",
    ("cleared", False): "uncleared",
    ("reconciled", True): "reconciled",
    ("reconciled", False): "unreconciled",
}
_REFERENCES = {"account": "account", "category": "category", "category_group": "group", "payee": "payee"}
_OFF_BUDGET = message("it counts off-budget accounts")

_Filter = tuple[Literal["arguments", "references", "amounts"], str, Any]  # a part of the record, a field and its value


class _DoesNotFit(Exception):
    def __init__(self, reason: Message) -> None:
        self.reason = reason


def read_reports(tables: Tables, file: BudgetFile) -> None:
    for row in tables.rows("custom_reports", LIVE, "name, id", **_COLUMNS):
        try:
            file.reports.append(_report(row, file))
        except _DoesNotFit as misfit:
            file.leave_out_report(Quirk.REPORTS, row.name or "", misfit.reason)
        except (LookupError, ValueError, TypeError, RecursionError):
            file.leave_out_report(Quirk.REPORTS, row.name or "", message("it has a setting that is unknown here"))


def _report(row: Any, file: BudgetFile) -> ReportRecord:
    if row.show_offbudget:
        raise _DoesNotFit(_OFF_BUDGET)
    shown = {"measure": _MEASURES[row.balance_type], "chart": _CHARTS.get(row.graph_type, "bars")}
    record = ReportRecord(row.id, row.name or "", shown | _grouping(row) | _range(row))
    for part, field, value in _filters(row, file):
        if getattr(record, part).setdefault(field, value) != value:
            raise _DoesNotFit(message("it has several filters of one kind"))
    return record


def _grouping(row: Any) -> dict[str, str]:
    if row.group_by != "Interval" and row.mode != "time":
        return {"group_by": _GROUPINGS[row.group_by]}
    if row.interval == "Daily":
        raise _DoesNotFit(message("it goes by day"))
    step = _STEPS[row.interval or "Monthly"]
    if row.group_by != "Interval":
        return {"group_by": _GROUPINGS[row.group_by], "step": step}
    # Bars with a step show each period's total.
    return {"group_by": "month"} if step == "month" else {"group_by": "group", "step": step, "chart": "bars"}


def _range(row: Any) -> dict[str, str]:
    if row.date_static:
        return {name: getattr(row, name) for name in ("start_date", "end_date") if getattr(row, name)}
    if months := _MONTHS_BACK.get(row.date_range):
        before_this = f"last {months} whole months" if months > 1 else "last month"
        return {"period": f"last {months + 1} months" if row.include_current else before_this}
    if row.date_range == "Last week" and row.include_current:
        raise _DoesNotFit(message("it covers last week and this one"))
    return _RANGES[row.date_range]


def _filters(row: Any, file: BudgetFile) -> Iterator[_Filter]:
    conditions = conditions_from(row.conditions, lambda _, id_: id_)
    if row.conditions_op == "or" and len(conditions) > 1:
        raise _DoesNotFit(message("any one of its filters is enough"))
    if chosen := json.loads(row.selected_categories or "null"):  # where older versions keep the ticked ones
        yield from _categories({one["id"] for one in chosen}, file)
    for one in conditions:
        match one.field, one.op, one.value:
            case ("account", "onBudget", _) | (_, "notOneOf", []):
                pass
            case "category", "is", None:
                yield "arguments", "uncategorized", "true"
            case "category", "oneOf", ids:
                yield from _categories(set(ids), file)
            case (field, "is", str(id_)) | (field, "oneOf", [id_]) if field in _REFERENCES:
                yield _reference(field, id_, file)
            case "notes", "contains", text:
                yield "arguments", "notes_contains", text
            case "notes", "hasTags", text if len(text.split()) == 1:
                yield "arguments", "tag", text.strip()
            case field, "is", flag if field in ("cleared", "reconciled"):
                yield "arguments", "state", _STATES[field, flag]
            case "amount", "is" | "gt" | "gte" | "lt" | "lte" | "isbetween", value:
                yield from _bounds(one.op, value, one.direction)
            case _:
                raise _DoesNotFit(message("its filter on {field} has no match here", field=one.field.replace("_", " ")))


def _categories(ids: set[str], file: BudgetFile) -> Iterator[_Filter]:
    """Those that are ticked: one, a whole group, or all."""
    every = {one.key for one in file.categories}
    keys = {file.automation.category_keys.get(id_, id_) for id_ in ids} & every
    groups = {one.group for one in file.categories if one.key in keys}
    if keys == every:
        return
    if len(keys) == 1:
        yield _reference("category", keys.pop(), file)
    elif len(groups) == 1 and keys == {one.key for one in file.categories if one.group in groups}:
        yield _reference("category_group", groups.pop(), file)
    else:
        raise _DoesNotFit(message("it filters by several categories that are not one group"))


def _reference(field: str, id_: str, file: BudgetFile) -> _Filter:
    if field == "account" and any(one.key == id_ and one.off_budget for one in file.accounts):
        raise _DoesNotFit(_OFF_BUDGET)
    return "references", _REFERENCES[field], file.automation.reference(field, id_)


def _bounds(op: str, value: Any, direction: str | None) -> Iterator[_Filter]:
    """With a direction, Actual compares sizes, and keeps only money that goes that way."""
    low, high = value if op == "isbetween" else (value + (op == "gt"), value - (op == "lt"))
    low, high = None if op in ("lt", "lte") else low, None if op in ("gt", "gte") else high
    if direction:
        low = max(low or 0, 0)
    if direction == "outflow":
        low, high = None if high is None else -high, -(low or 0)
    yield from (("amounts", name, one) for name, one in (("min_amount", low), ("max_amount", high)) if one is not None)
