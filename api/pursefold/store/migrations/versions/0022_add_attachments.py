"""Add attachments."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "attachments",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("file_name", sa.String(), nullable=False),
        sa.Column("media_type", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("checksum", KEY, nullable=False),
        sa.Column("from_match", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_attachments_budget_id")),
        sa.ForeignKeyConstraint(
            ["budget_id", "transaction_id"],
            ["transactions.budget_id", "transactions.id"],
            name=op.f("fk_attachments_budget_id_transaction_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_attachments")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_attachments_budget_id_transaction_id"), "attachments", ["budget_id", "transaction_id"])
    op.create_table(
        "stored_files",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("checksum", KEY, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_stored_files_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "checksum", name=op.f("pk_stored_files")),
    )
