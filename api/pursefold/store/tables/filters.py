"""The register's saved filters, and saved reports."""

from typing import ClassVar

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import NamedRow, in_budget


class SavedQuery(NamedRow):
    """Like a bookmark, it holds on to nothing: what it names may be deleted."""

    query: dict[str, str] = Field(sa_type=JSON)


class SavedFilter(SavedQuery, table=True):
    __tablename__ = "saved_filters"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "sf"
    noun: ClassVar[str] = "saved filter"


class SavedReport(SavedQuery, table=True):
    __tablename__ = "saved_reports"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "sr"
    noun: ClassVar[str] = "saved report"

    pinned: bool = False
