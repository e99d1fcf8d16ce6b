"""Add lasting keys and calendar feeds."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "lasting_keys",
        sa.Column("key_hash", KEY, nullable=False),
        sa.Column("budget_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_lasting_keys_budget_id")),
        sa.PrimaryKeyConstraint("key_hash", name=op.f("pk_lasting_keys")),
    )
    op.create_index(op.f("ix_lasting_keys_budget_id"), "lasting_keys", ["budget_id"])
    op.create_table(
        "calendar_feeds",
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("shows_amounts", sa.Boolean(), nullable=False),
        sa.Column("locale", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "user_id"],
            ["memberships.budget_id", "memberships.user_id"],
            name=op.f("fk_calendar_feeds_budget_id_user_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_calendar_feeds")),
        sa.UniqueConstraint("user_id", "budget_id", name=op.f("uq_calendar_feeds_user_id_budget_id")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_calendar_feeds_secret_hash")),
    )
