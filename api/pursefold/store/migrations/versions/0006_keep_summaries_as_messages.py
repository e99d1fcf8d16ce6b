"""Keep summaries as messages."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("changes", sa.Column("message", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("proposals", sa.Column("message", sa.JSON(), nullable=True))
