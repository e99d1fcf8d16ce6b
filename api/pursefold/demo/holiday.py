"""The sample household's account in another currency."""

import datetime as dt
from decimal import Decimal

from pursefold.accounts.service import NewAccount, create_account
from pursefold.core.change import Change
from pursefold.demo.household import HOLIDAY_ACCOUNT, SAVINGS
from pursefold.domain.account_kinds import AccountKind
from pursefold.rates.service import NewRate, set_rate
from pursefold.transactions.entry import NewTransaction, create_transaction
from pursefold.transactions.transfers import NewTransfer, create_transfer

_RATES_BY_DAYS_AGO = {24: "1.0812", 10: "1.0874", 0: "1.0961"}


def add_holiday_account(change: Change) -> None:
    """The euro has risen since it was bought, so there is something to revalue."""

    def days_ago(days: int) -> str:
        return str(change.today - dt.timedelta(days=days))

    create_account.within(change, NewAccount(name=HOLIDAY_ACCOUNT, kind=AccountKind.SAVINGS, currency="EUR"))
    for days, rate in _RATES_BY_DAYS_AGO.items():
        set_rate.within(change, NewRate(currency="EUR", date=days_ago(days), rate=Decimal(rate)))
    bought = NewTransfer(
        from_account=SAVINGS, to_account=HOLIDAY_ACCOUNT, amount=Decimal(650), to_amount=Decimal(600), date=days_ago(24)
    )
    create_transfer.within(change, bought)
    deposit = NewTransaction(
        account=HOLIDAY_ACCOUNT, amount=Decimal(-90), payee="Casa do Farol", category="Holiday", date=days_ago(0)
    )
    create_transaction.within(change, deposit)
