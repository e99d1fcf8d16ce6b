"""The sign and the size of a rule's fixed share."""

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold
from tests.support.automation import add_rule, categorized_amounts, export_rule, sets, share, when

TELECO = when("payee_name", "is", "Teleco")


def split_with(home, amount, fixed, rest, conditions=TELECO, method="fixed-amount"):
    actions = []
    for line, (value, category) in enumerate([*fixed, (None, rest)], 1):
        actions += [share(line, method if value else "remainder", value), sets("category", category, line=line)]
    add_rule(home, conditions, *actions)
    return categorized_amounts(home.add(amount, payee="Teleco"))


@pytest.mark.parametrize("written", ["60.00", "-60.00"])
@pytest.mark.parametrize(
    ("amount", "lines"),
    [
        ("-75.00", [("-60.00", "Home"), ("-15.00", "Fun")]),
        ("75.00", [("60.00", "Home"), ("15.00", "Fun")]),
        ("-60.00", [("-60.00", "Home")]),
        ("-40.00", [("-40.00", "Home")]),
        ("40.00", [("40.00", "Home")]),
    ],
)
def test_a_share_takes_the_transactions_sign_and_no_more_than_there_is(home, written, amount, lines):
    assert split_with(home, amount, [(written, "Home")], "Fun") == lines


@pytest.mark.parametrize(
    ("fixed", "rest", "lines"),
    [
        ([("-500", "Home")], "Salary", [("-500.00", "Home"), ("3500.00", "Salary")]),
        ([("3500", "Salary")], "Home", [("3500.00", "Salary"), ("-500.00", "Home")]),
        (
            [("3500", "Salary"), ("-400", "Home")],
            "Fun",
            [("3500.00", "Salary"), ("-400.00", "Home"), ("-100.00", "Fun")],
        ),
    ],
)
def test_a_pay_slip_keeps_its_deductions(home, fixed, rest, lines):
    assert split_with(home, "3000.00", fixed, rest) == lines


def test_a_rule_for_money_in_means_its_minus(home):
    lines = split_with(home, "75.00", [("-5", "Home")], "Fun", [TELECO, when("amount", "gt", "0")])
    assert lines == [("-5.00", "Home"), ("80.00", "Fun")]


def test_a_signed_amount_is_used_as_written(home):
    lines = split_with(home, "-75.00", [("10", "Home")], "Fun", method="signed-amount")
    assert lines == [("10.00", "Home"), ("-85.00", "Fun")]


@pytest.mark.parametrize(
    ("cents", "amount", "amounts"), [(1000, "-75.00", ["10.00", "-85.00"]), (-50000, "3000.00", ["-500.00", "3500.00"])]
)
def test_a_rule_from_actual_keeps_a_line_against_the_transactions_sign(user, cents, amount, amounts):
    export = ActualExport.household()
    export_rule(
        export,
        [when("notes", "is", "Slip")],
        {"op": "set-split-amount", "value": cents, "options": {"splitIndex": 1, "method": "fixed-amount"}},
        {"op": "set-split-amount", "value": None, "options": {"splitIndex": 2, "method": "remainder"}},
    )
    home = ImportedHousehold(user, export)
    assert [line["amount"] for line in home.add(amount, notes="Slip")["lines"]] == amounts


def test_a_share_that_takes_all_of_a_payment_is_still_a_transfer(home):
    add_rule(home, TELECO, share(1, "fixed-amount", "60"), sets("payee", "Savings", line=1), share(2, "remainder"))
    home.add("-40.00", payee="Teleco")
    assert home.balances()["Savings"] == "40.00"
