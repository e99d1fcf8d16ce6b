"""Add kinds of account."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("accounts", sa.Column("kind", sa.String(20), server_default="other", nullable=False))
