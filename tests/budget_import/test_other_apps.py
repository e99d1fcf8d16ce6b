"""Monarch, Mint and the expense tracker."""

import io
import json

import pytest
from xlsxwriter import Workbook

from pursefold.domain import limits
from tests.support.actual_export import zipped
from tests.support.moving import MINT, MONARCH, Moved, import_error, lines, tracker_database

CATEGORIES = json.dumps({"food": ["dining out", "snacks"], "groceries": []}).encode()
EXPENSES = [("2026-03-02", 0.1 + 0.2, "food", "snacks", "gum"), ("2026-03-02", 40, "groceries", "rice", "")]
DATABASE = tracker_database(EXPENSES, [("2026-03-01", 100.5, "Employer", "")])


def test_monarch(user):
    home = Moved(
        user,
        lines(
            f"{MONARCH},Owner,Reviewed",
            "2026-03-12,Card payment,Credit Card Payment,Visa,THANK YOU,,50.00,,Shared,",
            "2026-03-10,Card payment,Credit Card Payment,Checking,AUTOPAY,,-50.00,,Shared,",
            "2026-03-10,Broker,Transfer,Checking,,,-7.00,,Shared,",
            '2026-03-05,Café,Coffee Shops,Visa,CAFE 12,"With ""Sam""",-4.50,"Work, Trip",Shared,Needs Review',
            "2026-03-04,Café,coffee shops,Visa,,,1.00,,Shared,Reviewed",
            "2026-03-03,Stall,Uncategorized,Visa,,,-2.00,,Shared,",
            "2026-03-02,Tenant,Lodger,Checking,,,300.00,,Shared,",
            "2026-03-01,Employer,Paychecks,CHECKING,,,2000.00,,Shared,",
            ",,,,,,2287.50,,,",
        ),
    )
    assert (home.report["source"], home.report["mode"]) == ("Monarch", "tracking")
    assert home.balances() == {"Checking": "2243.00", "Visa": "44.50"}
    assert home.groups() == {"Spending": ["Coffee Shops"], "Transfers": ["Transfer"], "Income": ["Lodger", "Paychecks"]}
    assert (home.month()["income"], home.month()["spent"]) == ("2300.00", "-3.50")
    paid, coffee, *_ = home.rows(account="Visa")
    assert (paid["lines"][0]["transfer_account"], paid["lines"][0]["category"]) == ("Checking", None)
    assert (coffee["notes"], sorted(coffee["tags"]), coffee["needs_review"]) == ('With "Sam"', ["Trip", "Work"], True)
    examples = {kind: remark["examples"] for kind, remark in home.remarks.items() if remark["examples"]}
    assert examples == {
        "transfer_one_sided": ['-7.00 on 2026-03-10 in "Checking"'],
        "income_assumed": ['"Lodger"'],
        "line_left_out": ['line 10: "2287.50"'],
        "column_left_out": ['"Owner"'],
    }


def test_mint_writes_the_month_first_and_no_signs(user):
    rows = lines(MINT, "2/03/2014,Shop,SHOP 1,12.50,debit,Food,Bank,,", "41671,Work,,900.00,Credit,Paycheck,Bank,,")
    home = Moved(user, rows)
    assert home.register() == [
        ("2014-02-01", "Bank", "Work", "900.00", "Paycheck"),
        ("2014-02-03", "Bank", "Shop", "-12.50", "Food"),
    ]
    assert "dates_month_first" in home.remarks
    assert Moved(user, rows, date_order="day_first").register()[1][0] == "2014-03-02"


def test_a_table_that_was_saved_as_a_workbook(user):
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 0, MONARCH.split(","))
        sheet.write_row(2, 0, ["2026-03-05", "Shop", "Food", "Bank", "", "", -4.5])
    assert Moved(user, file.getvalue()).register() == [("2026-03-05", "Bank", "Shop", "-4.50", "Food")]


@pytest.mark.parametrize(
    "files", [[DATABASE, CATEGORIES], [zipped({"a/b": CATEGORIES, "a/c": DATABASE})]], ids=["two", "zipped"]
)
def test_the_simple_toolset_goes_on_where_the_tracker_stopped(user, files):
    home = Moved(user, *files, currency="INR")
    assert home.remarks.keys() == {"tracking"}
    assert home.groups() == {"food": ["dining out", "snacks"], "groceries": ["rice"], "Income": ["Credits"]}
    with home.agent(toolset="simple") as agent:
        assert agent.data("get_balance") == {
            "starting_balances": "0.00",
            "total_credited": "100.50",
            "total_spent": "40.30",
            "balance": "60.20",
        }
        assert agent.data("list_credits")["items"][0]["source"] == "Employer"
        expense = {"date": "2026-03-03", "amount": 1, "subcategory": "new"}
        agent.data("add_expense", category="groceries", **expense)
        assert "no subcategory" in agent.error("add_expense", category="food", **expense)
    assert home.balances() == {"Cash": "59.20"}


def test_either_of_the_trackers_files_alone(user):
    assert "no_database" in Moved(user, CATEGORIES).remarks
    assert "no_category_file" in Moved(user, DATABASE).remarks
    unlisted = tracker_database([("2026-03-02", 1, "food", "tea", ""), ("2026-03-02", 1, "rent", "", "")])
    home = Moved(user, unlisted, CATEGORIES)
    assert home.remarks["category_not_listed"]["examples"] == ['"food: tea"', '"rent: Other"']


GOOD = "2026-03-05,Shop,Food,Bank,,,-4.50,"
REFUSED = {
    'line 3 of Monarch\'s export. "2026-02-30" is not a date': [lines(MONARCH, GOOD, "2026-02-30,Shop,Food,Bank,,,1,")],
    'line 3 of Monarch\'s export. "" is not a date': [lines(MONARCH, GOOD, ",Shop,Food,Bank,,,1,")],
    '"4.50?" is not an amount': [lines(MONARCH, GOOD.replace("-4.50", "4.50?"))],
    "more cells than there are headings": [lines(MONARCH, GOOD, GOOD, "2026-03-05,Shop,Food,Bank,,,-4,50,x")],
    "has no transactions": [lines(MINT)],
    "It names no account": [lines(MONARCH, GOOD, "2026-03-")],
    'has no column "amount"': [lines(MONARCH.replace("Amount", "Sum"), GOOD)],
    'two columns named "amount"': [lines(f"{MONARCH},Amount", f"{GOOD},1")],
    "not debit or credit": [lines(MINT, "2/23/2014,Shop,,12.50,,Food,Bank,,")],
    "imported into an account instead": [lines("Date,Text,Amount", "2026-03-05,Shop,-4.50")],
    "Import one at a time": [lines(MONARCH, GOOD)] * 2,
    "Import one export at a time": [lines(MONARCH, GOOD), CATEGORIES],
    "damaged or was cut short": [DATABASE, CATEGORIES[:-5]],
    "neither a whole plan": [b'{"data": {"transactions": []}}'],
    "the expense with id 1. The amount 3.333 has too many": [tracker_database([("2026-03-02", 3.333, "a", "b", "")])],
    'the credit with id 1. "today" is not a date': [tracker_database(credits=[("today", 1, "", "")])],
    "The zip holds no file": [zipped({"__MACOSX/._a": b"x"})],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_error_names_its_cause(user, cause):
    assert cause in import_error(user, *REFUSED[cause])


def test_zips_share_one_limit_on_what_they_unpack_to(user, monkeypatch):
    files = [zipped({"a": DATABASE}), zipped({"b": CATEGORIES})]
    monkeypatch.setattr(limits, "UPLOAD_BYTES", len(DATABASE) + len(CATEGORIES))
    assert Moved(user, *files).balances() == {"Cash": "60.20"}
    monkeypatch.setattr(limits, "UPLOAD_BYTES", limits.UPLOAD_BYTES - 1)
    assert "MB unpacked" in import_error(user, *files, status=413)
    assert "at most 20 files" in import_error(user, zipped(dict.fromkeys(map(str, range(21)), b"")), status=413)


def test_whole_units_are_for_actual_alone(user):
    assert "only for an export of Actual" in import_error(user, lines(MONARCH, GOOD), whole_units="true")
