"""What users let scripts and agents do, and the tokens that prove it."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key


class Grant(SQLModel, table=True):
    """What a user lets a script or an agent do."""

    __tablename__ = "grants"

    id: str = Field(primary_key=True, sa_type=Key)
    user_id: str = Field(foreign_key="users.id", ondelete="CASCADE", index=True, sa_type=Key)
    name: str
    access: str
    toolset: str
    all_budgets: bool
    created_at: datetime
    last_used_at: datetime | None = None


class GrantedBudget(SQLModel, table=True):
    __tablename__ = "granted_budgets"

    grant_id: str = Field(primary_key=True, foreign_key="grants.id", ondelete="CASCADE", sa_type=Key)
    budget_id: str = Field(primary_key=True, foreign_key="budgets.id", index=True, sa_type=Key)


class Token(SQLModel, table=True):
    __tablename__ = "tokens"

    secret_hash: str = Field(primary_key=True)
    grant_id: str = Field(foreign_key="grants.id", ondelete="CASCADE", index=True, sa_type=Key)
