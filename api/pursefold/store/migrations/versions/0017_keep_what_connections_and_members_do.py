"""Keep what connections and members do."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "member_events",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=True),
        sa.Column("user_id", KEY, nullable=True),
        sa.Column("member_id", KEY, nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_member_events_budget_id")),
        sa.ForeignKeyConstraint(
            ["member_id"], ["users.id"], name=op.f("fk_member_events_member_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_member_events_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("budget_id", "version", name=op.f("pk_member_events")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("member_events", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_member_events_member_id"), ["member_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_member_events_user_id"), ["user_id"], unique=False)

    op.create_table(
        "read_counts",
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("name", KEY, nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("last_read_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["grant_id"], ["grants.id"], name=op.f("fk_read_counts_grant_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("grant_id", "day", "name", name=op.f("pk_read_counts")),
    )
    with op.batch_alter_table("changes", schema=None) as batch_op:
        batch_op.add_column(sa.Column("undid_in_part", sa.JSON(none_as_null=True), nullable=True))

    with op.batch_alter_table("grants", schema=None) as batch_op:
        batch_op.add_column(sa.Column("paused_at", sa.DateTime(timezone=True), nullable=True))
