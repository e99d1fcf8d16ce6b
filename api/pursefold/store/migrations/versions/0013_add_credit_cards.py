"""Add credit cards."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "cards",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("due_day", sa.Integer(), nullable=True),
        sa.Column("debt_category_id", KEY, nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_cards_budget_id")),
        _refers("account_id", "accounts"),
        _refers("debt_category_id", "categories"),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_cards")),
        sa.UniqueConstraint("budget_id", "account_id", name=op.f("uq_cards_budget_id_account_id")),
        sqlite_with_rowid=False,
    )
    op.add_column("bank_accounts", sa.Column("kind", sa.String(), nullable=True))


def _refers(column: str, table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["budget_id", column],
        [f"{table}.budget_id", f"{table}.id"],
        name=op.f(f"fk_cards_budget_id_{column}"),
        initially="DEFERRED",
        deferrable=True,
    )
