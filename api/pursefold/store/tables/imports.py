"""What each import reported."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, in_budget

_Report: Any = JSON(none_as_null=True)


class Import(SQLModel, table=True):
    """While it has no report, the import is under way, and this row is its lease on the hidden budget."""

    __tablename__ = "imports"
    __table_args__ = in_budget(key=("change_id",))

    budget_id: str = Field(sa_type=Key)
    # No reference: the change is logged last.
    change_id: str = Field(sa_type=Key)
    touched_at: datetime
    report: dict[str, Any] | None = Field(default=None, sa_type=_Report)
