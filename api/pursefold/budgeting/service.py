"""Giving money a job: budgeted amounts, moves between envelopes, holds, carry-over and a month's note."""

from typing import Annotated, Literal

from pydantic import Field
from sqlmodel import col

from pursefold.budgeting.months import (
    EnvelopeView,
    LeftToBudget,
    MonthView,
    OneMonth,
    envelope_views,
    left_to_budget,
    month_view,
)
from pursefold.budgeting.uncategorized import Uncategorized, uncategorized_totals
from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import Amount, CategoryRef, Money, Notes, Result
from pursefold.core.operation import reads, writes
from pursefold.core.resolve import find_exact, names_to_budget, resolve
from pursefold.domain.envelopes import Mode
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.months import Month
from pursefold.ledger.budgeted_amounts import add_to_budgeted, put_budgeted, put_for_month
from pursefold.ledger.months import month_figures
from pursefold.store.tables.ledger import CarryoverSwitch, Category, Group, Hold, MonthNote


class BudgetAmount(OneMonth):
    category: CategoryRef
    amount: Amount
    mode: Literal["absolute", "delta"] = "absolute"
    """absolute sets the budgeted figure; delta adds to it, and may be negative."""


class Move(OneMonth):
    source: CategoryRef | None = Field(alias="from")
    to: CategoryRef | None
    amount: Annotated[Amount, Field(gt=0)]


class HoldAmount(OneMonth):
    amount: Amount
    """Added to what is already held; 0 releases the whole hold."""


class Carryover(OneMonth):
    category: CategoryRef
    enabled: bool


class MonthEdit(OneMonth):
    notes: Notes


class WholeMonth(MonthView):
    uncategorized: Uncategorized
    """The month's own. It is in none of the other figures."""


class EnvelopesChanged(LeftToBudget):
    month: str
    to_budget: Money | None
    envelopes: list[EnvelopeView]


class MoneyMoved(EnvelopesChanged):
    """The envelopes are the one that gave and the one that took. To Budget is not among them."""

    source_id: str | None
    """Of the envelope that gave. Null for To Budget."""
    amount: Money
    overspending_covered: Money


class Held(Result):
    month: str
    asked: Money
    added: Money
    """Less than was asked for when the month had no more to budget; negative for a release."""
    held_for_next_month: Money
    to_budget: Money


@writes
def set_budgeted(change: Change, request: BudgetAmount) -> EnvelopesChanged:
    """Set what a category has budgeted in a month, or add to it."""
    month, amount = change.month(request.month), change.currency.to_minor(request.amount)
    if change.mode is Mode.ENVELOPE:
        category = resolve_envelope(change, request.category)
    else:
        category = resolve(change, Category, request.category)
    if request.mode == "delta":
        amount = add_to_budgeted(change, category.id, month, amount)
    else:
        put_budgeted(change, category.id, month, amount)
    change.record(
        message(
            "Budgeted {amount} for {category:q} in {month:month}",
            amount=change.money(amount),
            category=category.name,
            month=month,
        )
    )
    return envelopes_changed(change, month, category)


@writes
def move_money(change: Change, request: Move) -> MoneyMoved:
    """Move budgeted money between two categories, or a category and "To Budget". No transaction is made.

    Over REST, a side that is null is To Budget too.
    """
    month, amount = change.month(request.month), change.currency.to_minor(request.amount)
    source, target = (envelope_or_to_budget(change, one) for one in (request.source, request.to))
    if source and target and source.id == target.id:
        raise InvalidInput("Both sides are {name:q}. Choose another category for one of them.", name=source.name)
    if not (source or target):
        raise InvalidInput("From and To are the same. Choose a category for one of them.")
    if source:
        add_to_budgeted(change, source.id, month, -amount)
    if target:
        add_to_budgeted(change, target.id, month, amount)
    moved = change.money(amount)
    change.record(
        message(
            "Moved {amount} from {source:q} to {target:q} in {month:month}",
            amount=moved,
            source=_side_of_move(change, source),
            target=_side_of_move(change, target),
            month=month,
        )
    )
    changed = envelopes_changed(change, month, *filter(None, (source, target)))
    left = month_figures(change, month).balances[target.id] if target else amount
    covered = change.money(min(max(amount - left, 0), amount))
    return MoneyMoved(
        **dict(changed), source_id=source.id if source else None, amount=moved, overspending_covered=covered
    )


@writes
def hold_for_next_month(change: Change, request: HoldAmount) -> Held:
    """Keep some of a month's To Budget for the next month. It holds no more than there is."""
    if change.mode is Mode.TRACKING:
        raise InvalidInput("This is a tracking budget, which has no money to assign, so nothing to hold.")
    month, asked = change.month(request.month), change.currency.to_minor(request.amount)
    before = month_figures(change, month)
    # A stored hold replaces the automatic one of imported budgets, so it starts from whichever is in force.
    held = max(before.held + min(asked, max(before.to_budget, 0)), 0) if asked else 0
    if held != before.held:
        put_for_month(change, Hold, {"month": month}, keep_empty=True, amount=change.currency.bounded(held))
    after = month_figures(change, month)
    change.record(
        message(
            "Set what {month:month} holds for the next month to {amount}", month=month, amount=change.money(after.held)
        )
    )
    return Held(
        month=month,
        asked=change.money(asked),
        added=change.money(after.held - before.held),
        held_for_next_month=change.money(after.held),
        to_budget=change.money(after.to_budget),
    )


@writes
def set_carryover(change: Change, request: Carryover) -> EnvelopesChanged:
    """From this month on, keep a category's overspending in it instead of taking it off next month's To Budget."""
    month, category = change.month(request.month), resolve(change, Category, request.category)
    its_own = col(CarryoverSwitch.category_id) == category.id
    # An import can bring flags that cannot be set here. Those may still be switched off.
    if request.enabled or not change.first(CarryoverSwitch, its_own):
        if change.mode is Mode.TRACKING:
            raise InvalidInput("This is a tracking budget, which has no envelopes to carry overspending into.")
        _require_spending(change, category)
    change.delete_where(CarryoverSwitch, its_own, col(CarryoverSwitch.month) >= month)
    if request.enabled != (category.id in month_figures(change, month).carrying_over):
        change.insert(CarryoverSwitch(category_id=category.id, month=month, enabled=request.enabled))
    if request.enabled:
        change.record(message("Turned carry-over on for {name:q} from {month:month}", name=category.name, month=month))
    else:
        change.record(message("Turned carry-over off for {name:q} from {month:month}", name=category.name, month=month))
    return envelopes_changed(change, month, category)


@writes
def update_month(change: Change, request: MonthEdit) -> MonthView:
    """Set or clear a month's note."""
    month = change.month(request.month)
    put_for_month(change, MonthNote, {"month": month}, notes=request.notes)
    if request.notes:
        change.record(message("Set the note on {month:month}", month=month))
    else:
        change.record(message("Cleared the note on {month:month}", month=month))
    return month_view(change, month)


def resolve_envelope(context: Context, reference: str) -> Category:
    category = resolve(context, Category, reference)
    _require_spending(context, category)
    return category


def envelope_or_to_budget(context: Context, reference: str | None) -> Category | None:
    """None is To Budget. A category that has that name comes first."""
    if reference is None or (names_to_budget(context, reference) and not find_exact(context, Category, reference)):
        return None
    return resolve_envelope(context, reference)


def envelopes_changed(change: Change, month: Month, *categories: Category) -> EnvelopesChanged:
    to_budget = change.money(month_figures(change, month).to_budget)
    return EnvelopesChanged(
        month=month,
        to_budget=to_budget if change.mode is Mode.ENVELOPE else None,
        envelopes=envelope_views(change, month, categories),
        **dict(left_to_budget(change, month)),
    )


@reads
def get_month(context: Context, request: OneMonth) -> WholeMonth:
    """A month's To Budget, totals and envelopes."""
    month = context.month(request.month)
    return WholeMonth(**dict(month_view(context, month)), uncategorized=uncategorized_totals(context, month))


def _side_of_move(change: Change, category: Category | None) -> str:
    if category:
        return category.name
    return message("To Budget") if change.mode is Mode.ENVELOPE else message("no category")


def _require_spending(context: Context, category: Category) -> None:
    if context.get(Group, category.group_id).income:
        raise InvalidInput(
            "{category:q} is an income category, not an envelope. Name one for spending.", category=category.name
        )
