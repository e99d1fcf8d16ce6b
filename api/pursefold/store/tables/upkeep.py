"""What the server remembers of its own upkeep."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key

_Message: Any = JSON(none_as_null=True)


class Backup(SQLModel, table=True):
    """One that was made and then opened, or one that failed."""

    __tablename__ = "backups"

    id: str = Field(primary_key=True, sa_type=Key)
    made_at: datetime
    path: str
    is_daily: bool
    # As counted in the file itself.
    users: int | None = None
    budgets: int | None = None
    error: dict[str, Any] | None = Field(default=None, sa_type=_Message)


class Erasure(SQLModel, table=True):
    """Something was erased, and SQLite's files may still hold traces of it."""

    __tablename__ = "erasures"

    id: str = Field(primary_key=True, sa_type=Key)
    log_is_emptied: bool = False
