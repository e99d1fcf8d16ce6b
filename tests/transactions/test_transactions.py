"""Entering, editing, deleting and finding transactions."""

import pytest

ENTRY = {"account": "Checking", "date": "2026-03-10", "amount": "-12.00"}
SPLIT = [{"amount": "-55.00", "category": "Food", "notes": "Crème"}, {"amount": "-35.00", "category": "Home"}]


def path(transaction):
    return f"/transactions/{transaction['id']}"


def other_side(home, transaction, line=0):
    return home.get(f"/transactions/{transaction['lines'][line]['transfer_transaction_id']}")


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ({"date": "2026-02-30"}, 422, "does not exist"),
        ({"date": "1899-12-31"}, 422, "1900"),
        ({"date": "2201-01-01"}, 422, "2200"),
        ({"date": "03/04/2026"}, 422, "YYYY-MM-DD"),
        ({"amount": "-1.005"}, 422, "too many decimals"),
        ({"amount": "100000000000.00"}, 422, "out of range"),
        ({"amount": True}, 422, "amount"),
        ({"notes": "x" * 10_001}, 422, "10000 characters"),
        ({"notes": "a\0b"}, 422, "NUL"),
        ({"payee": "two\nlines"}, 422, "one line"),
        ({"payee": "Checking"}, 422, "own account"),
        ({"category": "Foo"}, 404, 'Nearest: "Living: Food"'),
        ({"account": "Check"}, 404, '"Checking"'),
        ({"lines": [{"amount": "-0.01"}] * 201}, 422, "200"),
        ({"lines": [{"amount": "-12.00"}], "category": "Food"}, 422, "either a category or lines"),
        ({"catgory": "Food"}, 422, '"catgory" is not a known field'),
    ],
)
def test_a_bad_transaction_is_refused_with_its_cause(home, fault, status, cause):
    assert cause in home.refuses(status, "POST", "/transactions", **ENTRY | fault)


def test_transactions_at_the_limits_are_taken(home):
    home.add("99999999999.99", date="1900-01-01", notes="x" * 10_000)
    home.add("-2.00", date="2200-12-31", lines=[{"amount": "-0.01"}] * 200)
    assert (home.balances()["Checking"], home.faults()) == ("99999999999.99", [])


def test_names_match_whatever_their_case_accents_and_spaces(home):
    home.post("/categories", name="Café", group="Living")
    home.add("-1.00", "  CAFE ", account="checking", payee="Épicerie")
    transaction = home.add("-2.00", "living:café", payee="epicerie ")
    assert (transaction["payee"], home.envelopes("spent")) == ("Épicerie", {"Café": "-3.00"})


def test_a_name_in_two_groups_is_ambiguous_until_its_group_is_given(home):
    home.post("/categories", name="Food", group="Pets")
    detail = home.refuses(422, "POST", "/transactions", **ENTRY, category="Food")
    assert "ambiguous" in detail
    assert '"Pets: Food"' in detail
    assert home.add("-1.00", "Pets: Food")["lines"][0]["category"] == "Food"


def test_today_is_in_the_budgets_time_zone(user, set_time):
    home = user.new_household(time_zone="america/los_angeles")
    set_time("2026-04-01T03:00Z")
    assert home.add("-1.00", date=None)["date"] == "2026-03-31"
    home.add("-2.00", date="2026-04-01")
    assert home.balances()["Checking"] == "-1.00"
    set_time("2026-04-01T08:00Z")
    assert home.balances()["Checking"] == "-3.00"


def test_a_transfer_changes_in_amount_and_date_on_both_sides(home):
    transaction = home.add("-50.00", payee="Savings")
    home.patch(path(transaction), amount="-70.00", date="2026-03-12", cleared=True)
    far = other_side(home, transaction)
    assert (far["amount"], far["date"], far["cleared"], far["payee"]) == ("70.00", "2026-03-12", False, "Checking")
    assert "no category" in home.refuses(422, "PATCH", path(transaction), category="Food")
    home.delete(path(far), confirm=True)
    assert home.rows() == []


def test_a_transfer_over_the_budgets_edge_has_its_category_on_the_inside(home):
    home.post("/accounts", name="Loan", off_budget=True)
    transaction = home.add("80.00", "Home", account="Loan", payee="Checking")
    assert (transaction["lines"][0]["category"], home.envelopes("spent")) == (None, {"Home": "-80.00"})
    home.patch(path(transaction), amount="90.00")
    assert home.envelopes("spent") == {"Home": "-90.00"}
    assert "off budget" in home.refuses(422, "POST", "/transactions", **ENTRY | {"account": "Loan"}, category="Food")


def test_a_category_makes_a_purchase_of_a_payee_that_shares_an_accounts_name(home):
    transaction = home.add("-5.00", "Food", payee="Savings")
    assert (transaction["lines"][0]["transfer_account"], len(home.rows())) == (None, 1)


def test_changing_the_payee_makes_moves_and_ends_a_transfer(home):
    home.post("/accounts", name="Cash")
    transaction = home.add("-5.00", "Food", payee="Market")
    home.patch(path(transaction), payee="Savings")
    assert (home.envelopes("spent"), home.balances()["Savings"]) == ({}, "5.00")
    home.patch(path(transaction), payee="Cash")
    assert home.balances() == {"Checking": "-5.00", "Savings": "0.00", "Cash": "5.00"}
    home.refuses(422, "PATCH", path(transaction), account="Cash")
    assert home.patch(path(transaction), payee="Market")["payee"] == "Market"
    assert (len(home.rows()), home.faults()) == (1, [])


def test_a_splits_line_can_be_one_side_of_a_transfer(home):
    transaction = home.add("-90.00", lines=[SPLIT[0], {"amount": "-35.00", "payee": "Savings"}])
    far = other_side(home, transaction, 1)
    home.patch(path(far), amount="40.00")
    assert home.row(transaction)["amount"] == "-95.00"
    home.delete(path(far), confirm=True)
    assert [(line["amount"], line["transfer_account"]) for line in home.row(transaction)["lines"]][1] == (
        "-40.00",
        None,
    )


def test_an_edit_changes_only_what_it_names(home):
    transaction = home.add("-5.00", "Food", payee="Market", notes="eggs", tags=["a"], cleared=True)
    assert home.patch(path(transaction), notes=None) == transaction | {"notes": None}
    assert home.patch(path(transaction), category="")["lines"][0]["category"] is None


def test_a_transaction_can_be_split_and_joined_and_keeps_its_bank_id(home):
    transaction = home.add("-90.00", "Fun", payee="Market", imported_id="bank-1")
    split = home.patch(path(transaction), lines=SPLIT)
    assert home.envelopes("spent") == {"Food": "-55.00", "Home": "-35.00"}
    assert split["lines"][0]["id"] in home.refuses(422, "PATCH", path(transaction), category="Fun")
    home.refuses(422, "PATCH", path(transaction), amount="-1.00")
    home.delete(path(split["lines"][1]), confirm=True)
    left = home.row(transaction)
    assert (left["amount"], left["notes"], left["payee"], left["imported_id"]) == (
        "-55.00",
        "Crème",
        "Market",
        "bank-1",
    )


def test_a_reconciled_transaction_is_locked_but_for_its_category_tags_and_notes(home):
    transaction = home.add("-50.00", payee="Savings")
    home.patch(path(transaction), reconciled=True)
    home.post("/accounts", name="Cash")
    for edit in ({"amount": "-1.00"}, {"date": "2026-03-11"}, {"account": "Cash"}, {"cleared": False}):
        assert "unlock" in home.refuses(409, "PATCH", path(transaction), **edit)
    home.refuses(409, "PATCH", path(other_side(home, transaction)), amount="1.00")
    home.refuses(409, "DELETE", path(other_side(home, transaction)), confirm=True)
    home.patch(path(transaction), notes="fine", tags=["ok"])
    assert home.patch(path(transaction), amount="-1.00", unlock=True)["reconciled"]
    home.delete(path(transaction), confirm=True, unlock=True)


def test_a_known_bank_id_is_refused_even_when_duplicates_are_allowed(home):
    first = home.add("-1.00", imported_id="bank-1")
    assert first["id"] in home.refuses(
        409, "POST", "/transactions", **ENTRY, imported_id="bank-1", allow_duplicate=True
    )


def test_pages_carry_the_running_balance(home):
    for amount, date in (
        ("100.00", "2026-02-27"),
        ("-1.00", "2026-03-10"),
        ("-2.00", "2026-03-10"),
        ("-4.00", "2026-03-01"),
    ):
        home.add(amount, date=date)
    home.add("-50.00", account="Savings")
    transactions = home.items("/transactions", account="Checking", limit=1)
    assert [transaction["balance"] for transaction in transactions] == ["93.00", "95.00", "96.00", "100.00"]
    assert {transaction["balance"] for transaction in home.rows(account="Checking", max_amount=0)} == {None}
    home.refuses(422, "GET", "/transactions", cursor="2026-03-10_" + "9" * 30)


@pytest.mark.parametrize(
    ("wanted", "amounts"),
    [
        ({"notes_contains": "CRÈME"}, ["-90.00"]),
        ({"notes_contains": "%"}, ["-2.00"]),
        ({"category": "hom"}, ["-90.00"]),
        ({"payee": "mark"}, ["-2.00"]),
        ({"payee": "Savings"}, ["-7.00"]),
        ({"tag": "#trip"}, ["-2.00"]),
        ({"uncategorized": True}, ["-2.00"]),
        ({"min_amount": -7, "max_amount": -3}, ["-7.00"]),
        ({"end_date": "2026-03-09"}, ["-2.00"]),
    ],
)
def test_filters(home, wanted, amounts):
    home.add("-90.00", lines=SPLIT)
    home.add("-2.00", date="2026-03-09", payee="Market", notes="5% off", tags=["trip"])
    home.add("-7.00", payee="Savings")
    assert [transaction["amount"] for transaction in home.rows(**wanted)] == amounts
