"""Other ways to sign in, invitations, and what guards them."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key


class Identity(SQLModel, table=True):
    """Who a user is at a provider."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    id: str = Field(primary_key=True, sa_type=Key)
    user_id: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    issuer: str
    subject: str
    email: str | None  # Only shown. Nobody is ever found by it.
    created_at: datetime


class Invitation(SQLModel, table=True):
    """Into a budget or, with no budget and no role, only to make an account. Using it deletes it."""

    __tablename__ = "invitations"

    id: str = Field(primary_key=True, sa_type=Key)
    secret_hash: str = Field(unique=True)
    budget_id: str | None = Field(foreign_key="budgets.id", index=True, sa_type=Key)
    role: str | None
    made_by: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    created_at: datetime
    expires_at: datetime


class ResetLink(SQLModel, table=True):
    """A user has at most one. Using it deletes it."""

    __tablename__ = "reset_links"

    user_id: str = Field(primary_key=True, foreign_key="users.id", ondelete="CASCADE", sa_type=Key)
    secret_hash: str = Field(unique=True)
    # None if it came from the command line.
    made_by: str | None = Field(foreign_key="users.id", ondelete="CASCADE", sa_type=Key)
    expires_at: datetime


class SignInAttempt(SQLModel, table=True):
    """A password that was wrong, or is still being checked."""

    __tablename__ = "sign_in_attempts"

    id: str = Field(primary_key=True, sa_type=Key)
    email_hash: str = Field(index=True)  # People type their password into the wrong field.
    network: str = Field(index=True)
    made_at: datetime = Field(index=True)
