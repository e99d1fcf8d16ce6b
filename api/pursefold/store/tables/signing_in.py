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
    """A password or a code that was wrong, or is still being checked."""

    __tablename__ = "sign_in_attempts"

    id: str = Field(primary_key=True, sa_type=Key)
    email_hash: str = Field(index=True)  # People type their password into the wrong field.
    guess: str = Field(default="password", sa_column_kwargs={"server_default": "password"})
    network: str = Field(index=True)
    device: str | None = None  # if the user has signed in on it before
    made_at: datetime = Field(index=True)


class KnownDevice(SQLModel, table=True):
    """A browser in which a user has signed in. Its cookie signs nobody in."""

    __tablename__ = "known_devices"

    secret_hash: str = Field(primary_key=True)
    user_id: str = Field(primary_key=True, foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    signed_in_at: datetime


class PendingStep(SQLModel, table=True):
    """A sign-in that waits for a second factor, or a form that waits for a fresh sign-in."""

    __tablename__ = "pending_steps"

    secret_hash: str = Field(primary_key=True)
    user_id: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    step: str
    sealed: str
    expires_at: datetime
