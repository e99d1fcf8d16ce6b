"""Commands that back up and restore a whole installation."""

from pathlib import Path
from typing import Annotated

import typer

from pursefold.admin import backups
from pursefold.admin.restore import restore as restore_backup
from pursefold.core import clock
from pursefold_web.cli.site import open_site


def backup(
    file: Annotated[Path | None, typer.Argument(help="By default a new file in the data folder's backups.")] = None,
) -> None:
    """Write all users and budgets to one file, and print its path. The secret key is not in it."""
    with open_site() as site:
        path = file or site.backup_file(f"backup-{clock.now():%Y-%m-%dT%H%M%S}.db")
        backups.back_up(site, path)
    typer.echo(path)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace the budgets that are there.")] = False,
) -> None:
    """Bring back a backup, into SQLite or PostgreSQL."""
    with open_site() as site:
        replaced = restore_backup(site, file, replace=replace)
    typer.echo(f"Restored {file}." + (f" What it replaced is kept in {replaced}." if replaced else ""))
