"""Exchange rates."""

import datetime as dt
from typing import ClassVar

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, col

from pursefold.store.tables.base import Key, LedgerRow, in_budget


class ExchangeRate(LedgerRow, table=True):
    __tablename__ = "exchange_rates"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "currency", "date", "fetched"))
    id_prefix: ClassVar[str] = "xr"

    currency: str = Field(sa_type=Key)
    date: dt.date
    # What one unit of the currency is worth in the budget's. A decimal, as text, since SQLite would store a float.
    rate: str
    # A fetched one is written outside the log. A typed one of the same day is stored beside it, and wins.
    fetched: bool = False


# Of one day's two rates, the one that wins comes last.
OLDEST_FIRST = (col(ExchangeRate.date), col(ExchangeRate.fetched).desc())
