"""What must last until the next pay."""

import datetime as dt
from collections.abc import Mapping

from pursefold.budgeting.everyday import free_for_everyday
from pursefold.budgeting.months import free_to_budget
from pursefold.budgeting.needs import bills_to_fund
from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.domain.envelopes import Mode, needs_covering
from pursefold.domain.funding import short_of_bills
from pursefold.domain.months import Month
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import month_figures
from pursefold.schedules.bills import BillView, bill_horizon, bills_to_meet, bills_until, kept_for_bills, next_pay
from pursefold.store.tables.ledger import Category

_FURTHEST_PAY = dt.timedelta(days=366)


class EverydayEnvelope(Result):
    category: str
    category_id: str
    available: Money
    """Its balance, less its bills."""


class UntilNextPay(Result):
    schedule: str
    schedule_id: str
    date: dt.date
    amount: Money
    days: int
    """From today up to the day before it."""
    bills: list[BillView]
    """Unpaid, and due before that date."""
    bills_due: Money
    envelopes: list[EverydayEnvelope]
    """Those that do not save. One saves if its target or a name says so, or if it kept money and spent none."""
    in_envelopes: Money
    left_to_budget: Money
    unfunded: Money
    """Overspending, and those of the bills that no envelope has the money for."""
    left_for_everyday: Money
    """in_envelopes and left_to_budget, less unfunded."""
    left_per_day: Money


def until_next_pay(context: Context, month: Month, added: Mapping[str, int]) -> UntilNextPay | None:
    """As it is once each envelope has been given what `added` says. Only this month has it."""
    pay = next_pay(context) if month == context.month(None) and context.mode is Mode.ENVELOPE else None
    if pay is None or pay.due > context.today + _FURTHEST_PAY:
        return None
    is_soon = pay.due <= bill_horizon(context, month)  # Those bills are already worked out.
    upcoming = bills_to_meet(context, month) if is_soon else bills_until(context, pay.due)
    figures, bills = month_figures(context, month), [bill for bill in upcoming if bill.due < pay.due]
    balances = {id_: figures.balances[id_] + added.get(id_, 0) for id_ in category_ids(context, income=False)}
    due = kept_for_bills(context, month, bills, pay.due)
    unfunded = -sum(bill.amount for bill in bills if bill.schedule.category_id not in balances)
    for id_, balance in balances.items():
        carries_over, budgeted = id_ in figures.carrying_over, figures.budgeted.get(id_, 0) + added.get(id_, 0)
        overspent = -balance if needs_covering(balance, carries_over) else 0
        unfunded += max(overspent, short_of_bills(due[id_], balance, budgeted, carries_over))
    kept = due | kept_for_bills(context, month, bills_to_fund(context, month))
    everyday = free_for_everyday(context, month, balances, kept)
    not_budgeted = free_to_budget(context, month) - sum(added.values())
    left, days = everyday.total() + not_budgeted - unfunded, (pay.due - context.today).days
    return UntilNextPay(
        schedule=pay.schedule.name,
        schedule_id=pay.schedule.id,
        date=pay.due,
        amount=context.money(pay.amount),
        days=days,
        bills=[bill.view(context) for bill in bills],
        bills_due=context.money(-sum(bill.amount for bill in bills)),
        envelopes=[
            EverydayEnvelope(category=context.by_id(Category)[id_].name, category_id=id_, available=context.money(free))
            for id_, free in everyday.most_common()
        ],
        in_envelopes=context.money(everyday.total()),
        left_to_budget=context.money(not_budgeted),
        unfunded=context.money(unfunded),
        left_for_everyday=context.money(left),
        left_per_day=context.money(max(left, 0) // days),
    )
