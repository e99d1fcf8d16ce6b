"""Passkeys, authenticator apps and recovery codes."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key


class Passkey(SQLModel, table=True):
    __tablename__ = "passkeys"

    id: str = Field(primary_key=True, sa_type=Key)
    user_id: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    name: str
    rp_id: str  # the domain that it was made for, and works at
    credential_id: str = Field(unique=True)  # base64url, as is the key
    public_key: str
    sign_count: int = Field(sa_type=BigInteger)
    created_at: datetime
    last_used_at: datetime | None = None


class UsedChallenge(SQLModel, table=True):
    __tablename__ = "used_challenges"

    challenge_hash: str = Field(primary_key=True)
    expires_at: datetime


class AuthenticatorApp(SQLModel, table=True):
    __tablename__ = "authenticator_apps"

    user_id: str = Field(primary_key=True, foreign_key="users.id", ondelete="CASCADE", sa_type=Key)
    sealed: str
    last_step: int = Field(sa_type=BigInteger)  # the 30 seconds whose code was accepted last
    created_at: datetime


class RecoveryCode(SQLModel, table=True):
    """Using it deletes it."""

    __tablename__ = "recovery_codes"

    user_id: str = Field(primary_key=True, foreign_key="users.id", ondelete="CASCADE", sa_type=Key)
    secret_hash: str = Field(primary_key=True)
