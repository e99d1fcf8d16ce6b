"""The other names that a payee goes by."""

from typing import ClassVar

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import Key, NamedRow, in_budget, refers


class PayeeAlias(NamedRow, table=True):
    """A bank's text or a former name that means a payee. Where a payee has that name itself, the payee wins."""

    __tablename__ = "payee_aliases"
    __table_args__ = in_budget(
        UniqueConstraint("budget_id", "key"), refers("payee_id", "payees"), Index(None, "budget_id", "payee_id")
    )
    id_prefix: ClassVar[str] = "pa"
    noun: ClassVar[str] = "payee alias"

    payee_id: str = Field(sa_type=Key)
    # For a former name, the one that took its place in a rename or a merge.
    renamed_to: str | None = None
