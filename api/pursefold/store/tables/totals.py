"""Sums by month that the write path keeps. They can always be rebuilt from the lines."""

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, in_budget, refers


class CategoryTotal(SQLModel, table=True):
    """Over on-budget accounts. A month that sums to zero has no row."""

    __tablename__ = "category_totals"
    __table_args__ = in_budget(refers("category_id", "categories"), key=("month", "category_id"))

    budget_id: str = Field(sa_type=Key)
    category_id: str = Field(sa_type=Key)
    month: str = Field(sa_type=Key)
    spent: int = Field(sa_type=BigInteger)


class AccountTotal(SQLModel, table=True):
    """A month with no transaction has no row."""

    __tablename__ = "account_totals"
    __table_args__ = in_budget(refers("account_id", "accounts"), key=("account_id", "month"))

    budget_id: str = Field(sa_type=Key)
    account_id: str = Field(sa_type=Key)
    month: str = Field(sa_type=Key)
    amount: int = Field(sa_type=BigInteger)
    cleared: int = Field(sa_type=BigInteger)
    turnover: int = Field(sa_type=BigInteger)  # the lines' sizes, signs aside
    transactions: int
    # The lines' budget amounts, so zero for an account in the budget's currency.
    booked: int = Field(sa_type=BigInteger, sa_column_kwargs={"server_default": "0"})
