"""Add payee aliases."""

import sqlalchemy as sa
from alembic import op

from pursefold.store.implied_aliases import find_implied_aliases

revision = "0003"
down_revision = "0002"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    aliases = op.create_table(
        "payee_aliases",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("payee_id", KEY, nullable=False),
        sa.Column("renamed_to", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "payee_id"],
            ["payees.budget_id", "payees.id"],
            name=op.f("fk_payee_aliases_budget_id_payee_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_payee_aliases_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_payee_aliases")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_payee_aliases_budget_id_key")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("payee_aliases", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_payee_aliases_budget_id_payee_id"), ["budget_id", "payee_id"], unique=False
        )
    connection = op.get_bind()
    for budget_id in connection.scalars(sa.text("SELECT id FROM budgets")).all():
        op.bulk_insert(aliases, list(find_implied_aliases(connection, budget_id)))
