"""Start months on any day."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("budgets", sa.Column("month_start_day", sa.Integer(), nullable=False, server_default="1"))
