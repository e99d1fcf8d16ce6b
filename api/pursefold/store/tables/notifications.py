"""Notifications, webhooks and the outbox that delivers both. None is logged, undone or exported."""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, ForeignKeyConstraint, Index
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, in_budget


def _goes_with(column: str, table: str, key: str = "id") -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["budget_id", column], [f"{table}.budget_id", f"{table}.{key}"], ondelete="CASCADE")


def _goes_with_the_member() -> ForeignKeyConstraint:
    return _goes_with("user_id", "memberships", "user_id")


class NotificationChoice(SQLModel, table=True):
    __tablename__ = "notification_choices"

    user_id: str = Field(primary_key=True, foreign_key="users.id", ondelete="CASCADE", sa_type=Key)
    topics: dict[str, bool] = Field(sa_type=JSON)  # One that is missing has its default.
    with_amounts: bool


class LargeChargeLimit(SQLModel, table=True):
    __tablename__ = "large_charge_limits"
    __table_args__ = in_budget(_goes_with_the_member(), key=("user_id",))

    budget_id: str = Field(sa_type=Key)
    user_id: str = Field(sa_type=Key)
    figure: str  # in major units, so that it stays the same when the budget's currency is corrected


class NotificationCheck(SQLModel, table=True):
    """How far a budget has been checked for what is worth telling."""

    __tablename__ = "notification_checks"

    budget_id: str = Field(primary_key=True, foreign_key="budgets.id", ondelete="CASCADE", sa_type=Key)
    version: int | None = Field(default=None, sa_type=BigInteger)  # None until the first check has ended
    known: list[str] = Field(default_factory=list, sa_type=JSON)  # the keys of all that was true then
    not_before: dt.datetime  # While a check runs, this is its lease.
    due_at: dt.datetime | None = None  # even with no change. None while the budget is idle.


class Notification(SQLModel, table=True):
    """All that one check found for one member."""

    __tablename__ = "notifications"
    __table_args__ = in_budget(_goes_with_the_member(), Index(None, "user_id", "read_at"))
    id_prefix: ClassVar[str] = "n"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    user_id: str = Field(sa_type=Key)
    items: list[dict[str, Any]] = Field(sa_type=JSON)
    created_at: dt.datetime
    read_at: dt.datetime | None = None


class PushSubscription(SQLModel, table=True):
    """It ends with the session of its browser."""

    __tablename__ = "push_subscriptions"
    id_prefix: ClassVar[str] = "ps"

    id: str = Field(primary_key=True, sa_type=Key)
    session_id: str = Field(foreign_key="browser_sessions.id", ondelete="CASCADE", unique=True, sa_type=Key)
    endpoint_hash: str = Field(unique=True)
    sealed: str  # the endpoint and the browser's keys
    locale: str


class Webhook(SQLModel, table=True):
    """It ends with the membership of the owner who made it, who could otherwise go on listening."""

    __tablename__ = "webhooks"
    __table_args__ = in_budget(_goes_with_the_member())
    id_prefix: ClassVar[str] = "wh"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    user_id: str = Field(sa_type=Key)
    host: str
    sealed: str  # the secret, and the address, which often holds another
    for_changes: bool
    for_proposals: bool
    stopped: bool = False  # by a reply of 410
    created_at: dt.datetime


class Delivery(SQLModel, table=True):
    """One event for a webhook, or one notification for a browser. Once it is over, it is the delivery log."""

    __tablename__ = "outbox"
    __table_args__ = in_budget(
        _goes_with("webhook_id", "webhooks"),
        _goes_with("notification_id", "notifications"),
        Index(None, "budget_id", "webhook_id", "created_at"),
        Index(None, "budget_id", "notification_id"),
        key=("receiver_id", "id"),
    )
    id_prefix: ClassVar[str] = "ev"

    budget_id: str = Field(sa_type=Key)
    receiver_id: str = Field(sa_type=Key)  # the webhook's or the subscription's
    id: str = Field(sa_type=Key)
    webhook_id: str | None = Field(default=None, sa_type=Key)
    event: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    subscription_id: str | None = Field(
        default=None, foreign_key="push_subscriptions.id", ondelete="CASCADE", index=True, sa_type=Key
    )
    notification_id: str | None = Field(default=None, sa_type=Key)
    created_at: dt.datetime
    due_at: dt.datetime | None = Field(default=None, index=True)  # None once it is delivered or given up
    attempts: int = 0
    status: int | None = None  # of the latest reply, if one came
