"""What envelopes aim for."""

import datetime as dt
from typing import ClassVar

from sqlalchemy import BigInteger, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import FALSE_BY_DEFAULT, Key, LedgerRow, in_budget, refers


class Target(LedgerRow, table=True):
    """What it asks for in a month is never stored: `domain.targets` works that out."""

    __tablename__ = "targets"
    __table_args__ = in_budget(
        refers("category_id", "categories"),
        refers("schedule_id", "schedules"),
        refers("income_category_id", "categories"),
        UniqueConstraint("budget_id", "category_id"),
    )
    id_prefix: ClassVar[str] = "ta"

    category_id: str = Field(sa_type=Key)
    kind: str
    amount: int | None = Field(default=None, sa_type=BigInteger)
    cap: int | None = Field(default=None, sa_type=BigInteger)
    due_date: dt.date | None = None
    repeat_months: int | None = None
    weekdays: str | None = None  # such as "MO,TH"
    percent: str | None = None  # such as "12.5"
    income_category_id: str | None = Field(default=None, sa_type=Key)
    of_last_month: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    snoozed_months: str | None = None  # such as "2026-03,2026-04"
    # The 1st of the month for which its first month is named. Where that is unknown, it asks since the budget was made.
    starts_on: dt.date | None = None
    # The bill that it made, which changes with it.
    schedule_id: str | None = Field(default=None, sa_type=Key)
