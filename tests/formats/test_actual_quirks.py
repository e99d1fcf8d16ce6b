"""Each oddity of an Actual export gives Actual's figures, keeps the invariants, and is named in the report."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold, zipped


@pytest.fixture
def export():
    return ActualExport.household()


@pytest.fixture
def imported(user, export):
    return lambda **options: ImportedHousehold(user, export, **options)


def test_deleted_rows_are_left_out_and_mappings_followed(export, imported):
    export.category("Old", tombstone=1)
    export.update("category_mapping", "Old", transferId="Food")
    export.payee("Shop")
    export.payee("Shoppe", tombstone=1)
    export.update("payee_mapping", "Shoppe", targetId="Shop")
    export.add(-100, "Old", description="Shoppe")
    export.add(-900, "Food", tombstone=1)
    export.split(-500, {"amount": -500, "category": "Food"}, tombstone=1)
    export.budget(202603, "Old", 7000)
    home = imported()
    assert [(row["payee"], row["lines"][0]["category"]) for row in home.rows()] == [("Shop", "Food")]
    assert home.envelopes() == {"Food": "-1.00"}
    assert home.remarks == {"no_parent": 1, "budgeted_for_deleted": 1}


@pytest.mark.parametrize(("deleted_row", "food", "remarks"), [(False, "2.00", 2), (True, "3.00", 0)])
def test_what_precedes_the_first_month_is_ignored_and_a_deleted_transaction_moves_it(
    export, imported, deleted_row, food, remarks
):
    export.add(-1)
    if deleted_row:
        export.add(-1, date=20260201, tombstone=1)
    export.budget(202511, "Food", 100)
    export.budget(202512, "Food", 200)
    export.insert("zero_budget_months", id="2025-11", buffered=50)
    home = imported()
    assert (home.envelopes(), home.remarks.get("before_first_month", 0)) == ({"Food": food}, remarks)


def test_with_no_transactions_the_months_start_three_before_the_export(export, imported):
    export.budget(202602, "Food", 100)
    export.budget(202603, "Food", 200)
    assert imported().envelopes() == {"Food": "2.00"}


def test_flags_are_not_inherited(export, imported):
    export.add(-1000, "Food")
    for month in (202603, 202604, 202606):
        export.budget(month, "Food", carryover=1)
    home = imported()
    months = [home.month(f"2026-0{month}")["groups"][0]["categories"][0] for month in range(2, 8)]
    assert [food["carryover"] for food in months] == [False, True, True, False, True, False]
    assert [food["balance"] for food in months] == ["0.00", "-10.00", "-10.00", "-10.00", "0.00", "0.00"]


def test_only_the_first_income_group_counts(export, imported):
    export.category("Gifts", export.group("Extras", is_income=1), is_income=1)
    export.category("Refunds", is_income=1)
    export.category("Fees", "Income")
    for category, amount in {"Salary": 10000, "Gifts": 2000, "Refunds": 300}.items():
        export.add(amount, category)
    export.budget(202603, "Salary", 999)
    home = imported()
    month = home.month()
    assert (month["income"], month["to_budget"], month["spent"]) == ("100.00", "100.00", "0.00")
    assert {group["name"]: group["spent"] for group in month["groups"] if not group["counted"]} == {
        "Extras": "20.00",
        "Living (income)": "3.00",
    }
    assert home.remarks == dict.fromkeys(
        ("second_income_group", "income_in_spending_group", "spending_in_income_group", "budgeted_for_income"), 1
    )


@pytest.mark.parametrize("word", ["tracking", "report"])
def test_only_the_current_mode_counts(export, imported, word):
    export.prefer(budgetType=word)
    export.budget(202603, "Food", 100)
    export.budget(202603, "Food", 200, table="reflect_budgets")
    export.insert("zero_budget_months", id="2026-03", buffered=50)
    home = imported()
    assert (home.report["mode"], home.envelopes(), home.remarks) == ("tracking", {"Food": "2.00"}, {"other_mode": 2})


def test_categories_that_actual_does_not_count_are_dropped(export, imported):
    export.account("Pension", offbudget=1)
    export.category("Lost", "no such group")
    export.insert("categories", id="Unmapped", name="Unmapped", cat_group="Living")
    export.add(-1, "Food", acct="Pension")
    for category in ("Lost", "Unmapped", "no such category"):
        export.add(-10, category, description="no such payee")
    export.split(-300, {"amount": -100, "category": "Home"}, {"amount": -200}, category="Food")
    home = imported()
    assert (home.envelopes(), home.balances()["Checking"]) == ({"Home": "-1.00"}, "-3.30")
    assert home.remarks == {
        "category_without_group": 1,
        "category_gone": 3,
        "category_off_budget": 1,
        "category_on_parent": 1,
    }


def test_a_split_is_the_sum_of_its_lines(export, imported):
    export.payee("Shop")
    export.split(-999, {"amount": -100}, {"amount": -200}, {"amount": -50, "tombstone": 1}, date=20260303)
    export.split(-999, date=20260302)
    export.split(-7, {"amount": -7, "description": "Shop", "notes": "line"}, notes="whole", date=20260301)
    home = imported()
    assert [(row["amount"], row["payee"], row["notes"]) for row in home.rows()] == [
        ("-3.00", None, None),
        ("0.00", None, None),
        ("-0.07", "Shop", "whole\nline"),
    ]
    assert home.remarks == {"split_unbalanced": 1, "split_without_lines": 1}


def test_a_line_counts_where_it_says_it_is(export, imported):
    elsewhere = [{"date": 20260311}, {"date": 20260401}, {"acct": "Savings"}, {"date": 20200101}, {}]
    export.split(-500, *({"amount": -100, "category": "Food"} | line for line in elsewhere))
    home = imported()
    assert home.balances() == {"Checking": "-4.00", "Savings": "-1.00"}
    assert [home.envelopes("spent", month) for month in ("2020-01", "2026-03", "2026-04")] == [
        {},
        {"Food": "-3.00"},
        {"Food": "-1.00"},
    ]
    assert home.remarks == {"line_date": 1, "line_on_its_own": 3, "category_in_no_month": 1, "split_unbalanced": 1}


@pytest.mark.parametrize(("lines", "sizes"), [(200, [200]), (401, [1, 200, 200])])
def test_a_split_past_the_line_limit_is_divided(export, imported, lines, sizes):
    export.split(-lines, *[{"amount": -1, "category": "Food"}] * lines, financial_id="bank-1")
    home = imported()
    assert [len(row["lines"]) for row in home.rows()] == sizes
    assert [row["imported_id"] for row in home.rows() if row["imported_id"]] == ["bank-1"]
    assert home.remarks == ({"split_divided": 1} if len(sizes) > 1 else {})


@pytest.mark.parametrize(
    ("edit", "remarks", "savings", "spent"),
    [
        ({"tombstone": 1}, {"transfer_one_sided": 1}, "0.00", {}),
        ({"transferred_id": None}, {"transfer_one_sided": 2}, "5.00", {}),
        ({"acct": "Checking"}, {"transfer_one_sided": 2}, "0.00", {}),
        ({"amount": 400}, {"transfer_unequal": 2}, "4.00", {}),
        ({"category": "Food"}, {"transfer_categorized": 2}, "5.00", {"Food": "5.00"}),
    ],
)
def test_a_transfer_that_cannot_be_one_keeps_its_figures(export, imported, edit, remarks, savings, spent):
    export.update("transactions", export.transfer(500)[1], **edit)
    home = imported()
    out = home.rows()[-1]
    assert (out["amount"], out["payee"], out["lines"][0]["transfer_account"]) == ("-5.00", "Transfer: Savings", None)
    assert (home.remarks, home.balances()["Savings"], home.envelopes("spent")) == (remarks, savings, spent)


def test_a_deleted_account_is_kept_only_while_the_budget_counts_it(export, imported):
    export.add(-100, "Food", acct=export.account("Counted", tombstone=1))
    export.add(-100, acct=export.account("Gone", tombstone=1))
    export.add(-100, "Food", acct="no such account")
    home = imported()
    assert [(one["name"], one["closed"]) for one in home.report["accounts"]][2:] == [("Counted", True)]
    assert (home.envelopes(), home.remarks) == ({"Food": "-1.00"}, {"deleted_account_kept": 1, "no_account": 2})


@pytest.mark.parametrize(
    ("stored", "rows", "remarks"),
    [
        (20260230, [("2026-02-28", "Food")], {"date_moved": 1}),
        (2020310, [("1900-01-01", "Food")], {"date_moved": 1}),
        (202260310, [("2200-12-31", "Food")], {"date_moved": 1}),
        (20261310, [("2026-12-10", None)], {"date_moved": 1, "category_in_no_month": 1}),
        ("2026-03-10", [("2026-03-10", "Food")], {}),
        *((stored, [], {"no_date": 1}) for stored in (None, 0, "soon", b"\xff", 1.5)),
    ],
)
def test_dates(export, imported, stored, rows, remarks):
    export.add(-100, "Food", date=stored)
    home = imported()
    assert ([(row["date"], row["lines"][0]["category"]) for row in home.rows()], home.remarks) == (rows, remarks)


def test_columns_of_the_wrong_type(export, imported):
    export.add(None, notes=b"caf\xc3\xa9 \xff", cleared="0", reconciled=1.0, financial_id=12, sort_order="x")
    export.budget(202613, "Food", 5)
    export.budget("2026-03", "Food", 700.0)
    export.insert("tags", tag="work", color="red; x")
    export.metadata["budgetName"] = ["no text"]
    home = imported()
    (row,) = home.rows()
    assert (row["amount"], row["notes"], row["cleared"], row["imported_id"]) == ("0.00", "café \ufffd", True, "12")
    assert (home.report["name"], home.items("/tags")[0]["color"]) == ("Imported budget", None)
    assert (home.envelopes(), home.remarks) == ({"Food": "7.00"}, {"reconciled_not_cleared": 1, "month_unusable": 1})


def test_names_and_notes_are_fitted(export, imported):
    for name in ("x" * 201, "two\nlines\0", " ", "a_0123456789ab"):
        export.account(name)
    for notes in ("n" * 10_000, "m" * 10_001, "a\0b"):
        export.add(-1, notes=notes)
    export.add(-1, notes=" ".join(f"#t{number}" for number in range(51)), date=20260101)
    export.metadata["budgetName"] = "Ours \ud800\0"
    home = imported()
    assert list(home.balances())[2:] == ["x" * 200, "two lines", "Unnamed", "a_0123456789ab (name)"]
    assert [row["notes"] for row in home.rows()[:3]] == ["ab", "m" * 10_000, "n" * 10_000]
    assert (len(home.rows()[3]["tags"]), home.report["name"]) == (50, "Ours ?")
    assert home.remarks == {"name_changed": 5, "text_changed": 2, "tags_dropped": 1}


def test_repeated_names_are_numbered_or_merged(export, imported):
    export.account("CHECKING", closed=1, sort_order=0)
    export.account("Checking (2)")
    export.category("Föod")
    export.category("Food", export.group("living"), id="other food")
    export.add(-1, "Föod", description=export.payee("Café"), notes="#Trip #trip")
    export.add(-2, "other food", description=export.payee("cafe"))
    home = imported()
    assert set(home.balances()) == {"Checking", "Savings", "Checking (2)", "CHECKING (3)"}
    assert home.envelopes() == {"Föod (2)": "-0.01", "Food": "-0.02"}
    assert [(row["payee"], row["tags"]) for row in home.rows()] == [("Café", []), ("Café", ["Trip"])]
    assert home.remarks == {"name_numbered": 3, "names_merged": 2}


def test_what_has_no_place_here_is_named(export, imported):
    export.update("accounts", "Checking", account_id="at the bank")
    export.insert("notes", id="Food", note="#template copy from 12 months ago")
    export.insert("custom_reports", name="Yearly")
    assert imported().remarks == {"bank_links": 1, "template_left_out": 1, "reports": 1}


def test_an_old_export(export, imported):
    export.metadata["budgetType"] = "report"
    export.add(-300, id="p", isParent=1)
    export.add(-100, "Food", id="p/1", isChild=1)
    export.add(-200, "Home", id="p/2", isChild=1)
    tables = ("preferences", "tags", "rules", "schedules", "schedules_next_date", "category_mapping", "payee_mapping")
    export.statements = [f"DROP TABLE {table}" for table in tables]
    for column in ("transactions.parent_id", "transactions.cleared", "transactions.reconciled", "categories.hidden"):
        export.statements.append("ALTER TABLE {} DROP COLUMN {}".format(*column.split(".")))
    home = imported()
    assert (home.report["mode"], home.envelopes()) == ("tracking", {"Food": "-1.00", "Home": "-2.00"})
    assert [(row["amount"], row["cleared"]) for row in home.rows()] == [("-3.00", True)]


def test_no_sql_from_the_file_runs(export, imported):
    export.add(-1)
    export.statements = [
        "DROP TABLE notes",
        "CREATE VIEW notes AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT id, id note FROM n",
        "ALTER TABLE transactions DROP COLUMN notes",
        "ALTER TABLE transactions ADD COLUMN notes TEXT GENERATED ALWAYS AS ('computed')",
    ]
    assert [row["notes"] for row in imported().rows()] == [None]


@pytest.mark.parametrize("pattern", ["My-Budget/{}", "a\\b\\{}", "../{}", "./{}"])
def test_a_zip_that_was_packed_again(user, export, pattern):
    export.add(-100)
    files = {pattern.format(name.upper()): content for name, content in export.files().items()}
    clutter = dict.fromkeys(("__MACOSX/db.sqlite", "__MACOSX/metadata.json", "._db.sqlite", ".DS_Store"), b"x")
    assert ImportedHousehold(user, zipped(clutter | files)).balances()["Checking"] == "-1.00"


@pytest.mark.parametrize(("with_log", "balance"), [(False, "-1.00"), (True, "-2.00")])
def test_a_database_in_wal_mode(user, export, tmp_path, with_log, balance):
    export.add(-100)
    (tmp_path / "db.sqlite").write_bytes(export.database())
    with closing(sqlite3.connect(tmp_path / "db.sqlite")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; UPDATE transactions SET amount = -200")
        names = ["db.sqlite", "db.sqlite-wal"] if with_log else ["db.sqlite"]
        files = export.files() | {name: (tmp_path / name).read_bytes() for name in names}
    assert ImportedHousehold(user, zipped(files)).balances()["Checking"] == balance


@pytest.mark.parametrize(
    ("named", "options", "currency", "balance"),
    [
        ("", {}, "USD", "-1500.00"),
        ("EUR", {}, "EUR", "-1500.00"),
        ("EUR", {"currency": "kwd"}, "KWD", "-1500.000"),
        ("JPY", {}, "JPY", "-1500"),
        ("JPY", {"whole_units": "true"}, "JPY", "-150000"),
    ],
)
def test_amounts_are_hundredths_in_every_currency(export, imported, named, options, currency, balance):
    export.prefer(defaultCurrencyCode=named)
    export.add(-150000)
    export.budget(202603, "Food", -150000)
    export.insert("zero_budget_months", id="2026-03", buffered=-150000)
    home = imported(**options)
    assert (home.report["currency"], home.balances()["Checking"]) == (currency, balance)
    assert (home.month()["budgeted"], home.month()["held_for_next_month"]) == (balance, balance)
    assert ("amounts_as_hundredths" in home.remarks) == (balance == "-1500")
