"""Actual's JSON for a rule, checked and turned into a rule of ours. What cannot be read raises a ValueError."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, TypeAdapter
from pydantic.alias_generators import to_camel

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.recurrence import Pattern, Recurrence, Weekday, WeekendMove
from pursefold.domain.rules import model
from pursefold.domain.rules.model import FIELDS, Action, ActionOp, Condition, Direction, Rule, SplitMethod, Stage

# From a field and one of the file's ids to what stands for it in the rule.
Refer = Callable[[str, str], str]

_COLUMN_FIELDS = {"description": "payee", "acct": "account", "imported_description": "imported_payee"}
_STAGES: dict[str | None, Stage] = {"pre": "pre", "post": "post"}

_Text = Annotated[str, Field(max_length=limits.NOTE_CHARACTERS, pattern="^[^\0]*$")]
_Day = Annotated[dt.date, Field(ge=limits.FIRST_DAY, le=limits.LAST_DAY)]
_FieldName = Annotated[str, AfterValidator(lambda name: _COLUMN_FIELDS.get(name, name))]


class _Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Options(_Stored):
    inflow: bool | None = None
    outflow: bool | None = None
    split_index: Annotated[int, Field(ge=0, lt=limits.LINES_PER_SPLIT)] | None = None
    method: SplitMethod | Literal["formula"] | None = None
    template: _Text | None = None
    formula: _Text | None = None


class _Condition(_Stored):
    field: _FieldName
    op: str
    value: Any = None
    options: _Options | None = None


class _Action(_Stored):
    op: ActionOp
    field: _FieldName | None = None
    value: Any = None
    options: _Options | None = None


class _Pattern(_Stored):
    type: Weekday | Literal["day"]
    value: int


class _Recurrence(_Stored):
    start: dt.date
    frequency: Literal["daily", "weekly", "monthly", "yearly"]
    interval: int | None = None
    patterns: Annotated[list[_Pattern], Field(max_length=limits.PARTS_PER_RULE)] | None = None
    skip_weekend: bool | None = None
    weekend_solve_mode: WeekendMove | None = None
    end_mode: Literal["never", "on_date", "after_n_occurrences"] | None = None
    end_date: Any = None  # Either may be left over from another mode, and is read only in its own.
    end_occurrences: Any = None


class _Range(_Stored):
    num1: int
    num2: int


_CONDITIONS: TypeAdapter[list[_Condition]] = TypeAdapter(
    Annotated[list[_Condition], Field(max_length=limits.PARTS_PER_RULE)]
)
_ACTIONS: TypeAdapter[list[_Action]] = TypeAdapter(Annotated[list[_Action], Field(max_length=limits.PARTS_PER_RULE)])
_PERCENT: TypeAdapter[Decimal] = TypeAdapter(Annotated[Decimal, Field(ge=0, le=100)])
_LIST = TypeAdapter(list[Any])
_BY_KIND: dict[str, TypeAdapter[Any]] = {
    "text": TypeAdapter(_Text),
    "reference": TypeAdapter(str),
    "amount": TypeAdapter(int),
    "date": TypeAdapter(_Day),
    "flag": TypeAdapter(StrictBool),
}


def rule_from(row: Any, refer: Refer) -> Rule:
    """From a row of the table `rules`. Amounts stay in the file's unit."""
    return Rule(
        conditions_from(row.conditions, refer),
        tuple(_action(one, refer) for one in _ACTIONS.validate_json(row.actions or "[]")),
        _STAGES.get(row.stage, "default"),
        "any" if row.conditions_op == "or" else "all",
    )


def conditions_from(stored: str | None, refer: Refer) -> tuple[Condition, ...]:
    return tuple(_condition(one, refer) for one in _CONDITIONS.validate_json(stored or "[]"))


def _condition(stored: _Condition, refer: Refer) -> Condition:
    field, op, options = stored.field, stored.op, stored.options or _Options()
    if field not in FIELDS or op not in FIELDS[field].ops:
        raise ValueError("no such field or operator")
    direction: Direction | None = "outflow" if options.outflow else "inflow" if options.inflow else None
    value = None if op in model.BUDGET_OPS else _condition_value(field, op, stored.value, refer)
    return Condition(field, op, value, direction if field == "amount" else None)


def _condition_value(field: str, op: str, value: Any, refer: Refer) -> Any:
    if op in model.SEARCH_OPS or op in model.TAG_OPS:
        if not value:
            raise ValueError("an empty search would match everything")
        return _read("text", value)
    if op in model.LIST_OPS:
        return [_value(field, item, refer) for item in _LIST.validate_python(value) if item]
    if op == "isbetween":
        ends = _Range.model_validate(value)
        return sorted((ends.num1, ends.num2))
    if field == "date" and op in ("is", "isapprox") and isinstance(value, dict):
        return _recurrence(_Recurrence.model_validate(value)).to_json()
    if field == "date" and op == "is" and isinstance(value, str) and re.fullmatch("[0-9]{4}(-[0-9]{2})?", value):
        return value
    return _value(field, value, refer)


def _action(stored: _Action, refer: Refer) -> Action:
    op, options = stored.op, stored.options or _Options()
    if op == "link-schedule":
        return Action(op, value=refer("schedule", _read("reference", stored.value)))
    if op == "delete-transaction":
        return Action(op)
    line = options.split_index or 0
    if op == "set-split-amount":
        return _share(stored.value, line, options)
    if op != "set":
        return Action(op, value=_value("notes", stored.value, refer), line=line)
    field = stored.field or ""
    if field not in FIELDS or not FIELDS[field].can_be_set or (line and field not in model.LINE_FIELDS):
        raise ValueError("that field cannot be set")
    if options.formula or options.template:
        source = options.formula or options.template
        return Action(op, field, source, line, not_run="formula" if options.formula else "template")
    if field in ("account", "payee_name") and not stored.value:
        raise ValueError("that field cannot be cleared")
    value = _value(field, stored.value, refer)
    return Action(op, field, None if value == "" else value, line)


def _share(value: Any, line: int, options: _Options) -> Action:
    if not line or options.method is None:
        raise ValueError("a share needs a line and a method")
    if options.method == "formula":
        return Action("set-split-amount", value=options.formula or "", line=line, not_run="formula")
    share = None
    if options.method == "fixed-amount":
        share = _read("amount", value or 0)
        if share > 0:  # In Actual it is money in, also on a bill.
            return Action("set-split-amount", value=share, line=line, method="signed-amount")
    elif options.method == "fixed-percent":
        share = f"{round(_PERCENT.validate_python(value or 0), 12).normalize():f}"
    return Action("set-split-amount", value=share, line=line, method=options.method)


def _value(field: str, value: Any, refer: Refer) -> Any:
    kind = FIELDS[field].kind
    if kind == "reference":
        return refer(field, _read(kind, value)) if value else None
    if kind == "date":
        return _read(kind, value).isoformat()
    return _read(kind, "" if kind == "text" and value is None else value)


def _read(kind: str, value: Any) -> Any:
    return _BY_KIND[kind].validate_python(value)


def _recurrence(stored: _Recurrence) -> Recurrence:
    patterns = (stored.patterns or []) if stored.frequency == "monthly" else []
    try:
        return Recurrence(
            stored.start,
            stored.frequency,
            stored.interval or 1,
            tuple(dict.fromkeys(Pattern(one.value, None if one.type == "day" else one.type) for one in patterns)),
            (stored.weekend_solve_mode or "after") if stored.skip_weekend else None,
            _read("date", stored.end_date) if stored.end_mode == "on_date" else None,
            _read("amount", stored.end_occurrences) if stored.end_mode == "after_n_occurrences" else None,
        )
    except InvalidInput as error:
        raise ValueError(error.message) from None
