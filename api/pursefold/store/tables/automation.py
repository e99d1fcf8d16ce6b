"""Rules and schedules."""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, LedgerRow, NamedRow, in_budget, index_where_set, refers


class StoredRule(LedgerRow, table=True):
    __tablename__ = "rules"
    __table_args__ = in_budget()
    id_prefix: ClassVar[str] = "r"

    stage: str
    match: str
    conditions: list[dict[str, Any]] = Field(sa_type=JSON)
    actions: list[dict[str, Any]] = Field(sa_type=JSON)
    # Orders rules that rank alike.
    position: int = Field(sa_type=BigInteger)


class RuleReference(LedgerRow, table=True):
    """One id inside a rule's JSON, repeated in a column, where the database can check it."""

    __tablename__ = "rule_references"
    __table_args__ = in_budget(
        refers("rule_id", "rules"),
        refers("account_id", "accounts"),
        refers("category_id", "categories"),
        refers("group_id", "category_groups"),
        refers("payee_id", "payees"),
        refers("schedule_id", "schedules"),
        Index(None, "budget_id", "rule_id"),
        *map(index_where_set, ("account_id", "category_id", "group_id", "payee_id", "schedule_id")),
    )
    id_prefix: ClassVar[str] = "rr"

    rule_id: str = Field(sa_type=Key)
    account_id: str | None = Field(default=None, sa_type=Key)
    category_id: str | None = Field(default=None, sa_type=Key)
    group_id: str | None = Field(default=None, sa_type=Key)
    payee_id: str | None = Field(default=None, sa_type=Key)
    schedule_id: str | None = Field(default=None, sa_type=Key)


class Schedule(NamedRow, table=True):
    """Which of its dates are paid is not stored here: the transactions that pay them say so."""

    __tablename__ = "schedules"
    __table_args__ = in_budget(
        UniqueConstraint("budget_id", "key"),
        refers("account_id", "accounts"),
        refers("transfer_account_id", "accounts"),
        refers("payee_id", "payees"),
        refers("category_id", "categories"),
    )
    id_prefix: ClassVar[str] = "sc"
    noun: ClassVar[str] = "schedule"

    # Only an imported schedule can lack an account. It then matches rows in any, and cannot post.
    account_id: str | None = Field(default=None, sa_type=Key)
    transfer_account_id: str | None = Field(default=None, sa_type=Key)
    payee_id: str | None = Field(default=None, sa_type=Key)
    category_id: str | None = Field(default=None, sa_type=Key)
    notes: str | None = None
    # What it posts, and the range in which a real row matches.
    amount: int = Field(sa_type=BigInteger)
    min_amount: int = Field(sa_type=BigInteger)
    max_amount: int = Field(sa_type=BigInteger)
    recurrence: dict[str, Any] = Field(sa_type=JSON)
    exact_date: bool = False
    # Earlier dates are history, and neither open nor missed.
    open_from: dt.date
    skipped: list[str] = Field(default_factory=list, sa_type=JSON)
    ended: bool = False
    # Set if it posts by itself. It never does so for an earlier date.
    posts_from: dt.date | None = None


class PostingMark(SQLModel, table=True):
    """How far a schedule has posted by itself. It is outside the ledger, so that no undo makes a date post again."""

    __tablename__ = "posting_marks"
    __table_args__ = in_budget(key=("schedule_id",))

    budget_id: str = Field(sa_type=Key)
    schedule_id: str = Field(sa_type=Key)
    through: dt.date


class Lease(SQLModel, table=True):
    """Which process runs a background job just now."""

    __tablename__ = "leases"

    job: str = Field(primary_key=True, sa_type=Key)
    holder: str
    expires_at: dt.datetime
