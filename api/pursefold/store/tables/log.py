"""The change log: who changed which rows, from what to what."""

from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, in_budget, index_where_set, refers

_Fields: Any = JSON(none_as_null=True)


class LoggedChange(SQLModel, table=True):
    __tablename__ = "changes"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "version"))
    id_prefix: ClassVar[str] = "ch"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    version: int = Field(sa_type=BigInteger)
    stamp: str | None = None  # the budget's at that version
    made_at: datetime
    user_id: str | None = Field(foreign_key="users.id", ondelete="SET NULL", index=True, sa_type=Key)
    # No reference: the log goes on naming a token after it is revoked.
    grant_id: str | None = Field(sa_type=Key)
    actor_name: str | None  # the grant's or, with no user and no grant, the background job's
    operation: str
    summary: str  # in English, for programs
    # The same as a code and parameters, for pages. Null in a change that release 0.1.0 logged.
    message: dict[str, Any] | None = Field(default=None, sa_type=_Fields)
    approved_by: str | None = Field(default=None, foreign_key="users.id", ondelete="SET NULL", index=True, sa_type=Key)
    # Whether there are rows that carry this change's id instead of being logged.
    wrote_in_bulk: bool = False
    # The "tables" and "months" that it wrote to, for caches. Null where that is not known.
    touched: dict[str, list[str]] | None = Field(default=None, sa_type=_Fields)
    undid: list[str] | None = Field(default=None, sa_type=_Fields)
    undone_by: str | None = Field(default=None, sa_type=Key)
    # The changes that it undid only in part, each with the ids of its rows that were left as they are.
    undid_in_part: dict[str, list[str]] | None = Field(default=None, sa_type=_Fields)
    request_hash: str | None = None  # of a token and its request, where that had no idempotency key


class LoggedRow(SQLModel, table=True):
    """An insert has no `before` and a delete no `after`. An update holds only the fields that changed."""

    __tablename__ = "changed_rows"
    __table_args__ = in_budget(
        refers("change_id", "changes"),
        index_where_set("transaction_id"),
        Index(None, "budget_id", "row_id"),
        key=("change_id", "table_name", "row_id"),
    )

    budget_id: str = Field(sa_type=Key)
    change_id: str = Field(sa_type=Key)
    table_name: str = Field(sa_type=Key)
    row_id: str = Field(sa_type=Key)
    # The transaction that the row is, or is a part of.
    transaction_id: str | None = Field(sa_type=Key)
    before: dict[str, Any] | None = Field(sa_type=_Fields)
    after: dict[str, Any] | None = Field(sa_type=_Fields)


class RuleUse(SQLModel, table=True):
    """One rule set one field of these transactions. An import's many rows share an entry, to keep it fast."""

    __tablename__ = "rule_uses"
    __table_args__ = in_budget(refers("change_id", "changes"), key=("change_id", "id"))
    id_prefix: ClassVar[str] = "ru"

    budget_id: str = Field(sa_type=Key)
    change_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    rule_id: str = Field(sa_type=Key)  # No reference: the log outlasts the rule.
    field: str
    transaction_ids: list[str] = Field(sa_type=JSON)


class MemberEvent(SQLModel, table=True):
    """An invitation, a new role or a departure. It names people by reference, so a deleted account leaves no name."""

    __tablename__ = "member_events"
    __table_args__ = in_budget(key=("version",))

    budget_id: str = Field(sa_type=Key)
    version: int = Field(sa_type=BigInteger)  # the budget's, which puts it in order among the changes
    made_at: datetime
    action: str
    role: str | None
    user_id: str | None = Field(foreign_key="users.id", ondelete="SET NULL", index=True, sa_type=Key)
    # Whom it was done to or, for an invitation that was accepted, who had made it.
    member_id: str | None = Field(foreign_key="users.id", ondelete="SET NULL", index=True, sa_type=Key)
