"""Keep the size of budgets."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    op.add_column("budgets", sa.Column("stored_bytes", sa.BigInteger(), nullable=True))
