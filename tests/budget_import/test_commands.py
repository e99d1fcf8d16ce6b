import json
from pathlib import Path

import pytest

from tests.support.moving import tracker_database
from tests.support.processes import command
from tests.support.rest import Household

pytestmark = pytest.mark.slow


def test_in_from_two_files_out_as_an_archive_and_in_again(server, user, tmp_path):
    def run(*arguments):
        return command(server.site.settings, *arguments, "--user", user.caller.email)

    (tmp_path / "expenses.db").write_bytes(tracker_database([("2026-03-02", 12.5, "food", "tea", "")]))
    (tmp_path / "category.json").write_text(json.dumps({"food": ["tea", "cake"]}))
    assert '-12.50  "Cash"' in run("import", tmp_path / "expenses.db", tmp_path / "category.json").stdout

    archive = Path(run("export", tmp_path).stdout.strip())
    assert (archive.parent, archive.stat().st_mode & 0o777) == (tmp_path, 0o600)
    written, again = archive.read_bytes(), run("export", archive)
    assert (again.returncode, "File exists" in again.stderr, archive.read_bytes()) == (1, True, written)

    assert run("import", archive, "--name", "Copy").returncode == 0
    first, copy = (Household(user, user.api().token, one["id"]) for one in user.api().items("/budgets"))
    assert (copy.get("")["name"], copy.rows(), copy.month()) == ("Copy", first.rows(), first.month())
