"""Carrying a file's targets into a new budget."""

import datetime as dt
from typing import NamedTuple

from pursefold.budget_import.automation import Ids, Insert
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.money import Currency
from pursefold.domain.months import Month
from pursefold.domain.targets import TargetKind, TargetTerms
from pursefold.domain.text import name_key
from pursefold.formats.import_warnings import WarningKind, named
from pursefold.formats.records import BudgetFile, TargetRecord
from pursefold.ledger.targets import terms_columns
from pursefold.store.tables.ledger import Category
from pursefold.store.tables.targets import Target


class TargetWarning(WarningKind):
    TEMPLATE_FOR_INCOME = message(
        "A template or target of an income category is left out, as only envelopes have targets."
    )
    TEMPLATE_AMOUNT = message(
        "A template or target whose amount is out of range, or too fine for the currency, is left out."
    )
    TEMPLATE_SCHEDULE = message(
        "A template is left out if a schedule that it names is gone, or is for another category."
    )
    SCHEDULE_GIVEN_CATEGORY = message("A schedule with no category took that of the template which names it.")
    TARGET_COVERS_MORE = message(
        "A target covers all its envelope's schedules, also one that its template did not name."
    )


class FittedTarget(NamedTuple):
    terms: TargetTerms  # Its income category is still the record's key.
    snoozed_month: Month | None


def fit_targets(file: BudgetFile, currency: Currency) -> dict[str, FittedTarget]:
    """By category. Call it when the schedules are fitted, and before they are written."""
    categories, income = {one.key: one for one in file.categories}, {one.key for one in file.groups if one.income}
    targets, schedules = {}, _Schedules(file)
    for target in file.targets:
        category = categories[target.category]
        if category.group in income:
            file.warnings.add(TargetWarning.TEMPLATE_FOR_INCOME, named(category.name))
        elif target.kind is TargetKind.SCHEDULES and not schedules.claim(target):
            file.warnings.add(TargetWarning.TEMPLATE_SCHEDULE, named(category.name))
        else:
            try:
                targets[category.key] = FittedTarget(_terms(target, currency), target.snoozed_month)
            except InvalidInput:
                file.warnings.add(TargetWarning.TEMPLATE_AMOUNT, named(category.name))
    return targets


def write_targets(targets: dict[str, FittedTarget], ids: Ids, insert: Insert, starts_on: dt.date) -> None:
    rows = [
        terms_columns(terms)
        | {
            "category_id": ids[Category][key],
            "income_category_id": terms.income_category and ids[Category][terms.income_category],
            "due_date": terms.due_date and str(terms.due_date),
            "snoozed_months": snoozed_month,
            "starts_on": str(starts_on),
        }
        for key, (terms, snoozed_month) in targets.items()
    ]
    if rows:
        insert(Target, tuple(rows[0]), [tuple(row.values()) for row in rows])


def _terms(target: TargetRecord, currency: Currency) -> TargetTerms:
    amount, cap = (currency.to_minor(size) if size else None for size in (target.amount, target.cap))
    return TargetTerms(
        target.kind,
        amount or 0,
        cap,
        target.due_date,
        target.repeat_months,
        target.weekdays,
        target.percent,
        target.income_category,
        target.of_last_month,
    )


class _Schedules:
    """A template names its schedules. A target finds them by their category."""

    def __init__(self, file: BudgetFile) -> None:
        self._warnings = file.warnings
        self._by_name = {name_key(one.name): one for one in file.automation.schedules}

    def claim(self, target: TargetRecord) -> bool:
        keys = set(map(name_key, target.schedules))
        if not all(key in self._by_name and self._by_name[key].category in (None, target.category) for key in keys):
            return False
        for key, schedule in self._by_name.items():
            if key in keys and schedule.category is None:
                schedule.category = target.category
                self._warnings.add(TargetWarning.SCHEDULE_GIVEN_CATEGORY, named(schedule.name))
            elif key not in keys and schedule.category == target.category and not schedule.ended:
                self._warnings.add(TargetWarning.TARGET_COVERS_MORE, named(schedule.name))
        return True
