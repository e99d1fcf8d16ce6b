"""One installation: its settings and its database."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sqlalchemy.exc import DBAPIError

from pursefold.core.read_counts import ReadCounter
from pursefold.domain.errors import InvalidInput, Unavailable
from pursefold.settings import Settings
from pursefold.store.copies import copy_database
from pursefold.store.database import Database
from pursefold.store.migrations import migrate

BACKUP_FOLDER = "backups"


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    reads: ReadCounter

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Connect to the database, and create or migrate it as needed."""
        try:
            database = Database(settings.database_url or _own_sqlite_url(settings), settings.query_seconds)
            site = cls(settings, database, ReadCounter(database))
            migrate(site.database, site._back_up_before_migration)
        except OSError as error:
            raise InvalidInput(
                "The data folder cannot be used: {error}. Check PURSEFOLD_DATA_DIR.", error=error
            ) from error
        except (DBAPIError, Unavailable) as error:
            setting = "PURSEFOLD_DATABASE_URL" if settings.database_url else "PURSEFOLD_DATA_DIR"
            raise InvalidInput(
                "The database cannot be opened. Check {setting}.\n{cause}", setting=setting, cause=error.__cause__
            ) from error
        return site

    def close(self) -> None:
        self.reads.save()
        self.database.close()

    def backup_file(self, name: str) -> Path:
        folder = self.settings.data_file(BACKUP_FOLDER)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder / name

    def _back_up_before_migration(self, schema: str) -> None:
        if self.database.is_sqlite or self.settings.backup_days:
            copy_database(self.database, self.backup_file(f"before-upgrade-from-{schema}.db"))


def _own_sqlite_url(settings: Settings) -> str:
    path = settings.data_file("pursefold.db")
    if not path.exists():
        path.touch(0o600)  # SQLite would let every user of the machine read it, and a data folder may be open to them.
    return f"sqlite:///{path}"
