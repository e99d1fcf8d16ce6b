import json
import re
from pathlib import Path

import pytest
from sqlmodel import SQLModel

from pursefold.archive.contents import archived_columns, archived_models
from pursefold.core.change_log import recorded_models
from pursefold.demo.budget import create_sample_budget
from tests.support.actual_export import zipped
from tests.support.moving import Moved, archive_of, import_error, unzipped
from tests.support.rest import Household
from tests.support.samples import furnish, ledger_rows

# Tables that have a budget's id, and stay out on purpose. A new one goes here or into `archived_models`.
LEFT_OUT = {
    "category_totals": "derived",
    "account_totals": "derived",
    "changes": "the log names users and tokens",
    "changed_rows": "the log",
    "rule_uses": "the log",
    "member_events": "the log",
    "stored_files": "in a folder of files",
    "imports": "a report on an earlier move",
    "proposals": "belongs to a token",
    "keyed_replies": "belongs to a token",
    "sent_forms": "belongs to a browser",
    "lasting_keys": "belongs to a browser",
    "calendar_feeds": "access",
    "granted_budgets": "access",
    "memberships": "access",
    "invitations": "access",
    "bank_links": "credentials",
    "webhooks": "credentials",
    "outbox": "belongs to a webhook or a browser",
    "notifications": "belongs to a member",
    "large_charge_limits": "belongs to a member",
    "notification_checks": "what the members were told",
    "bank_accounts": "belongs to a link",
}


def same_in_any_copy(home):
    """Positions count only by their order."""
    tables = ledger_rows(home)
    (settings,) = tables.pop("budgets").values()
    found = {"totals": tables.pop("totals")} | {name: settings[name] for name in settings.keys() - {"id", "created_at"}}
    for name, rows in tables.items():
        ordered = sorted(
            rows.values(), key=lambda row: (row.get("transaction_id", ""), row.get("position", 0), row["id"])
        )
        found[name] = [row | {"budget_id": None, "change_id": None, "position": None} for row in ordered]
    return found


@pytest.fixture(scope="module")
def furnished(server):
    home = furnish(server.new_user().new_household())
    home.patch("", name='Zoë\'s "home" / 家', time_zone="Asia/Tokyo")
    statement = "Date,Payee,Amount\n03/04/2026,Hardware shop,-17.35\n"
    home.post("/accounts/Checking/statements", text=statement, date_order="month_first")
    # This file shows its signs and how it counts fees, which are then remembered.
    with_fees = "Date,Payee,Amount,Fee,Balance\n2026-03-05,Cafe,-4.00,0.50,95.50\n2026-03-06,Kiosk,-2.00,0.25,93.25\n"
    with_fees += "2026-03-07,Salary,9.00,0.00,102.25\n"
    home.post("/accounts/Checking/statements", text=with_fees)
    home.add("-1.00", notes="a\u2028b\r\n\\N\t🧾", payee="=1+1")
    return home


@pytest.fixture(scope="module")
def files(furnished):
    return unzipped(archive_of(furnished))


def test_every_table_of_a_budget_is_in_the_archive_or_left_out_on_purpose(files):
    written = {name.removesuffix(".jsonl") for name in files if name.endswith(".jsonl")}
    assert recorded_models().keys() - {"budgets"} <= written
    of_a_budget = {table.name for table in SQLModel.metadata.sorted_tables if "budget_id" in table.c}
    assert of_a_budget - written == LEFT_OUT.keys()


def test_it_holds_no_credential_and_no_person(files, furnished):
    columns = [column for model in archived_models().values() for column in archived_columns(model)]
    assert [
        str(one) for one in columns if re.search("secret|hash|token|password|credential|user|grant", one.name)
    ] == []
    everything = b"".join(files.values()).decode()
    assert [text for text in (furnished.token, furnished.user.caller.email) if text in everything] == []


def test_the_manual_has_every_table_and_field():
    manual = (Path(__file__).parents[2] / "docs/reference/archive.md").read_text()
    for name, model in archived_models().items():
        entry = next((one for one in manual.split("\n- ") if one.startswith(f"`{name}`:")), "")
        missing = [one.name for one in archived_columns(model) if one.name != "id" and f"`{one.name}`" not in entry]
        assert missing == [], name


def test_every_row_comes_back(user, furnished, files):
    copy = Moved(user, archive_of(furnished.seen_with("read")), time_zone="Europe/Paris")
    assert same_in_any_copy(copy) == same_in_any_copy(furnished)
    assert copy.remarks.keys() == {"not_in_an_archive"}
    mappings = map(json.loads, files["statement_mappings.jsonl"].splitlines())
    assert {name for one in mappings for name in one["choices"]} >= {"date_order", "shown_signs", "fees"}
    again = unzipped(archive_of(copy))
    assert {name for name in files if files[name] != again[name]} <= {"pursefold.json"}

    newest = copy.add("-2.00", "Food")
    assert copy.rows(start_date="2026-03-10", end_date="2026-03-10")[0]["id"] == newest["id"]
    assert newest["id"] not in [row["id"] for row in furnished.rows()]


def test_the_sample_budget_comes_back_from_a_zip_that_was_packed_again(user):
    home = Household(user, user.api().token, create_sample_budget(user.caller))
    copy = Moved(user, zipped({f"folder/{name}": text for name, text in unzipped(archive_of(home)).items()}))
    assert same_in_any_copy(copy) == same_in_any_copy(home)
    assert copy.month("this month") == home.month("this month")


def test_only_those_who_reach_the_budget_get_it(user, furnished):
    assert Household(user, user.api().token, furnished.id).request("GET", "/export").status_code == 404
    header = furnished.request("GET", "/export").headers["Content-Disposition"]
    assert re.fullmatch(
        r'attachment; filename="Zo-s-home-[-\d]+\.pursefold\.zip"; filename\*=UTF-8\'\'Zo%C3%AB-\S+', header
    )


def with_first_row(table, **fields):
    def alter(files):
        first, rest = files[f"{table}.jsonl"].split(b"\n", 1)
        return files | {f"{table}.jsonl": json.dumps(json.loads(first) | fields).encode() + b"\n" + rest}

    return alter


def with_manifest(**fields):
    return lambda files: files | {"pursefold.json": json.dumps(json.loads(files["pursefold.json"]) | fields)}


ALTERED = {
    "is of version 3": with_manifest(version=3, budget=None),
    '"budget.name": Field required': with_manifest(budget={}),
    'a table "receipts"': with_manifest(tables={"receipts": 1}),
    "rows of lines.jsonl, which has 0": lambda files: files | {"lines.jsonl": b""},
    'line 1 of accounts.jsonl. "colour"': with_first_row("accounts", colour="red"),
    "line 2 of accounts.jsonl. An earlier line has the same name": with_first_row("accounts", name="SAVINGS"),
    "an id here is like a_": with_first_row("accounts", id="c_000000000000"),
    'account_id "a_000000000000" is not in the archive': with_first_row("transactions", account_id="a_000000000000"),
    '"amount": Input should be a valid integer': with_first_row("transactions", amount=1.5),
    '"amount": Input should be less than': with_first_row("lines", amount=10**13),
    '"notes": String should match': with_first_row("transactions", notes="a\0b"),
    '"date": Input should be greater': with_first_row("transactions", date="1899-12-31"),
    "lines that do not sum to its amount": with_first_row("transactions", amount=1),
    "other side is missing": with_first_row("lines", transfer_id="l_000000000000"),
    "a month is YYYY-MM": with_first_row("budgeted_amounts", month="2026-13"),
    "unknown field or operator": with_first_row("rules", conditions=[{"field": "mood", "op": "is"}]),
    "names other rows": with_first_row("rules", conditions=[{"field": "payee", "op": "is", "value": "p_1"}]),
    "interval is 1 to": with_first_row("schedules", recurrence={"start": "2026-01-01", "interval": 0}),
    "date_order: Input should be": with_first_row("statement_mappings", choices={"date_order": "any"}),
    "by_date target needs due_date": with_first_row("targets", kind="by_date", amount=1, due_date=None),
}


@pytest.mark.parametrize("cause", ALTERED)
def test_an_archive_that_was_altered_is_refused_whole(user, files, cause):
    assert cause in import_error(user, zipped(ALTERED[cause](files)))


def test_too_many_rows_are_refused_before_any_is_read(user, files):
    assert "limit of 10,000 rows" in import_error(
        user, zipped(with_manifest(tables={"rules": 10_001})(files)), status=413
    )


def test_its_currency_cannot_be_changed(user, furnished):
    assert "is in USD" in import_error(user, archive_of(furnished), currency="EUR")
