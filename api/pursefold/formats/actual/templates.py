"""Actual's budget templates, read as targets where they mean the same as one.

They are lines in a category's notes, or JSON in its `goal_def`. Actual rebuilds that JSON from the notes each time
it runs them, unless they were set in its editor. Their amounts are in major units.
"""

import datetime as dt
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pursefold.domain import limits
from pursefold.domain.messages import message
from pursefold.domain.months import Month
from pursefold.domain.recurrence import WEEKDAYS, Weekday
from pursefold.domain.targets import LONGEST_REPEAT_MONTHS, TargetKind
from pursefold.formats.actual.lists import LIVE
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.values import month_from
from pursefold.formats.databases import FLAG, TEXT, Tables
from pursefold.formats.records import CALENDAR, BudgetFile, CategoryRecord, TargetRecord

_DIRECTIVES = ("#template", "#goal")
_LONGEST_LINE = 300
_DAY = r"\d{4}-\d\d-\d\d"
_AMOUNT = r"[^\w\s.+-]? ?(?P<{}>\d+(?:\.\d*)?)"
_LIMIT = rf"up to {_AMOUNT.format('limit')}(?: per (?:(?P<daily>day)|week starting (?P<start>{_DAY})))?(?P<hold> hold)?"
_EVERY = r"repeat every (?:(?P<count>\d+) )?(?P<unit>month|year)s?"
_IN_DAYS = r"repeat every (?:(?P<count>\d+) )?(?P<unit>week|day)s?"
_SHAPES = [
    (kind, re.compile(rf"#template(?:-(?P<priority>\d+))? ?{shape}", re.IGNORECASE | re.ASCII))
    for kind, shape in (
        ("simple", rf"{_AMOUNT.format('monthly')}(?: {_LIMIT})?"),
        ("simple", _LIMIT),
        ("periodic", rf"{_AMOUNT.format('amount')} {_EVERY} starting (?P<starting>[\d-]{{10}})(?: {_LIMIT})?"),
        ("periodic", rf"{_AMOUNT.format('amount')} {_IN_DAYS} starting (?P<starting>{_DAY})(?: {_LIMIT})?"),
        ("percentage", r"(?P<percent>\d+(?:\.\d*)?) ?% of (?P<previous>previous )?(?P<category>.+)"),
        ("by", rf"{_AMOUNT.format('amount')} by (?P<month>\d{{4}}-\d\d)(?: {_EVERY})?"),
        ("schedule", r"schedule (?P<full>full )?(?P<name>(?:(?!\[(?:in|de)crease).)+)"),
    )
]

_Size = Annotated[Decimal, Field(gt=0, lt=limits.AMOUNT_MINOR_UNITS)]


class _Limit(BaseModel):
    amount: _Size
    hold: bool | None = None
    period: Literal["monthly", "weekly", "daily"] | None = None
    start: str | None = None


class _Period(BaseModel):
    period: Literal["month", "week", "day"]
    amount: Literal[1]


class _Template(BaseModel):
    """Only what a target can stand for passes."""

    type: Literal["simple", "periodic", "refill", "limit", "by", "schedule", "percentage"]
    priority: int | None = None
    monthly: _Size | None = None
    amount: _Size | None = None
    limit: _Limit | None = None
    hold: bool | None = None
    period: _Period | Literal["monthly", "weekly", "daily"] | None = None
    start: str | None = None
    percent: Annotated[Decimal, Field(gt=0, le=100, decimal_places=2)] | None = None
    previous: bool | None = None
    category: str | None = None
    starting: str | None = None
    month: str | None = None
    annual: bool | None = None
    repeat: Annotated[int, Field(ge=1, le=LONGEST_REPEAT_MONTHS // 12)] | None = None
    name: str | None = None
    full: bool | None = None
    adjustment: Literal[0] | None = None


class _Settings(BaseModel):
    source: str | None = None


_STORED = TypeAdapter(list[dict[str, Any]] | None)


def read_templates(tables: Tables, today: dt.date, file: BudgetFile) -> None:
    categories = {category.key: category for category in file.categories}
    columns = dict.fromkeys(("id", "goal_def", "template_settings"), TEXT)
    for row in tables.rows("categories", LIVE, "id", **columns, tombstone=FLAG):
        if category := categories.pop(row.id, None):
            source = _source_in(row.template_settings)
            lines = [] if source == "ui" else list(_template_lines(category.notes or ""))
            _add_target(category, lines, None if source == "notes" else row.goal_def, CALENDAR.month_of(today), file)


def _add_target(
    category: CategoryRecord, lines: list[str], goal_def: str | None, this_month: Month, file: BudgetFile
) -> None:
    """All of a category's templates become its target, or none does: a part would ask for too little."""
    label = message("{category:q}: {template:q}", category=category.name, template="; ".join(lines) or goal_def or "")
    try:
        stored = [_parsed(line) for line in lines] or _STORED.validate_json(goal_def or "null") or []
        templates = [_Template.model_validate(one) for one in stored]
        if not templates:
            return
        file.targets.append(_target(category.key, templates, this_month, file))
    except ValueError:
        file.warnings.add(Quirk.TEMPLATE_LEFT_OUT, label)
        return
    limit = _limit_of(templates)
    if (limit and not limit.hold) or any(one.priority or one.full for one in templates):
        file.warnings.add(Quirk.TEMPLATE_SIMPLIFIED, label)


def _source_in(settings: str | None) -> str | None:
    """Older exports name none."""
    try:
        return _Settings.model_validate_json(settings or "{}").source
    except ValidationError:
        return None


def _template_lines(notes: str) -> Iterator[str]:
    for line in notes.split("\n"):
        directive = line[max(line.find("#"), 0) :].strip()
        if directive.lower().startswith(_DIRECTIVES):
            yield directive


def _parsed(line: str) -> dict[str, Any]:
    """In the shape of `goal_def`."""
    for kind, shape in _SHAPES:
        if len(line) <= _LONGEST_LINE and (match := shape.fullmatch(" ".join(line.split()))):
            found: dict[str, Any] = {name: text for name, text in match.groupdict().items() if text}
            period = "weekly" if "start" in found else "daily" if "daily" in found else "monthly"
            limit = {
                "amount": found.get("limit"),
                "hold": "hold" in found,
                "period": period,
                "start": found.get("start"),
            }
            fields = found | {"type": kind, "limit": limit if "limit" in found else None, "hold": None}
            fields |= {"full": "full" in found, "previous": "previous" in found}
            if unit := found.get("unit", "").lower():
                count = int(found.get("count", 1))
                every = {"period": {"period": unit, "amount": count}}
                fields |= every if kind == "periodic" else {"annual": unit == "year", "repeat": count}
            return fields
    raise ValueError("no target has this shape")


def _limit_of(templates: list[_Template]) -> _Limit | None:
    found = [one.limit for one in templates if one.limit]
    found += [_Limit.model_validate(dict(one)) for one in templates if one.type == "limit"]
    if len(found) > 1:
        raise ValueError("Actual allows one limit")
    return found[0] if found else None


def _target(category: str, templates: list[_Template], this_month: Month, file: BudgetFile) -> TargetRecord:
    limit, asking = _limit_of(templates), [one for one in templates if one.type != "limit"]
    cap, kinds = limit.amount if limit else None, {one.type for one in asking}
    if limit and limit.period in ("weekly", "daily"):
        (only,) = asking
        if only.type not in ("simple", "refill") or only.monthly:
            raise ValueError("only a refill's limit goes by the week")
        return TargetRecord(
            category, TargetKind.REFILL, cap, weekdays=_weekdays(limit.period == "daily", limit.start, this_month)
        )
    monthly = [amount for one in asking if (amount := _each_month(one, this_month))]
    if asking and len(monthly) == len(asking):
        return TargetRecord(category, TargetKind.MONTHLY, sum(monthly, Decimal()), cap)
    if kinds == {"schedule"} and not cap:
        return TargetRecord(category, TargetKind.SCHEDULES, schedules=[(one.name or "").strip() for one in asking])
    (only,) = asking
    if only.type in ("simple", "refill") and cap:
        return TargetRecord(category, TargetKind.REFILL, cap)
    if only.type == "periodic" and only.amount and isinstance(only.period, _Period) and only.period.period != "month":
        weekdays = _weekdays(only.period.period == "day", only.starting, this_month)
        return TargetRecord(category, TargetKind.WEEKLY, only.amount, cap, weekdays=weekdays)
    if only.type == "percentage" and only.percent and not cap:
        income = _income_category(only.category or "", file)
        return TargetRecord(
            category,
            TargetKind.PERCENT,
            percent=only.percent,
            income_category=income,
            of_last_month=bool(only.previous),
        )
    if only.type == "by" and only.amount and not cap and (month := month_from(only.month)):
        repeat = (only.repeat or 1) * 12 if only.annual else only.repeat
        return TargetRecord(
            category, TargetKind.BY_DATE, only.amount, due_date=CALENDAR.last_day(month), repeat_months=repeat
        )
    raise ValueError("no target means the same")


def _weekdays(is_daily: bool, starting: str | None, this_month: Month) -> tuple[Weekday, ...]:
    if (starting or "")[:7] > this_month:
        raise ValueError("it has not begun")
    return WEEKDAYS if is_daily else (WEEKDAYS[dt.date.fromisoformat(starting or "").weekday()],)


def _income_category(named: str, file: BudgetFile) -> str | None:
    """Notes give its name, and the editor its id. None is all income."""
    if named.lower() == "all income":
        return None
    groups = {group.key for group in file.groups if group.income}
    for category in file.categories:
        if category.group in groups and (category.key == named or category.name.lower() == named.lower()):
            return category.key
    raise ValueError("it is not a share of income")


def _each_month(template: _Template, this_month: Month) -> Decimal | None:
    if template.type == "periodic":
        is_running = (
            template.period == _Period(period="month", amount=1) and (template.starting or "")[:7] <= this_month
        )
        return template.amount if is_running else None
    return template.monthly if template.type == "simple" else None
