"""A PDF's password opens it through each door, and is kept nowhere."""

import base64

from tests.support.pdfs import CHECKING, as_pdf
from tests.support.people import tables_that_mention
from tests.support.processes import command
from tests.support.statements import upload

WORD = "open sesame"
LOCKED = as_pdf(CHECKING, WORD)
ARGUMENTS = {"account": "Checking", "base64": base64.b64encode(LOCKED).decode(), "password": WORD}
SEVERAL = {"files": [{"base64": ARGUMENTS["base64"]}], "choices": [{"account": "Checking", "password": WORD}]}


def is_stored(home):
    return bool(tables_that_mention(home.server, WORD))


def test_an_upload_names_the_lock_and_takes_the_password(home, caplog):
    assert "locked with a password" in upload(home, LOCKED).json()["detail"]
    assert "does not open" in upload(home, LOCKED, password="пароль").json()["detail"]
    reply = upload(home, LOCKED, headers={"Idempotency-Key": "march"}, password=WORD)
    assert (reply.json()["added"], reply.json()["balances_checked"]) == (2, True)
    assert (is_stored(home), WORD in reply.text + caplog.text) == (False, False)


def test_the_tool_takes_the_password(agent):
    assert "2 new" in agent.text("import_statements", **SEVERAL)


def test_no_proposal_or_batch_holds_a_password(home, agent):
    proposer, steps = home.seen_with("propose"), [{"operation": "import_statement", "arguments": ARGUMENTS}]
    assert "never stored" in upload(proposer, LOCKED, password=WORD).text
    assert "never stored" in proposer.request("POST", "/batch", json={"steps": steps}).text
    assert "never stored" in agent.error("run_batch", steps=[{"operation": "import_statements", "arguments": SEVERAL}])
    assert (is_stored(home), home.rows()) == (False, [])


def test_guarded_access_takes_a_password_unless_the_import_has_to_wait(home):
    refused = upload(home.seen_with("guarded", limits={"largest_amount": "0.01"}), LOCKED, password=WORD).text
    assert ("limit of 0.01" in refused, "never stored" in refused, home.rows()) == (True, True, [])
    assert (upload(home.seen_with("guarded"), LOCKED, password=WORD).status_code, is_stored(home)) == (201, False)


def test_the_command_asks_for_the_password(home, tmp_path):
    (file := tmp_path / "march.pdf").write_bytes(LOCKED)
    options = ["--user", home.user.email, "--account", "Checking", "--password"]
    done = command(home.server.site.settings, "statement", file, *options, stdin=WORD + "\n")
    assert ("2 new" in done.stdout, WORD in done.stdout + done.stderr) == (True, False)
