"""What is remembered of the statements of an account.

Imported rows and mappings refer to no other row, on purpose: they stand in the way of no delete, and are still there
when it is undone.
"""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import Key, LedgerRow, in_budget, refers

_Choices: Any = JSON(none_as_null=True)


class ImportedTransaction(LedgerRow, table=True):
    """A transaction as one source reported it, whatever people and rules have made of it since."""

    __tablename__ = "sightings"
    __table_args__ = in_budget(Index(None, "budget_id", "account_id", "date"), Index(None, "budget_id", "became"))
    id_prefix: ClassVar[str] = "si"
    noun: ClassVar[str] = "imported transaction"
    is_bookkeeping: ClassVar[bool] = True

    account_id: str = Field(sa_type=Key)
    # If there is no such transaction any more, it was deleted.
    became: str = Field(sa_type=Key)
    source: str
    date: dt.date
    amount: int = Field(sa_type=BigInteger)
    bank_id: str | None = None
    # A checksum, so that the text of a deleted transaction does not linger.
    wording: int = Field(sa_type=BigInteger)
    pending: bool = False
    # False where the transaction was there first.
    made_it: bool = True
    # A checksum of the latest statement that listed it. A later one changes it, and so holds up the undo of this one.
    listed_in: int | None = Field(default=None, sa_type=BigInteger)


class Match(LedgerRow, table=True):
    """A bank's transaction and another that were taken for one, with what it takes to part them again."""

    __tablename__ = "matches"
    __table_args__ = in_budget(refers("transaction_id", "transactions"), Index(None, "budget_id", "transaction_id"))
    id_prefix: ClassVar[str] = "m"
    is_bookkeeping: ClassVar[bool] = True

    transaction_id: str = Field(sa_type=Key)
    position: int = Field(sa_type=BigInteger)
    # It rests on amount and date alone, so Review shows it.
    doubtful: bool
    # A person said that they are two. It is kept so that they are not matched again.
    unmatched: bool = False
    # Null where the bank's transaction was there first, and became a transfer's side or a schedule's payment.
    imported_row_id: str | None = Field(default=None, sa_type=Key)
    bank_date: dt.date
    bank_amount: int = Field(sa_type=BigInteger)
    bank_payee: str | None = None
    bank_notes: str | None = None
    # What it had here before it became a transfer's side. Either may have been deleted since.
    bank_payee_id: str | None = Field(default=None, sa_type=Key)
    bank_category_id: str | None = Field(default=None, sa_type=Key)
    # The other one, as it was typed, posted or made.
    own_date: dt.date
    own_amount: int = Field(sa_type=BigInteger)
    own_cleared: bool = False
    own_reported: bool = False  # by another statement or sync


class StatementMapping(LedgerRow, table=True):
    """What a person said of how to read one layout of an account's statements."""

    __tablename__ = "statement_mappings"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "account_id", "layout"))
    id_prefix: ClassVar[str] = "sm"
    is_bookkeeping: ClassVar[bool] = True

    account_id: str = Field(sa_type=Key)
    layout: str = Field(sa_type=Key)
    choices: dict[str, Any] = Field(sa_type=_Choices)
