"""Keep what a sync leaves open."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    with op.batch_alter_table("bank_accounts", schema=None) as batch_op:
        batch_op.add_column(sa.Column("balance_is_unsure", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("credit_in_balance", sa.BigInteger(), nullable=True))
        batch_op.add_column(sa.Column("reverse_signs", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("fetches_anew", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("signs_reversed", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("signs_reversed_by", sa.JSON(), server_default="[]", nullable=False))
        batch_op.add_column(sa.Column("skipped", sa.JSON(), server_default="[]", nullable=False))
