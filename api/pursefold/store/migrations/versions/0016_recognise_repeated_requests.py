"""Recognise repeated requests."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("changes", sa.Column("request_hash", sa.String(), nullable=True))
