"""Budgeting many envelopes at once: from their targets, from last month, or from what they spend."""

import datetime as dt
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from pursefold.budgeting.months import LeftToBudget, OneMonth, free_to_budget, left_to_budget
from pursefold.budgeting.service import resolve_envelope
from pursefold.budgeting.target_progress import progress_in
from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import CategoryRef, Money, Result
from pursefold.core.operation import reads, writes
from pursefold.core.resolve import resolve
from pursefold.domain import limits
from pursefold.domain.dates import year_to_write_in
from pursefold.domain.envelopes import Mode
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message, first_few, message, plural
from pursefold.domain.months import Month, add_months
from pursefold.domain.targets import share_out
from pursefold.ledger.budgeted_amounts import put_budgeted
from pursefold.ledger.flows import categorized_by_month, first_month
from pursefold.ledger.months import by_group, history_of, month_figures
from pursefold.ledger.periods import MonthCount, months_ending
from pursefold.store.tables.ledger import Category

_MOST_NAMED = 30


class Envelopes(OneMonth):
    categories: Annotated[list[CategoryRef], Field(min_length=1, max_length=limits.ITEMS_PER_BATCH)] | None = None
    """All that are not hidden by default."""


class Filling(Envelopes):
    source: Literal["last_month", "average"]
    """What last month budgeted, or average spending."""
    months: MonthCount = 3
    """To average over."""


class Share(Result):
    category: str
    category_id: str
    added: Money
    budgeted: Money
    """With what was added."""


class TargetShare(Share):
    due_date: dt.date | None
    short_by: Money
    """With what was added."""


class Assigned(LeftToBudget):
    month: str
    added: Money
    to_budget: Money | None
    """With what was added."""


class Funded(Assigned):
    items: list[TargetShare]
    """The targets that were short, earliest due first."""
    short_by: Money


class Filled(Assigned):
    source_months: list[str]
    items: list[Share]
    """Only the envelopes whose figure changes."""


@reads
def preview_funding(context: Context, request: OneMonth) -> Funded:
    """What funding the targets would give each envelope. It changes nothing."""
    return _funding(context, context.month(request.month, year_to_write_in), None)


@writes
def fund_targets(change: Change, request: Envelopes) -> Funded:
    """Fund targets from To Budget, earliest due first, until none is left. Names those left short."""
    chosen = {resolve_envelope(change, one).id for one in request.categories} if request.categories else None
    funded = _funding(change, change.month(request.month), chosen)
    if given := [share for share in funded.items if share.added]:
        summary = message("Funded {shares}", shares=_put_shares(change, funded.month, given))
        if short := [
            message("{name:q} by {amount}", name=share.category, amount=share.short_by)
            for share in funded.items
            if share.short_by
        ]:
            summary = message("{summary}, leaving short {short}", summary=summary, short=first_few(short, _MOST_NAMED))
        change.record(summary)
    return funded


@writes
def fill_budget(change: Change, request: Filling) -> Filled:
    """Set what envelopes have budgeted from earlier months. It overwrites, and may take To Budget below zero."""
    month, history = change.month(request.month), history_of(change)
    last_month = add_months(month, -1)
    income = {envelope.id for envelope in history.envelopes if envelope.income}
    if request.source == "last_month":
        months, wanted = [last_month], history.budgeted.get(last_month, {})
        if not wanted:
            raise InvalidInput("Nothing is budgeted in {month:month}, so there is nothing to copy.", month=last_month)
    else:
        months = months_to_average(change, last_month, request.months)
        spent = categorized_by_month(change)
        wanted = {one.id: average_spent(spent, months, one.id, one.income) for one in history.envelopes}
    budgeted = history.budgeted.get(month, {})
    steps = [(one, wanted.get(one.id, 0) - budgeted.get(one.id, 0)) for one in _to_fill(change, request)]
    filled = Filled(
        **dict(_assigned(change, month, sum(step for one, step in steps if one.id not in income))),
        source_months=months,
        items=[_share(change, one, budgeted.get(one.id, 0), step) for one, step in steps if step],
    )
    if filled.items:
        change.record(message("Rebudgeted {shares}", shares=_put_shares(change, month, filled.items)))
    return filled


def _funding(context: Context, month: Month, chosen: set[str] | None) -> Funded:
    short = [one for one in progress_in(context, month) if one.short_by and (not chosen or one.category.id in chosen)]
    needs = [one.short_by for one in short]
    # A tracking budget has no money to run out of.
    amounts = share_out(free_to_budget(context, month), needs) if context.mode is Mode.ENVELOPE else needs
    return Funded(
        **dict(_assigned(context, month, sum(amounts))),
        items=[
            TargetShare(
                **dict(_share(context, one.category, one.budgeted, amount)),
                due_date=one.ask.due,
                short_by=context.money(one.short_by - amount),
            )
            for one, amount in zip(short, amounts, strict=True)
        ],
        short_by=context.money(sum(needs) - sum(amounts)),
    )


def _to_fill(change: Change, request: Filling) -> list[Category]:
    has_envelopes = change.mode is Mode.ENVELOPE
    if not request.categories:
        groups = [
            members for group, members in by_group(change) if not (group.hidden or (group.income and has_envelopes))
        ]
        return [category for members in groups for category in members if not category.hidden]
    named = (
        resolve_envelope(change, one) if has_envelopes else resolve(change, Category, one) for one in request.categories
    )
    return list({category.id: category for category in named}.values())


def months_to_average(context: Context, last: Month, count: int) -> list[Month]:
    """Finished months of the budget's life: any other would pull the average down."""
    last, began = min(last, add_months(context.month(None), -1)), first_month(context)
    months = [month for month in months_ending(last, count) if began and month >= began]
    if not months:
        raise InvalidInput(
            "The budget has no finished month up to {last:month}, so there is nothing to average.", last=last
        )
    return months


def average_spent(spent: Mapping[Month, Mapping[str, int]], months: list[Month], category_id: str, income: bool) -> int:
    moved = sum(spent.get(month, {}).get(category_id, 0) for month in months)
    return max(round(Fraction(moved if income else -moved, len(months))), 0)


def _share(context: Context, category: Category, budgeted: int, added: int) -> Share:
    return Share(
        category=category.name,
        category_id=category.id,
        added=context.money(added),
        budgeted=context.money(budgeted + added),
    )


def _assigned(context: Context, month: Month, added: int) -> Assigned:
    left = context.money(month_figures(context, month).to_budget - added) if context.mode is Mode.ENVELOPE else None
    return Assigned(
        month=month, added=context.money(added), to_budget=left, **dict(left_to_budget(context, month, added))
    )


def _put_shares(change: Change, month: Month, shares: Sequence[Share]) -> Message:
    """Returns what it did, to follow a verb."""
    for share in shares:
        put_budgeted(change, share.category_id, month, change.currency.to_minor(share.budgeted))
    named = [
        message("{name:q} {plus}{amount}", name=share.category, plus="+" * (share.added > 0), amount=share.added)
        for share in shares
    ]
    return plural(
        "{count:,} envelope in {month:month}: {named}",
        "{count:,} envelopes in {month:month}: {named}",
        len(shares),
        month=month,
        named=first_few(named, _MOST_NAMED),
    )
