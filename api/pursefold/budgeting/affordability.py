"""Can we afford this? An answer from the envelope, whatever the bank holds."""

import datetime as dt
from typing import Annotated

from pydantic import Field

from pursefold.budgeting.sources import SourceView, funds_for_purchase, source_views
from pursefold.budgeting.uncategorized import Uncategorized, uncategorized_totals
from pursefold.categories.service import OneCategory
from pursefold.core.context import Context
from pursefold.core.models import Amount, Money, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain.coverage import raise_money
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.months import month_figures
from pursefold.schedules.bills import BillView, bill_horizon, bills_to_meet, kept_for_bills
from pursefold.store.tables.ledger import Category, Group


class Purchase(OneCategory):
    amount: Annotated[Amount, Field(gt=0)]
    """The price, positive."""


class Affordability(Result):
    category: str
    category_id: str
    month: str
    amount: Money
    balance: Money
    bills: list[BillView]
    """The envelope's, unpaid and due by bills_until."""
    bills_until: dt.date
    """30 days ahead."""
    bills_due: Money
    from_later_months: Money
    """What later months budget towards their bills. Negative where what is entered in them takes more."""
    available: Money
    """The balance less those bills, plus from_later_months."""
    fits_this_month: bool
    """True if there is enough when later months are left out."""
    left_after: Money
    short_by: Money
    sources: list[SourceView]
    """One way to raise what is short. It takes nothing that those days' bills need."""
    not_found: Money
    """What those cannot raise."""
    uncategorized: Uncategorized


@reads
def can_afford(context: Context, request: Purchase) -> Affordability:
    """Can we afford this? From the envelope less 30 days' bills; if short, where to take it and which target slips."""
    category, amount = resolve(context, Category, request.category), context.currency.to_minor(request.amount)
    if context.by_id(Group)[category.group_id].income:
        raise InvalidInput("{category:q} is for income. Name the envelope that would pay.", category=category.name)
    month = context.month(None)
    figures, last = month_figures(context, month), bill_horizon(context, month)
    bills = bills_to_meet(context, month)
    kept, own = kept_for_bills(context, month, bills), [one for one in bills if one.schedule.category_id == category.id]
    due, due_this_month = (
        -sum(one.amount for one in own),
        -sum(one.amount for one in own if context.calendar.month_of(one.due) <= month),
    )
    available = figures.balances[category.id] - kept[category.id]
    short_by = max(amount - available, 0)
    withdrawals = raise_money(short_by, funds_for_purchase(context, category.id, month))
    return Affordability(
        category=category.name,
        category_id=category.id,
        month=month,
        amount=context.money(amount),
        balance=context.money(figures.balances[category.id]),
        bills=[bill.view(context) for bill in own],
        bills_until=last,
        bills_due=context.money(due),
        from_later_months=context.money(due - kept[category.id]),
        fits_this_month=amount <= figures.balances[category.id] - due_this_month,
        available=context.money(available),
        left_after=context.money(available - amount),
        short_by=context.money(short_by),
        sources=source_views(context, month, withdrawals),
        not_found=context.money(short_by - sum(withdrawal.amount for withdrawal in withdrawals)),
        uncategorized=uncategorized_totals(context),
    )
