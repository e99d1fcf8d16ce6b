"""What investments and property were worth. Amounts are in the account's currency."""

from typing import ClassVar

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from pursefold.store.tables.base import Key, LedgerRow, in_budget


class Valuation(LedgerRow, table=True):
    """The account's balance just after one of its transactions, which is the gain or loss that makes it so."""

    __tablename__ = "valuations"
    __table_args__ = in_budget(Index(None, "budget_id", "account_id"))
    id_prefix: ClassVar[str] = "v"

    account_id: str = Field(sa_type=Key)
    transaction_id: str = Field(sa_type=Key)
    value: int = Field(sa_type=BigInteger)
