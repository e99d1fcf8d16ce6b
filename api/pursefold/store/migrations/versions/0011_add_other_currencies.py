"""Add other currencies."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "exchange_rates",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("currency", KEY, nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("rate", sa.String(), nullable=False),
        sa.Column("fetched", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_exchange_rates_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_exchange_rates")),
        sa.UniqueConstraint(
            "budget_id", "currency", "date", "fetched", name=op.f("uq_exchange_rates_budget_id_currency_date_fetched")
        ),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("account_totals", schema=None) as batch_op:
        batch_op.add_column(sa.Column("booked", sa.BigInteger(), server_default="0", nullable=False))

    with op.batch_alter_table("accounts", schema=None) as batch_op:
        batch_op.add_column(sa.Column("currency", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("exponent", sa.Integer(), nullable=True))

    with op.batch_alter_table("lines", schema=None) as batch_op:
        batch_op.add_column(sa.Column("budget_amount", sa.BigInteger(), nullable=True))

    with op.batch_alter_table("transactions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("revaluation", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.create_index(
            "ix_transactions_revaluations",
            ["budget_id", "revaluation", "account_id"],
            unique=False,
            sqlite_where=sa.text("revaluation = 1"),
            postgresql_where=sa.text("revaluation"),
        )
