"""Add saved reports."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "saved_reports",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("query", sa.JSON(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_saved_reports_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_saved_reports")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_saved_reports_budget_id_key")),
        sqlite_with_rowid=False,
    )
