"""The register's saved filters."""

from typing import ClassVar

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import NamedRow, in_budget


class SavedFilter(NamedRow, table=True):
    """Like a bookmark, it holds on to nothing: what it names may be deleted."""

    __tablename__ = "saved_filters"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "sf"
    noun: ClassVar[str] = "saved filter"

    query: dict[str, str] = Field(sa_type=JSON)
