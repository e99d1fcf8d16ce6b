"""Add loans and valuations."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "loan_charges",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("payment_line_id", KEY, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_loan_charges_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_loan_charges")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("loan_charges", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_loan_charges_budget_id_account_id"), ["budget_id", "account_id"], unique=False
        )

    op.create_table(
        "valuations",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_valuations_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_valuations")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("valuations", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_valuations_budget_id_account_id"), ["budget_id", "account_id"], unique=False
        )

    op.create_table(
        "loan_terms",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("starts_on", sa.Date(), nullable=False),
        sa.Column("interest_rate", sa.String(), nullable=False),
        sa.Column("payment", sa.BigInteger(), nullable=False),
        sa.Column("escrow", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_loan_terms_budget_id_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_loan_terms_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_loan_terms")),
        sa.UniqueConstraint(
            "budget_id", "account_id", "starts_on", name=op.f("uq_loan_terms_budget_id_account_id_starts_on")
        ),
        sqlite_with_rowid=False,
    )
