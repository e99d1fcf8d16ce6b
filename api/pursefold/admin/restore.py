"""Restoring a whole installation from a backup."""

import secrets
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select, update

from pursefold.admin.backups import has_users, open_backup, write_backup
from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict
from pursefold.store.copies import replace_rows
from pursefold.store.database import Database
from pursefold.store.migrations import migrate
from pursefold.store.statistics import measure_everything
from pursefold.store.tables.people import Budget


def restore(site: Site, path: Path, *, replace: bool = False) -> Path | None:
    """All or nothing. Returns the backup that it made of what it replaced, if anything was there."""
    open_backup(path)
    with site.database.read() as connection:
        is_in_use = has_users(connection)
    if is_in_use and not replace:
        raise Conflict("This installation already has users. To put the backup in the place of it all, add --replace.")
    replaced = site.backup_file(f"before-restore-{clock.now():%Y-%m-%dT%H%M%S%f}.db") if is_in_use else None
    with TemporaryDirectory() as folder:
        # Opening migrates, and the backup itself must stay as it is.
        copy = shutil.copyfile(path, Path(folder) / "backup.db")
        with closing(Database(f"sqlite:///{copy}")) as backup:
            migrate(backup)
            _put_back(site, backup, replaced)
    return replaced


def _put_back(site: Site, backup: Database, replaced: Path | None) -> None:
    with backup.read() as source, site.database.write() as target:
        target.execute(update(Budget).values(version=Budget.version + 1))  # Takes every budget's lock.
        if replaced:
            write_backup(site, replaced)
        highest = target.scalar(select(func.max(Budget.version))) or 0
        replace_rows(source, target)
        # Open pages and scripts tell by the version that what they saw is out of date, so none may come round again.
        target.execute(update(Budget).values(version=Budget.version + highest + 1, stamp=secrets.token_hex(8)))
        measure_everything(target)
