"""What is remembered of the statements of an account.

These rows refer to no other, on purpose: they stand in the way of no delete, and are still there when it is undone.
"""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import Key, LedgerRow, in_budget

_Choices: Any = JSON(none_as_null=True)


class Sighting(LedgerRow, table=True):
    """A transaction as one source reported it, whatever people and rules have made of it since."""

    __tablename__ = "sightings"
    __table_args__ = in_budget(Index(None, "budget_id", "account_id", "date"))
    id_prefix: ClassVar[str] = "si"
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


class StatementMapping(LedgerRow, table=True):
    """What a person said of how to read one layout of an account's statements."""

    __tablename__ = "statement_mappings"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "account_id", "layout"))
    id_prefix: ClassVar[str] = "sm"
    is_bookkeeping: ClassVar[bool] = True

    account_id: str = Field(sa_type=Key)
    layout: str = Field(sa_type=Key)
    choices: dict[str, Any] = Field(sa_type=_Choices)
