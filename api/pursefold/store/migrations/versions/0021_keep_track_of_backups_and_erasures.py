"""Keep track of backups and erasures, and stamp each version of a budget."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("budgets", sa.Column("stamp", sa.String(), nullable=True))
    op.add_column("changes", sa.Column("stamp", sa.String(), nullable=True))
    op.create_table(
        "backups",
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("is_daily", sa.Boolean(), nullable=False),
        sa.Column("users", sa.Integer(), nullable=True),
        sa.Column("budgets", sa.Integer(), nullable=True),
        sa.Column("error", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("id", KEY, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backups")),
    )
    op.create_table(
        "erasures",
        sa.Column("id", KEY, nullable=False),
        sa.Column("log_is_emptied", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_erasures")),
    )
    if op.get_bind().dialect.name == "sqlite":  # What was deleted before may still be in the file.
        op.execute("INSERT INTO erasures SELECT 'upgrade', false FROM users LIMIT 1")
