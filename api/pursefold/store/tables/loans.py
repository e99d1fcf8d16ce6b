"""The terms of loans, and the interest and escrow that we book on them. Amounts are in the account's currency."""

import datetime as dt
from typing import ClassVar

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import Key, LedgerRow, in_budget, refers


class LoanTerms(LedgerRow, table=True):
    """They hold until the account's next. A card that carries debt may have them too."""

    __tablename__ = "loan_terms"
    __table_args__ = in_budget(
        refers("account_id", "accounts"), UniqueConstraint("budget_id", "account_id", "starts_on")
    )
    id_prefix: ClassVar[str] = "lt"
    noun: ClassVar[str] = "loan term"

    account_id: str = Field(sa_type=Key)
    starts_on: dt.date
    interest_rate: str  # percent a year, as an exact decimal
    payment: int = Field(sa_type=BigInteger)
    escrow: int = Field(default=0, sa_type=BigInteger)


class LoanCharge(LedgerRow, table=True):
    """A transaction that we booked with a payment, as we booked it. It outlasts one that a person deletes."""

    __tablename__ = "loan_charges"
    __table_args__ = in_budget(Index(None, "budget_id", "account_id"))
    id_prefix: ClassVar[str] = "lc"
    is_bookkeeping: ClassVar[bool] = True

    account_id: str = Field(sa_type=Key)
    transaction_id: str = Field(sa_type=Key)
    payment_line_id: str = Field(sa_type=Key)
    kind: str
    date: dt.date
    amount: int = Field(sa_type=BigInteger)
