"""What a credit card has beyond being an account."""

from typing import ClassVar

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from pursefold.store.tables.base import Key, LedgerRow, in_budget, refers


class Card(LedgerRow, table=True):
    """A card with neither a due day nor carried debt needs none."""

    __tablename__ = "cards"
    __table_args__ = in_budget(
        refers("account_id", "accounts"),
        refers("debt_category_id", "categories"),
        UniqueConstraint("budget_id", "account_id"),
    )
    id_prefix: ClassVar[str] = "cd"

    account_id: str = Field(sa_type=Key)
    due_day: int | None = None
    # The envelope that carries its debt. A card that is paid in full has none.
    debt_category_id: str | None = Field(default=None, sa_type=Key)
