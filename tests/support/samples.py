"""Requests made up from an operation's own types, so that tests can walk the route and tool tables."""

import enum
from collections import defaultdict
from decimal import Decimal
from importlib import import_module
from pkgutil import iter_modules
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from pursefold.core.change_log import recorded_models
from pursefold.core.context import reading
from pursefold.core.models import RefersTo
from pursefold.core.totals import stored_totals
from tests.support import hints

# Each module of `hints` has HINTS: by operation, the fields that types alone cannot get right, from the samples and
# the fields made up so far. It may also have `furnish(home)`, to add the rows that its operations need.
AREAS = [import_module(area.name) for area in iter_modules(hints.__path__, f"{hints.__name__}.")]
HINTS = {name: hint for area in AREAS for name, hint in area.HINTS.items()}


def furnish(home):
    """Gives a household some of everything that a request can refer to."""
    home.post("/accounts", name="Pension", off_budget=True)
    home.post("/categories", name="Gifts", group="Seasonal")
    home.add("900.00", "Salary", "2026-02-25", payee="Employer")
    home.add("-25.00", "Food", payee="Market", tags=["trip"], cleared=True)
    home.add("-60.00", payee="Savings")
    home.add("-30.00", tags=["work"], lines=[{"amount": "-20.00", "category": "Fun"}, {"amount": "-10.00"}])
    home.budget("2026-03", Food="80.00", Fun="15.00")
    for area in AREAS:
        getattr(area, "furnish", lambda home: None)(home)
    home.seen_with("propose").post("/payees", name="Proposed")
    return home


def ledger_rows(home):
    """Every stored row of the budget's ledger, by table and id, with its totals and its settings."""
    with reading(home.user.caller, home.id) as context:
        rows = {
            name: {row.id: row._asdict() for row in context.having(model)} for name, model in recorded_models().items()
        }
        for name in ("version", "stamp", "stored_bytes"):
            rows["budgets"][home.id].pop(name)
        return rows | {"totals": stored_totals(context.connection, home.id)}


class Samples:
    """`choose` picks one of a list. By default it goes round, so that two fields of one kind get different rows."""

    def __init__(self, home, choose=None):
        self.home, self.choose = home, choose or self._next_in_turn
        self._turns = defaultdict(int)
        self._names = {}

    def ids(self, model):
        if model not in self._names:
            with reading(self.home.user.caller, self.home.id) as context:
                rows = context.all(model)
            order = [
                name for name in ("date", "position", "version", "key", "amount", "id") if name in model.model_fields
            ]
            rows.sort(key=lambda row: [getattr(row, name) or 0 for name in order])
            self._names[model] = {row.id: getattr(row, "name", None) for row in rows}
        return list(self._names[model])

    def request(self, operation, model=None, also=lambda path: False):
        """Its required fields, the optional ones whose path `also` accepts, and the operation's hints."""
        self._turns.clear()
        model = model or operation.request_type
        fields = self._fields(model, also, ())
        if "confirm" in model.model_fields:
            fields["confirm"] = True
        if "confirm_name" in model.model_fields:
            name, target = next((path[0], target) for path, target in references(model))
            fields["confirm_name"] = self._names[target].get(fields[name], "")
        return fields | HINTS.get(operation.name, lambda *_: {})(self, fields)

    def _fields(self, model, also, path):
        return {
            field.alias or name: self._value(field.rebuild_annotation(), also, (*path, field.alias or name))
            for name, field in model.model_fields.items()
            if field.is_required() or also((*path, field.alias or name))
        }

    def _value(self, annotation, also, path):
        kind, target = _unwrap(annotation)
        name = path[-1]
        if target:
            return self.choose(self.ids(target) or [f"{target.id_prefix}_000000000000"])
        if get_origin(kind) is list:
            return [self._value(get_args(kind)[0], also, path) for _ in range(2)]
        if get_origin(kind) is Literal:
            return self.choose(list(get_args(kind)))
        if _is(kind, BaseModel):
            return self._fields(kind, also, path)
        if _is(kind, enum.Enum):
            return self.choose([member.value for member in kind])
        if kind is str and ("date" in name or name in ("as_of", "since", "start", "end")):
            return self.choose(["2026-03-12", "2026-03-31", "2026-01-02"])
        if kind is str and "month" in name:
            return self.choose(["2026-03", "2026-04", "2026-01"])
        if name in ("to_amount", "fee"):  # They have no sign.
            return "12.50"
        values = {bool: [True, False], int: [2, 3], Decimal: ["12.50", "-7.25", "-40.00"], str: ["Fresh", "Other"]}
        return self.choose(values.get(kind, values[str]))

    def _next_in_turn(self, options):
        key = repr(options)
        self._turns[key] += 1
        return options[(self._turns[key] - 1) % len(options)]


def references(model, path=()):
    """The path of each field that names a row, however deep, with the row's model."""
    for name, field in model.model_fields.items():
        kind, target = _unwrap(field.rebuild_annotation())
        if get_origin(kind) is list:
            kind, target = _unwrap(get_args(kind)[0])
        if target:
            yield (*path, field.alias or name), target
        elif _is(kind, BaseModel):
            yield from references(kind, (*path, field.alias or name))


def with_value(request, path, value):
    """A copy with this value at the path, in every item of the lists on the way."""
    if isinstance(request, list):
        return [with_value(item, path, value) for item in request]
    return request | {path[0]: with_value(request[path[0]], path[1:], value)} if path else value


def _unwrap(annotation):
    target = None
    while True:
        if get_origin(annotation) is Annotated:
            annotation, *marks = get_args(annotation)
            target = next((mark.model for mark in marks if isinstance(mark, RefersTo)), target)
        elif get_origin(annotation) in (Union, UnionType):
            annotation = next(option for option in get_args(annotation) if option is not NoneType)
        else:
            return annotation, target


def _is(kind, base):
    return isinstance(kind, type) and issubclass(kind, base)
