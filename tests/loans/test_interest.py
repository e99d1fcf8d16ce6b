"""The interest that we book with a loan's payments, and how it gives way to the lender's."""

from decimal import Decimal
from itertools import permutations

import pytest

from tests.support.loans import add_loan, last_change, pay, remove, undo
from tests.support.statements import import_lines, upload


@pytest.fixture(autouse=True)
def car(home, set_time):
    set_time("2026-06-20T12:00Z")
    return add_loan(home)


def charges(home):
    """Oldest first."""
    rows = (one for one in reversed(home.rows(account="Car")) if not one["starting_balance"])
    return [(one["date"][5:], one["amount"]) for one in rows if one["amount"].startswith("-")]


def owed(home):
    return home.get("/accounts/Car/loan")["owed"]


def parts(home):
    payments = reversed(home.get("/accounts/Car/loan")["payments"])
    return [(one["interest"], one["principal"], one["is_estimate"]) for one in payments]


def lender(home, *lines):
    return import_lines(home, *lines, account="Car")


def test_a_payment_shows_its_interest_and_principal_and_is_all_spending(home):
    paid = pay(home, "01-05")
    shown = {"interest": "50.00", "escrow": "0.00", "principal": "450.00", "is_estimate": True}
    assert paid["lines"][0]["loan_payment"] == shown
    assert [one["lines"][0]["loan_payment"] for one in home.rows(account="Car")] == [None, shown, None]
    assert (owed(home), home.envelopes("spent", "2026-01")) == ("9550.00", {"Home": "-500.00"})


def test_a_second_payment_in_a_month_is_all_principal_and_a_missed_month_is_caught_up(home):
    for day, amount in (("01-05", "500.00"), ("01-20", "550.00"), ("03-05", "500.00")):
        pay(home, day, amount)
    assert parts(home) == [("50.00", "450.00", True), ("0.00", "550.00", False), ("90.00", "410.00", True)]


def test_editing_deleting_and_undoing_a_payment_moves_the_later_interest(home):
    first = pay(home, "01-05")
    entered = last_change(home)
    pay(home, "02-05")
    as_entered = home.rows(account="Car")
    home.patch(f"/transactions/{first['id']}", amount="-1050.00", date="2026-01-09")
    assert charges(home) == [("01-09", "-50.00"), ("02-05", "-45.00")]
    undo(home)
    remove(home, first)
    assert charges(home) == [("02-05", "-50.00")]
    undo(home)
    assert home.rows(account="Car") == as_entered
    taken_back = undo(home, entered)
    assert (charges(home), owed(home)) == ([("02-05", "-50.00")], "9550.00")
    undo(home, taken_back)
    assert charges(home) == [("01-05", "-50.00"), ("02-05", "-47.75")]


def test_a_payment_can_be_undone_after_an_earlier_one_has_changed_its_interest(home):
    pay(home, "02-05")
    later = last_change(home)
    pay(home, "01-05")
    undo(home, later)
    assert (charges(home), owed(home)) == ([("01-05", "-50.00")], "9550.00")


@pytest.mark.parametrize("text", ["INTEREST CHARGED", "Sollzinsen", "DR 4471"])
@pytest.mark.parametrize("day", ["01-02", "01-05", "01-07", "01-31"])
@pytest.mark.parametrize("lender_first", [False, True])
def test_the_lenders_interest_is_there_once_whichever_came_first(home, text, day, lender_first):
    steps = [lambda: pay(home, "01-05"), lambda: lender(home, "01-05,PAYMENT,500.00", f"{day},{text},-49.32")]
    for step in steps[::-1] if lender_first else steps:
        step()
    assert ([amount for _, amount in charges(home)], owed(home)) == (["-49.32"], "9549.32")
    assert parts(home) == [("49.32", "450.68", False)]


@pytest.mark.parametrize("day", ["01-05", "01-31"])
def test_undoing_the_statement_brings_the_estimate_back_and_redoing_it_takes_it_away(home, day):
    pay(home, "01-05")
    pay(home, "02-15")
    before = home.rows(account="Car")
    lender(home, f"{day},Interest,-52.00")
    after = home.rows(account="Car")
    assert [amount for _, amount in charges(home)] == ["-52.00", "-47.76"]
    undo(home)
    assert home.rows(account="Car") == before
    undo(home)
    assert home.rows(account="Car") == after


@pytest.mark.parametrize("day", ["01-05", "01-31"])
def test_the_lenders_interest_stays_when_its_payment_is_undone(home, day):
    pay(home, "01-05")
    entered = last_change(home)
    lender(home, f"{day},Interest,-49.32")
    undo(home, entered)
    assert owed(home) == "10049.32"


def test_statements_in_any_order_leave_only_the_lenders_figures(home):
    for month in "234":
        pay(home, f"0{month}-01")
    months = [("01-31,Interest,-48.67",), ("02-28,Interest,-41.88",), ("03-31,Interest,-44.03",)]
    for order in permutations(months):
        changes = [lender(home, *lines) and last_change(home) for lines in order]
        assert owed(home) == "8634.58"
        for change in reversed(changes):
            undo(home, change)


def test_a_statement_replaces_only_the_months_that_it_is_for(home):
    for day in ("01-05", "02-07", "03-05", "04-05"):
        pay(home, day)
    lender(home, "03-05,Interest,-44.00")
    assert [estimate for _, _, estimate in parts(home)] == [True, True, False, True]
    undo(home)
    lender(home, "03-31,Interest for the quarter,-141.00")
    assert charges(home) == [("03-31", "-141.00"), ("04-05", "-43.21")]


def test_interest_at_a_months_end_is_for_that_months_payment(home):
    pay(home, "01-05")
    lender(home, "01-05,Payment,500.00", "01-31,Interest,-49.32")
    pay(home, "02-05")
    assert parts(home) == [("49.32", "450.68", False), ("47.75", "452.25", True)]
    lender(home, "02-05,Payment,500.00")
    assert owed(home) == "9049.32"
    lender(home, "02-28,Interest,-42.00")
    assert (parts(home)[1], owed(home)) == (("42.00", "458.00", False), "9091.32")


def test_a_fee_is_no_interest(home):
    pay(home, "01-05")
    lender(home, "01-20,Late fee,-50.00", "01-22,DR 4471,-12.00")
    assert owed(home) == "9612.00"


def test_unmatching_what_was_taken_for_the_interest_keeps_both(home):
    pay(home, "01-05")
    lender(home, "01-06,DR 4471,-49.00")
    interest = next(one for one in home.rows(account="Car") if one["amount"] == "-49.00")
    home.post(f"/transactions/{interest['id']}/unmatch")
    assert charges(home) == [("01-05", "-50.00"), ("01-06", "-49.00")]


@pytest.mark.parametrize("lender_first", [False, True])
def test_a_lender_that_lists_only_the_principal_has_the_payment_once(home, lender_first):
    home.post("/accounts/Car/terms", date="2026-01-01", payment="600.00", escrow="100.00")
    steps = [lambda: pay(home, "01-05", "600.00"), lambda: lender(home, "01-07,Regular payment,450.68")]
    for step in steps[::-1] if lender_first else steps:
        before = owed(home)
        step()
    assert (owed(home), parts(home), home.faults()) == ("9549.32", [("49.32", "450.68", False)], [])
    undo(home, undo(home))
    assert lender(home, "01-07,Regular payment,450.68")["added"] == 0
    remove(home, home.rows(account="Checking")[0])
    assert (owed(home), len(home.rows(account="Car")[0]["lines"])) == ("9549.32", 1)
    assert before == ("9549.32" if lender_first else "9550.00")


@pytest.mark.parametrize(
    "listed",
    [
        ["Principal,450.68", "Interest,49.32", "Escrow,100.00"],
        ["Escrow payment,100.00", "Interest payment,49.32", "Regular payment,450.68"],
        ["Payment,600.00", "Principal,450.68", "Interest,49.32", "Escrow,100.00"],
        ["Payment,600.00", "Interest,49.32", "Escrow,100.00"],
    ],
)
@pytest.mark.parametrize("lender_first", [False, True])
def test_a_payment_listed_in_parts_lowers_the_debt_by_its_principal(home, listed, lender_first):
    home.post("/accounts/Car/terms", date="2026-01-01", payment="600.00", escrow="100.00")
    lines = [f"01-07,{one}" for one in listed]
    if not lender_first:
        pay(home, "01-05", "600.00")
    lender(home, *lines)
    assert owed(home) == "9549.32"
    if lender_first:
        pay(home, "01-05", "600.00")
    undo(home, undo(home))
    assert lender(home, *lines)["added"] == 0
    assert (owed(home), parts(home)) == ("9549.32", [("49.32", "450.68", False)])


@pytest.mark.parametrize(
    ("listed", "left"),
    [
        (["Tilgung,450.00", "Zinsen,50.00", "Versicherung,20.00"], "9550.00"),
        (["Principal,450.00", "Interest,50.00", "Extra principal,100.00"], "9450.00"),
        (["Principal,450.00", "Interest,50.00", "Principal,452.00", "Interest,48.00"], "9098.00"),
        (["Principal,450.00", "Interest refund,50.00"], "9500.00"),
        (["Interest charged,-50.00", "Principal,450.00", "Interest paid,50.00"], "9550.00"),
        (["Principal and interest,500.00"], "9500.00"),
    ],
)
def test_only_the_costs_of_a_payment_are_taken_for_its_parts(home, listed, left):
    shown = lender(home, *(f"01-07,{one}" for one in listed))
    assert (owed(home), sum(Decimal(one["amount"]) for one in shown["rows"])) == (left, 10_000 - Decimal(left))


@pytest.mark.parametrize("months", [1, 3])
@pytest.mark.parametrize("has_balance", [False, True])
@pytest.mark.parametrize("lender_first", [False, True])
def test_a_lenders_columns_give_each_payments_interest_and_escrow(home, months, has_balance, lender_first):
    table = [
        "Date,Description,Amount,Principal,Interest,Escrow,Principal Balance",
        "2026-01-17,Payment,600.00,450.68,49.32,100.00,9549.32",
        "2026-02-17,Payment,600.00,452.00,48.00,100.00,9097.32",
        "2026-03-17,Payment,600.00,455.00,45.00,100.00,8642.32",
    ][: months + 1]
    text, left = "\n".join(one if has_balance else one.rpartition(",")[0] for one in table), table[-1][-7:]
    if not lender_first:
        pay(home, "01-15", "600.00")
    reply = upload(home, text, "Car")
    assert (reply.json()["warnings"], owed(home)) == ([], left)
    if lender_first:
        pay(home, "01-15", "600.00")
    assert upload(home, text, "Car").json()["added"] == 0
    assert (owed(home), parts(home), home.faults()) == (left, [("49.32", "450.68", False)], [])


def test_a_payment_typed_days_after_the_bank_booked_it_is_a_duplicate(home):
    import_lines(home, "01-05,ACME FINANCE,-500.00")
    transfer = {"from_account": "Checking", "to_account": "Car", "amount": "500.00", "date": "2026-01-07"}
    assert "the same payment" in home.refuses(409, "POST", "/transfers", **transfer)


def test_a_corrected_or_deleted_estimate_stays_so_until_the_lender_speaks(home):
    first = pay(home, "01-05")
    pay(home, "02-15")
    february, january = (one for one in home.rows(account="Car") if one["payee"] == "Interest")
    home.patch(f"/transactions/{january['id']}", amount="-30.00")
    remove(home, february)
    home.patch(f"/transactions/{first['id']}", amount="-600.00")
    assert charges(home) == [("01-05", "-30.00")]
    lender(home, "01-31,Interest,-49.32")
    assert charges(home) == [("01-31", "-49.32")]


def test_what_is_inside_the_starting_balance_bears_no_interest(home):
    home.patch("/accounts/Car", starting_date="2026-03-10", starting_balance="-10000.00")
    import_lines(home, "02-05,Transfer to Car,-500.00", "03-05,Transfer to Car,-500.00")
    for one in home.rows(account="Checking"):
        home.patch(f"/transactions/{one['id']}", payee="Car")
    pay(home, "03-20", "1000.00")
    pay(home, "04-05")
    assert (charges(home), owed(home)) == ([("04-05", "-45.00")], "8545.00")
    lender(home, "02-05,Interest,-54.00", "03-05,Interest,-52.00")
    assert owed(home) == "8545.00"
    home.patch("/accounts/Car", starting_balance="-9000.00")
    assert owed(home) == "7540.00"


def test_found_and_scheduled_payments_bear_interest(home):
    import_lines(home, "01-05,Transfer to Car,-500.00")
    lender(home, "01-05,Transfer from Checking,500.00")
    dates = {"recurrence": {"start": "2026-02-05", "frequency": "monthly"}, "open_from": "2026-02-01"}
    home.post("/schedules", name="Loan", account="Checking", payee="Car", category="Home", amount="-500.00", **dates)
    home.post("/schedules/Loan/post", due_date="2026-02-05", date="2026-02-05")
    assert charges(home) == [("01-05", "-50.00"), ("02-05", "-47.75")]


def test_terms_hold_from_their_date_and_can_be_removed(home):
    pay(home, "01-05")
    pay(home, "02-05", "600.00")
    home.post("/accounts/Car/terms", date="2026-02-01", interest_rate="12", payment="600.00", escrow="100.00")
    assert charges(home) == [("01-05", "-50.00"), ("02-05", "-95.50"), ("02-05", "-100.00")]
    assert home.get("/accounts/Car/loan")["payments"][0]["principal"] == "404.50"
    home.delete("/accounts/Car/terms/2026-02-01")
    assert charges(home) == [("01-05", "-50.00"), ("02-05", "-47.75")]
    home.delete("/accounts/Car/terms/2026-01-01")
    assert charges(home) == []
    undo(home)
    assert owed(home) == "8997.75"


def test_a_loan_can_be_closed_or_deleted_and_brought_back(home):
    pay(home, "01-05")
    home.post("/accounts/Car/close", transfer_to="Checking", category="Home")
    assert owed(home) == "0.00"
    undo(home)
    before = home.get("/accounts/Car/loan")
    home.delete("/accounts/Car", confirm=True, confirm_name="Car")
    restored = undo(home)
    assert home.get("/accounts/Car/loan") == before
    undo(home, restored)
    assert "Car" not in home.balances()


def test_a_loan_in_another_currency_needs_no_rate_for_its_interest(home):
    home.put("/rates/JPY/2026-01-01", rate="0.0070")
    add_loan(home, "Flat", "1000000", "1.2", "50000", currency="JPY")
    paid = pay(home, "03-05", "340.00", "Flat", to_amount="50000")
    assert (paid["lines"][0]["loan_payment"]["interest"], home.balances()["Flat"]) == ("2000", "-952000")
    assert home.faults() == []


def test_a_card_with_terms_gets_no_interest_of_ours(home):
    add_loan(home, "Visa", kind="credit_card")
    pay(home, "01-05", account="Visa", category=None)
    assert home.balances()["Visa"] == "-9500.00"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kind": "checking", "interest_rate": "5", "payment": "10"}, "neither a loan"),
        ({"interest_rate": "5"}, "both interest_rate and payment"),
        ({"interest_rate": "-1", "payment": "10"}, "interest_rate"),
        ({"interest_rate": "5.00001", "payment": "10"}, "4 decimals"),
        ({"interest_rate": "5", "payment": "10", "escrow": "10"}, "part of the payment"),
    ],
)
def test_impossible_terms_are_refused(home, fields, words):
    assert words in home.refuses(422, "POST", "/accounts", **{"name": "New", "kind": "loan"} | fields)


def test_a_payment_typed_in_the_loan_joins_the_lenders_principal(home):
    lender(home, "01-07,Regular payment,450.68")
    typed = home.add("500.00", "Home", "2026-01-05", "Car", payee="Checking")
    assert (typed["lines"][0]["loan_payment"]["interest"], owed(home)) == ("49.32", "9549.32")
