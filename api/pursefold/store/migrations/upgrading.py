"""Running the migrations that a database lacks."""

from collections.abc import Callable
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import Connection

from pursefold.store.database import Database
from pursefold.store.statistics import assume_large_budgets


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(database: Database, schema: str, back_up: Callable[[str], None]) -> None:
    with database.change_schema() as connection:
        current = MigrationContext.configure(connection).get_current_revision()  # Another may have been first.
        if current not in (None, schema):
            back_up(str(current))
        command.upgrade(alembic_config(connection), schema)
        assume_large_budgets(connection)
