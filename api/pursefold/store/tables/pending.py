"""Requests that are kept for later: to be approved, or to be recognised when they come again."""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, in_budget


class Proposal(SQLModel, table=True):
    __tablename__ = "proposals"
    __table_args__ = in_budget()
    id_prefix: ClassVar[str] = "pr"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    # It outlasts its grant and its user, and so has the grant's name.
    grant_id: str | None = Field(foreign_key="grants.id", ondelete="SET NULL", index=True, sa_type=Key)
    user_id: str | None = Field(foreign_key="users.id", ondelete="SET NULL", sa_type=Key)
    proposed_by: str | None
    reason: str | None = None
    operation: str
    request: dict[str, Any] = Field(sa_type=JSON)
    # What its names and its "today" meant when it was made. It runs with these, whatever was renamed since.
    resolved_ids: dict[str, list[str]] = Field(sa_type=JSON)
    today: dt.date
    summary: str
    message: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # as in `LoggedChange`
    # The limit of guarded access that it met, as a message.
    waits_because: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    # What its latest run found, so that a list needs no run. One that release 0.1.0 stored has none until it is opened.
    fingerprint: str | None = None
    preview: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    needs: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    obstacle: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # the message with which it was refused
    created_at: dt.datetime
    decision: str | None = None
    decided_at: dt.datetime | None = None
    change_id: str | None = Field(default=None, sa_type=Key)


class KeyedReply(SQLModel, table=True):
    """The reply to a write that came with an Idempotency-Key."""

    __tablename__ = "keyed_replies"

    grant_id: str = Field(primary_key=True, foreign_key="grants.id", ondelete="CASCADE", sa_type=Key)
    key: str = Field(primary_key=True, sa_type=Key)
    request_hash: str
    created_at: dt.datetime
    # So that the reply is erased with the budget that it tells of.
    budget_id: str | None = Field(default=None, foreign_key="budgets.id", index=True, sa_type=Key)
    reply: str | None = None  # None while the first request is running


class SentForm(SQLModel, table=True):
    """A form of the dashboard whose one-time key is used up."""

    __tablename__ = "sent_forms"

    key_hash: str = Field(primary_key=True, sa_type=Key)
    content_hash: str
    created_at: dt.datetime = Field(index=True)
    budget_id: str | None = Field(default=None, foreign_key="budgets.id", index=True, sa_type=Key)  # as above
    reply: str | None = None  # None until the first request is answered


class LastingKey(SQLModel, table=True):
    """The used key of a form that can wait on a device. It is kept for as long as its budget is."""

    __tablename__ = "lasting_keys"

    key_hash: str = Field(primary_key=True, sa_type=Key)
    budget_id: str = Field(foreign_key="budgets.id", index=True, sa_type=Key)
