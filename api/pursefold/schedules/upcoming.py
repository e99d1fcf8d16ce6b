"""The schedules that a register shows above its transactions."""

import datetime as dt
from typing import NamedTuple

from pursefold.core.context import Context
from pursefold.core.models import Money
from pursefold.ledger.rates import equivalent
from pursefold.schedules.bills import plans_of
from pursefold.schedules.views import posting_obstacle
from pursefold.store.tables.ledger import Account, Category, Payee
from pursefold.transactions.register import BILLS_AHEAD


class UpcomingBill(NamedTuple):
    """The earliest open date of a schedule, as one account will see it."""

    schedule_id: str
    schedule: str
    due_date: dt.date
    amount: Money
    currency: str
    is_foreign: bool  # to the register that shows it
    account: str
    payee: str | None
    is_transfer: bool
    category: str | None


def upcoming_bills(context: Context, account_id: str | None) -> list[UpcomingBill]:
    """Earliest first, missed ones among them. With no account, a transfer comes once."""
    accounts, categories, found = context.by_id(Account), context.by_id(Category), []
    for schedule, occurrences, _ in plans_of(context):
        own, other, amount = schedule.account_id, schedule.transfer_account_id, schedule.amount
        currency = context.currency_of(own)
        if account_id and account_id == other:
            own, other, amount = other, own, -amount
            # With no rate, all that is known is what the schedule's own account will see.
            if (
                converted := equivalent(context, amount, currency, context.currency_of(own), context.today)
            ) is not None:
                amount, currency = converted, context.currency_of(own)
        if own is None or account_id not in (None, own) or posting_obstacle(context, schedule):
            continue
        if due := next(occurrences.open_dates(last=context.today + BILLS_AHEAD), None):
            payee = accounts[other] if other else context.by_id(Payee).get(schedule.payee_id or "")
            bill = UpcomingBill(
                schedule_id=schedule.id,
                schedule=schedule.name,
                due_date=due,
                amount=currency.to_major(amount),
                currency=currency.code,
                is_foreign=currency != context.currency_of(account_id),
                account=accounts[own].name,
                payee=payee.name if payee else None,
                is_transfer=other is not None,
                category=categories[schedule.category_id].name if schedule.category_id else None,
            )
            found.append(bill)
    return sorted(found, key=lambda bill: bill.due_date)
