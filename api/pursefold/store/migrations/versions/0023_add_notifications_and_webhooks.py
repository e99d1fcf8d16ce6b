"""Add notifications and webhooks."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "notification_checks",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=True),
        sa.Column("known", sa.JSON(), nullable=False),
        sa.Column("not_before", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id"], ["budgets.id"], name=op.f("fk_notification_checks_budget_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("budget_id", name=op.f("pk_notification_checks")),
    )
    op.create_table(
        "notification_choices",
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("topics", sa.JSON(), nullable=False),
        sa.Column("with_amounts", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_notification_choices_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_notification_choices")),
    )
    op.create_table(
        "large_charge_limits",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("figure", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "user_id"],
            ["memberships.budget_id", "memberships.user_id"],
            name=op.f("fk_large_charge_limits_budget_id_user_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_large_charge_limits_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "user_id", name=op.f("pk_large_charge_limits")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "notifications",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("items", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "user_id"],
            ["memberships.budget_id", "memberships.user_id"],
            name=op.f("fk_notifications_budget_id_user_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_notifications_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_notifications")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("notifications", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_notifications_user_id_read_at"), ["user_id", "read_at"], unique=False)

    op.create_table(
        "push_subscriptions",
        sa.Column("id", KEY, nullable=False),
        sa.Column("session_id", KEY, nullable=False),
        sa.Column("endpoint_hash", sa.String(), nullable=False),
        sa.Column("sealed", sa.String(), nullable=False),
        sa.Column("locale", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["browser_sessions.id"], name=op.f("fk_push_subscriptions_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_push_subscriptions")),
        sa.UniqueConstraint("endpoint_hash", name=op.f("uq_push_subscriptions_endpoint_hash")),
        sa.UniqueConstraint("session_id", name=op.f("uq_push_subscriptions_session_id")),
    )
    op.create_table(
        "webhooks",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("host", sa.String(), nullable=False),
        sa.Column("sealed", sa.String(), nullable=False),
        sa.Column("for_changes", sa.Boolean(), nullable=False),
        sa.Column("for_proposals", sa.Boolean(), nullable=False),
        sa.Column("stopped", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "user_id"],
            ["memberships.budget_id", "memberships.user_id"],
            name=op.f("fk_webhooks_budget_id_user_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_webhooks_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_webhooks")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "outbox",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("receiver_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("webhook_id", KEY, nullable=True),
        sa.Column("event", sa.JSON(), nullable=True),
        sa.Column("subscription_id", KEY, nullable=True),
        sa.Column("notification_id", KEY, nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "notification_id"],
            ["notifications.budget_id", "notifications.id"],
            name=op.f("fk_outbox_budget_id_notification_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "webhook_id"],
            ["webhooks.budget_id", "webhooks.id"],
            name=op.f("fk_outbox_budget_id_webhook_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_outbox_budget_id")),
        sa.ForeignKeyConstraint(
            ["subscription_id"], ["push_subscriptions.id"], name=op.f("fk_outbox_subscription_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("budget_id", "receiver_id", "id", name=op.f("pk_outbox")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("outbox", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_outbox_budget_id_notification_id"), ["budget_id", "notification_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_outbox_budget_id_webhook_id_created_at"),
            ["budget_id", "webhook_id", "created_at"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_outbox_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_outbox_subscription_id"), ["subscription_id"], unique=False)
