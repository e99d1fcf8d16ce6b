"""Bringing a database to the current schema."""

from collections.abc import Callable
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from pursefold.domain.errors import Conflict
from pursefold.store.database import Database
from pursefold.store.statistics import assume_large_budgets


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(database: Database, back_up: Callable[[str], None] = lambda _: None) -> None:
    """All or nothing, and once however many processes start together. `back_up` is told the schema that is left."""
    with database.read() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
        scripts = ScriptDirectory.from_config(alembic_config(connection))
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise Conflict(f"The database has schema {current}, from a newer Pursefold. Upgrade Pursefold to open it.")
    with database.change_schema() as connection:
        current = MigrationContext.configure(connection).get_current_revision()  # Another may have been first.
        if current not in (None, scripts.get_current_head()):
            back_up(str(current))
        command.upgrade(alembic_config(connection), "head")
        assume_large_budgets(connection)
