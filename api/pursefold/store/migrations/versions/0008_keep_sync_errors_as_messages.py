"""Keep sync errors as messages."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table in ("bank_links", "bank_accounts"):
        op.add_column(table, sa.Column("message_data", sa.JSON(), nullable=True))
