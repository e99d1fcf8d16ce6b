"""Add kinds of target and snoozes."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("targets", schema=None) as batch_op:
        batch_op.add_column(sa.Column("weekdays", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("percent", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("income_category_id", KEY, nullable=True))
        batch_op.add_column(sa.Column("of_last_month", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("snoozed_months", sa.String(), nullable=True))
        batch_op.create_foreign_key(
            batch_op.f("fk_targets_budget_id_income_category_id"),
            "categories",
            ["budget_id", "income_category_id"],
            ["budget_id", "id"],
            initially="DEFERRED",
            deferrable=True,
        )
