"""The `pursefold` command."""

import sys

import typer

from pursefold.domain.errors import Refusal, as_full_disk
from pursefold_web.cli import agents, backups, data, people, statements
from pursefold_web.cli.server import serve

app = typer.Typer(
    help="Envelope budgeting for a household, its scripts and its AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(agents.mcp)
app.add_typer(people.users, name="user")
app.add_typer(people.tokens, name="token")
app.command("import")(data.import_export)
app.command()(statements.statement)
app.command()(data.export)
app.command()(data.check)
app.command()(backups.backup)
app.command()(backups.restore)


def main() -> None:
    try:
        app()
    except Refusal as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(str(as_full_disk(error)))
