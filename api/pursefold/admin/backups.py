"""Backing up and restoring a whole installation. No token reaches this: it is for whoever runs the server."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.leases import leased
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.store.copies import copy_sqlite_file, remove_unfinished, replace_rows, whole_or_absent
from pursefold.store.database import Database
from pursefold.store.migrations import migrate
from pursefold.store.statistics import measure_everything
from pursefold.store.tables.people import Budget, User

_DAILY = "daily-{}.db"
_LONGEST_BACKUP = timedelta(hours=1)


def back_up(site: Site, path: Path) -> None:
    """One consistent snapshot, while the server goes on serving."""
    if path.exists():
        raise Conflict("{path} already exists. Choose another name.", path=path)
    try:
        if site.database.is_sqlite:
            copy_sqlite_file(site.database, path)
            return
        with whole_or_absent(path) as draft, _opened(draft) as copy, site.database.read() as source:  # noqa: SIM117
            with copy.write() as target:
                replace_rows(source, target)
    except OSError as error:
        raise InvalidInput(
            "The backup cannot be written to {path}: {cause}.", path=path, cause=error.strerror
        ) from None


def restore(site: Site, path: Path, *, replace: bool = False) -> Path | None:
    """All or nothing. Returns the backup that it made of what it replaced, if anything was there."""
    _require_backup(path)
    with site.database.read() as connection:
        is_in_use = _has_users(connection)
    if is_in_use and not replace:
        raise Conflict("This installation already has users. To put the backup in the place of it all, add --replace.")
    replaced = site.backup_file(f"before-restore-{clock.now():%Y-%m-%dT%H%M%S%f}.db") if is_in_use else None
    with (
        TemporaryDirectory() as folder,
        # Opening migrates, and the backup itself must stay as it is.
        _opened(Path(shutil.copyfile(path, Path(folder) / "backup.db"))) as backup,
        backup.read() as source,
        site.database.write() as target,
    ):
        target.execute(update(Budget).values(version=Budget.version + 1))  # Takes every budget's lock.
        if replaced:
            back_up(site, replaced)
        # A running server caches by version, so no version that it has seen may come round again. Those of a budget
        # that was deleted are not known, but the clock's seconds are past them.
        highest = max(target.scalar(select(func.max(Budget.version))) or 0, int(clock.now().timestamp()))
        replace_rows(source, target)
        target.execute(update(Budget).where(col(Budget.version) < highest).values(version=highest))
        # And a version that the log lacks tells it that anything may have changed.
        target.execute(update(Budget).values(version=Budget.version + 1))
        measure_everything(target)
    return replaced


def back_up_daily(site: Site) -> None:
    """For SQLite. Whoever runs PostgreSQL has its own backups, and replicas may have no lasting disk."""
    days = site.settings.backup_days
    if not (days and site.database.is_sqlite):
        return
    with site.database.read() as connection:
        if not _has_users(connection):
            return
    path = site.backup_file(_DAILY.format(clock.now().date()))
    if path.exists():
        return
    with leased(site.database, "daily backup", _LONGEST_BACKUP) as is_held:
        if is_held:
            remove_unfinished(path.parent, clock.now() - _LONGEST_BACKUP)
            copy_sqlite_file(site.database, path)
            for old in sorted(path.parent.glob(_DAILY.format("*")))[:-days]:
                old.unlink()


def _has_users(connection: Connection) -> bool:
    return connection.scalar(select(col(User.id)).limit(1)) is not None


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    with closing(Database(f"sqlite:///{path}")) as database:
        migrate(database)
        yield database


def _require_backup(path: Path) -> None:
    if path.with_name(f"{path.name}-wal").exists():
        raise InvalidInput("{path} is a database in use, not a backup. Make one with `pursefold backup`.", path=path)
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as file:
            file.execute("SELECT 1 FROM alembic_version, budgets, memberships LIMIT 1")
            (finding,) = file.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        finding = str(error)
    if finding != "ok":
        raise InvalidInput(
            "{path} is no Pursefold backup, or is damaged: {finding}. Nothing was changed.", path=path, finding=finding
        )
