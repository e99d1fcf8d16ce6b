"""What users let scripts and agents do, and the tokens that prove it."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key


class OAuthClient(SQLModel, table=True):
    """An app that registered, or the stored copy of the metadata document at the address that is its id."""

    __tablename__ = "oauth_clients"

    id: str = Field(primary_key=True, sa_type=Key)
    name: str
    redirect_uris: list[str] = Field(sa_type=JSON)
    auth_methods: list[str] = Field(sa_type=JSON)
    secret_hash: str | None = None
    jwks: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    jwks_uri: str | None = None
    jwks_fetched_at: datetime | None = None
    # When a document is to be fetched again. A registration has none.
    stale_at: datetime | None = None
    renewal_tried_at: datetime | None = None
    # Cleared once a person has allowed the app.
    expires_at: datetime | None = Field(default=None, index=True)


class Grant(SQLModel, table=True):
    """What a user lets a script or an agent do."""

    __tablename__ = "grants"

    id: str = Field(primary_key=True, sa_type=Key)
    user_id: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    name: str
    access: str
    toolset: str
    all_budgets: bool
    # The user's only budget when a grant to all of them was made or used. It may be deleted or left since.
    default_budget_id: str | None = Field(default=None, sa_type=Key)
    created_at: datetime
    last_used_at: datetime | None = None
    paused_at: datetime | None = None
    # A personal token's grant has none of these three.
    client_id: str | None = Field(default=None, foreign_key="oauth_clients.id", index=True, sa_type=Key)
    resource: str | None = None
    expires_at: datetime | None = None
    # The limits of guarded access. The amount is a decimal, as text, and counts in each budget's own currency.
    transactions_per_hour: int = Field(sa_column_kwargs={"server_default": "50"})
    largest_amount: str | None = None


class GuardedWrite(SQLModel, table=True):
    """What one write used of its connection's hourly limit. It is apart from the log, which can be erased."""

    __tablename__ = "guarded_writes"

    grant_id: str = Field(primary_key=True, foreign_key="grants.id", ondelete="CASCADE", sa_type=Key)
    change_id: str = Field(primary_key=True, sa_type=Key)
    made_at: datetime
    transactions: int


class GrantedBudget(SQLModel, table=True):
    __tablename__ = "granted_budgets"

    grant_id: str = Field(primary_key=True, foreign_key="grants.id", ondelete="CASCADE", sa_type=Key)
    budget_id: str = Field(primary_key=True, foreign_key="budgets.id", index=True, sa_type=Key)


class ReadCount(SQLModel, table=True):
    """How often a connection read through one tool, resource or route on one day."""

    __tablename__ = "read_counts"

    grant_id: str = Field(primary_key=True, foreign_key="grants.id", ondelete="CASCADE", sa_type=Key)
    day: date = Field(primary_key=True)
    name: str = Field(primary_key=True, sa_type=Key)
    count: int
    last_read_at: datetime


class Token(SQLModel, table=True):
    __tablename__ = "tokens"

    secret_hash: str = Field(primary_key=True)
    grant_id: str = Field(foreign_key="grants.id", ondelete="CASCADE", index=True, sa_type=Key)
    expires_at: datetime | None = None


class RefreshToken(SQLModel, table=True):
    """A spent one is kept until it expires, so that a second use is noticed."""

    __tablename__ = "refresh_tokens"

    secret_hash: str = Field(primary_key=True)
    grant_id: str = Field(foreign_key="grants.id", ondelete="CASCADE", index=True, sa_type=Key)
    expires_at: datetime
    spent_at: datetime | None = None


class AuthorizationCode(SQLModel, table=True):
    __tablename__ = "authorization_codes"

    secret_hash: str = Field(primary_key=True)
    grant_id: str = Field(foreign_key="grants.id", ondelete="CASCADE", index=True, sa_type=Key)
    redirect_uri: str | None
    code_challenge: str
    expires_at: datetime
    spent_at: datetime | None = None


class SpentAssertion(SQLModel, table=True):
    """A signed statement by which a client proved who it is. Each counts once."""

    __tablename__ = "spent_assertions"

    id_hash: str = Field(primary_key=True)
    expires_at: datetime = Field(index=True)
