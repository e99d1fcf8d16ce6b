"""Bringing the budget's value of an account in another currency up to today's rate."""

from pursefold.core.change import Change
from pursefold.core.closed_accounts import require_open
from pursefold.core.models import Money, Result
from pursefold.core.operation import writes
from pursefold.core.rates import rate_on
from pursefold.core.resolve import resolve
from pursefold.core.revaluations import book_revaluation
from pursefold.domain.conversions import rounded
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.ledger.balances import balances_on, booked_on
from pursefold.ledger.requests import OneAccount
from pursefold.store.tables.ledger import Account


class Revalued(Result):
    account: str
    booked_value: Money
    gain: Money
    """What went to To Budget. It is negative for a loss, and is neither income nor spending."""


@writes
def revalue_account(change: Change, request: OneAccount) -> Revalued:
    """Book an on-budget account in another currency at today's rate. The difference goes to To Budget."""
    account = resolve(change, Account, request.account)
    if account.currency is None or account.off_budget:
        raise InvalidInput(
            "Only an on-budget account in another currency is revalued, and {account:q} is not one.",
            account=account.name,
        )
    require_open(account)
    rate = rate_on(change, change.currency_of(account.id), change.today)
    worth = rounded(balances_on(change, change.today).total[account.id] * rate)
    if gain := worth - booked_on(change, change.today)[account.id]:
        book_revaluation(change, account.id, change.today, gain)
        change.record(
            message(
                "Revalued {account:q} at {worth}, which changes To Budget by {gain}",
                account=account.name,
                worth=change.money(worth),
                gain=change.money(gain),
            )
        )
    return Revalued(account=account.name, booked_value=change.money(worth), gain=change.money(gain))
