"""A target's terms and snoozes, to and from the columns that store them."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from pursefold.domain.months import Month
from pursefold.domain.recurrence import WEEKDAYS
from pursefold.domain.targets import TargetKind, TargetTerms
from pursefold.store.tables.targets import Target


def terms_of(target: Target) -> TargetTerms:
    return TargetTerms(
        TargetKind(target.kind),
        target.amount or 0,
        target.cap,
        target.due_date,
        target.repeat_months,
        tuple(day for day in WEEKDAYS if day in (target.weekdays or "")),
        Decimal(target.percent) if target.percent else None,
        target.income_category_id,
        target.of_last_month,
    )


def terms_columns(terms: TargetTerms) -> dict[str, Any]:
    return {
        "kind": terms.kind.value,
        "amount": terms.amount or None,
        "cap": terms.cap,
        "due_date": terms.due_date,
        "repeat_months": terms.repeat_months,
        "weekdays": ",".join(terms.weekdays) or None,
        "percent": f"{terms.percent.normalize():f}" if terms.percent else None,
        "income_category_id": terms.income_category,
        "of_last_month": terms.of_last_month,
    }


def snoozed_months_of(target: Target) -> set[Month]:
    return set(target.snoozed_months.split(",")) if target.snoozed_months else set()


def snoozed_months_column(months: Collection[Month]) -> str | None:
    return ",".join(sorted(months)) or None
