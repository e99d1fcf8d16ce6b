"""Index notes for a search on PostgreSQL. SQLite has its indexes of notes from the start."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name != "postgresql":
        return
    try:
        with connection.begin_nested():
            op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            op.execute("CREATE EXTENSION IF NOT EXISTS btree_gin")
            # Each search reads all of the pending list, so it is as short as it can be.
            _index_notes("USING gin (budget_id, notes gin_trgm_ops) WITH (gin_pending_list_limit = 64)")
    except sa.exc.DBAPIError:  # The server lacks the extensions, or the role may not create them.
        _index_notes("(budget_id)")


def _index_notes(definition: str) -> None:
    for table in ("transactions", "lines"):
        op.execute(f"CREATE INDEX ix_{table}_searched_notes ON {table} {definition} WHERE notes IS NOT NULL")
