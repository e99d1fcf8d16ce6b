"""A register as a table: what its CSV and its XLSX share."""

import datetime as dt
from decimal import Decimal
from typing import NamedTuple


class RegisterRow(NamedTuple):
    """One line of a transaction. The last two columns are only for a budget with several currencies."""

    date: dt.date
    amount: Decimal
    account: str
    payee: str
    group: str
    category: str
    notes: str
    tags: str
    state: str
    transfer_account: str
    transaction_id: str
    currency: str
    budget_amount: Decimal


def headings(has_currencies: bool) -> list[str]:
    names = RegisterRow._fields if has_currencies else RegisterRow._fields[:-2]
    return [name.replace("_", " ").capitalize() for name in names]
