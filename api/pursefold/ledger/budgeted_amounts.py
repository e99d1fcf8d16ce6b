"""Writing a category's budgeted amount for a month."""

from typing import Any

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.domain.months import Month
from pursefold.store.tables.base import LedgerRow, table_of
from pursefold.store.tables.ledger import BudgetedAmount


def put_budgeted(change: Change, category_id: str, month: Month, amount: int) -> None:
    put_for_month(
        change, BudgetedAmount, {"category_id": category_id, "month": month}, amount=change.currency.bounded(amount)
    )


def add_to_budgeted(change: Change, category_id: str, month: Month, amount: int) -> int:
    """Returns what is budgeted now."""
    row = change.first(
        BudgetedAmount, col(BudgetedAmount.category_id) == category_id, col(BudgetedAmount.month) == month
    )
    budgeted = amount + (row.amount if row else 0)
    put_budgeted(change, category_id, month, budgeted)
    return budgeted


def put_for_month(
    change: Change, model: type[LedgerRow], key: dict[str, str], keep_empty: bool = False, **fields: Any
) -> None:
    """Store a value under its natural key. Zero or nothing needs no row, unless it overrides something."""
    row = change.first(model, *(table_of(model).columns[name] == value for name, value in key.items()))
    is_empty = not (keep_empty or any(fields.values()))
    if row and is_empty:
        change.delete(model, row.id)
    elif row:
        change.update(model, row.id, **fields)
    elif not is_empty:
        change.insert(model(**key, **fields))
