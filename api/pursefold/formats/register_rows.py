"""A register as a table: what its CSV and its XLSX share."""

import datetime as dt
from decimal import Decimal
from typing import NamedTuple


class RegisterRow(NamedTuple):
    """One line of a transaction. After the amount, each field is text."""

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


HEADINGS = [name.replace("_", " ").capitalize() for name in RegisterRow._fields]
