"""Keep the dashboard's sent forms."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "sent_forms",
        sa.Column("key_hash", KEY, nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("budget_id", KEY, nullable=True),
        sa.Column("reply", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_sent_forms_budget_id")),
        sa.PrimaryKeyConstraint("key_hash", name=op.f("pk_sent_forms")),
    )
    op.create_index(op.f("ix_sent_forms_budget_id"), "sent_forms", ["budget_id"])
    op.create_index(op.f("ix_sent_forms_created_at"), "sent_forms", ["created_at"])
