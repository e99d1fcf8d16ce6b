"""Making one category of two."""

from collections.abc import Iterator

from sqlmodel import col

from pursefold.categories.service import OneCategory, remove_categories
from pursefold.core.change import Change
from pursefold.core.models import CategoryRef, Money, Result
from pursefold.core.operation import writes
from pursefold.core.resolve import resolve
from pursefold.domain.envelopes import History, Mode, figures_by_month
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.months import Month, add_months
from pursefold.ledger.months import history_of
from pursefold.rules.references import forget
from pursefold.store.tables.ledger import Category
from pursefold.store.tables.targets import Target


class CategoryMerge(OneCategory):
    into: CategoryRef


class MonthMoved(Result):
    month: str
    balance_before: Money
    """Of the two envelopes together."""
    balance_after: Money
    to_budget_before: Money | None
    """Null in a tracking budget."""
    to_budget_after: Money | None


class CategoriesMerged(Result):
    id: str
    name: str
    summary: str
    months: list[MonthMoved]
    """Each month whose figures move, oldest first: one envelope's money now covers the other's overspending."""


@writes
def merge_categories(change: Change, request: CategoryMerge) -> CategoriesMerged:
    """Move a category's whole history, rules and schedules into another, and remove it. Past months may move."""
    source, heir = resolve(change, Category, request.category), resolve(change, Category, request.into)
    if source.id == heir.id:
        raise InvalidInput("{heir:q} cannot be merged into itself. Name another category.", heir=heir.name)
    before = history_of(change)
    contents = _hand_over_target(change, source, heir) + remove_categories(change, [source], heir)
    contents += forget(change, {source.id: heir.id})
    change.record(
        message(
            "Merged the category {source:q} into {heir:q}{contents}",
            source=source.name,
            heir=heir.name,
            contents=contents,
        )
    )
    months = list(_months_moved(change, before, history_of(change), source.id, heir.id))
    return CategoriesMerged(id=heir.id, name=heir.name, summary=change.summary, months=months)


def _hand_over_target(change: Change, source: Category, heir: Category) -> str:
    """An envelope has one target, so an heir that has its own keeps that."""
    if change.first(Target, col(Target.category_id) == heir.id):
        return ""
    moved = change.update_where(Target, col(Target.category_id) == source.id, category_id=heir.id)
    return ", which takes over its target" if moved else ""


def _months_moved(change: Change, before: History, after: History, *ids: str) -> Iterator[MonthMoved]:
    months = _months_spanning({*before.budgeted, *before.spent, change.calendar.month_of(change.today)})
    old, new = (figures_by_month(months, history, change.mode) for history in (before, after))
    for month in months:
        balances = [sum(side[month].balances.get(id_, 0) for id_ in ids) for side in (old, new)]
        if balances[0] != balances[1] or old[month].to_budget != new[month].to_budget:
            has_envelopes = change.mode is Mode.ENVELOPE
            yield MonthMoved(
                month=month,
                balance_before=change.money(balances[0]),
                balance_after=change.money(balances[1]),
                to_budget_before=change.money(old[month].to_budget) if has_envelopes else None,
                to_budget_after=change.money(new[month].to_budget) if has_envelopes else None,
            )


def _months_spanning(some: set[Month]) -> list[Month]:
    months, last = [min(some)], max(some)
    while months[-1] < last:
        months.append(add_months(months[-1], 1))
    return months
