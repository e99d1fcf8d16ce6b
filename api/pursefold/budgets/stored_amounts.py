"""Where rows hold amounts, and the same figures with another number of decimals."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any

from sqlalchemy import BigInteger, Table

from pursefold.core.guards import Fields
from pursefold.domain.approximate import range_around
from pursefold.domain.rules.model import AMOUNT_METHODS
from pursefold.store.tables.automation import Schedule, StoredRule
from pursefold.store.tables.base import table_of

# Minor units. In the log, an amount that is too fine for the budget's currency is a fraction of them, as text.
Amount = int | str

_NOT_AMOUNTS = {"position", "version", "wording", "listed_in", "stored_bytes", "sign_count", "last_step"}
_RULES, _SCHEDULES = table_of(StoredRule), table_of(Schedule)


@cache
def amount_columns(table: Table) -> list[str]:
    return [one.name for one in table.columns if isinstance(one.type, BigInteger) and one.name not in _NOT_AMOUNTS]


def holds_amounts(table: Table) -> bool:
    return table is _RULES or bool(amount_columns(table))


def amounts_in(table: Table, fields: Fields) -> list[Amount]:
    """`fields` are some or all of a row's."""
    found: list[Amount] = []

    def note(amount: Amount) -> Amount:
        found.append(amount)
        return amount

    _with_amounts(table, fields, note)
    return found


def rescaled(table: Table, fields: Fields, more_decimals: int) -> dict[str, Any]:
    def scale(amount: Amount) -> Amount:
        exact = Decimal(amount).scaleb(more_decimals)
        return int(exact) if exact == int(exact) else f"{exact.normalize():f}"

    scaled = _with_amounts(table, fields, scale)
    if table is _SCHEDULES and _is_approximate(fields) and isinstance(scaled["amount"], int):
        scaled["min_amount"], scaled["max_amount"] = range_around(scaled["amount"])
    return scaled


def _is_approximate(schedule: Fields) -> bool:
    """Its range then follows from its amount, and nobody typed it."""
    amount, low, high = map(schedule.get, ("amount", "min_amount", "max_amount"))
    return isinstance(amount, int) and low != high and (low, high) == range_around(amount)


def _with_amounts(table: Table, fields: Fields, replace: Callable[[Amount], Amount]) -> dict[str, Any]:
    def in_rule(part: dict[str, Any]) -> dict[str, Any]:
        if part.get("not_run") or not (part.get("field") == "amount" or part.get("method") in AMOUNT_METHODS):
            return part
        value = part["value"]
        return part | {"value": list(map(replace, value)) if isinstance(value, list | tuple) else replace(value)}

    if table is _RULES:
        parts = fields.keys() & {"conditions", "actions"}
        return {**fields, **{name: list(map(in_rule, fields[name])) for name in parts}}
    return {**fields, **{name: replace(fields[name]) for name in amount_columns(table) if fields.get(name) is not None}}
