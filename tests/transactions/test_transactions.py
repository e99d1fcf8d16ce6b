"""Entering, editing, deleting and finding transactions."""

import pytest

ROW = {"account": "Checking", "date": "2026-03-10", "amount": "-12.00"}
SPLIT = [{"amount": "-55.00", "category": "Food", "notes": "Crème"}, {"amount": "-35.00", "category": "Home"}]


def path(row):
    return f"/transactions/{row['id']}"


def other_side(home, row, line=0):
    return home.get(f"/transactions/{row['lines'][line]['transfer_transaction_id']}")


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
def test_a_bad_row_is_refused_with_its_cause(home, fault, status, cause):
    assert cause in home.refuses(status, "POST", "/transactions", **ROW | fault)


def test_rows_at_the_limits_are_taken(home):
    home.add("99999999999.99", date="1900-01-01", notes="x" * 10_000)
    home.add("-2.00", date="2200-12-31", lines=[{"amount": "-0.01"}] * 200)
    assert (home.balances()["Checking"], home.faults()) == ("99999999999.99", [])


def test_names_match_whatever_their_case_accents_and_spaces(home):
    home.post("/categories", name="Café", group="Living")
    home.add("-1.00", "  CAFE ", account="checking", payee="Épicerie")
    row = home.add("-2.00", "living:café", payee="epicerie ")
    assert (row["payee"], home.envelopes("spent")) == ("Épicerie", {"Café": "-3.00"})


def test_a_name_in_two_groups_is_ambiguous_until_its_group_is_given(home):
    home.post("/categories", name="Food", group="Pets")
    detail = home.refuses(422, "POST", "/transactions", **ROW, category="Food")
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
    row = home.add("-50.00", payee="Savings")
    home.patch(path(row), amount="-70.00", date="2026-03-12", cleared=True)
    far = other_side(home, row)
    assert (far["amount"], far["date"], far["cleared"], far["payee"]) == ("70.00", "2026-03-12", False, "Checking")
    assert "no category" in home.refuses(422, "PATCH", path(row), category="Food")
    home.delete(path(far), confirm=True)
    assert home.rows() == []


def test_a_transfer_over_the_budgets_edge_has_its_category_on_the_inside(home):
    home.post("/accounts", name="Loan", off_budget=True)
    row = home.add("80.00", "Home", account="Loan", payee="Checking")
    assert (row["lines"][0]["category"], home.envelopes("spent")) == (None, {"Home": "-80.00"})
    home.patch(path(row), amount="90.00")
    assert home.envelopes("spent") == {"Home": "-90.00"}
    assert "off budget" in home.refuses(422, "POST", "/transactions", **ROW | {"account": "Loan"}, category="Food")


def test_a_category_makes_a_purchase_of_a_payee_that_shares_an_accounts_name(home):
    row = home.add("-5.00", "Food", payee="Savings")
    assert (row["lines"][0]["transfer_account"], len(home.rows())) == (None, 1)


def test_changing_the_payee_makes_moves_and_ends_a_transfer(home):
    home.post("/accounts", name="Cash")
    row = home.add("-5.00", "Food", payee="Market")
    home.patch(path(row), payee="Savings")
    assert (home.envelopes("spent"), home.balances()["Savings"]) == ({}, "5.00")
    home.patch(path(row), payee="Cash")
    assert home.balances() == {"Checking": "-5.00", "Savings": "0.00", "Cash": "5.00"}
    home.refuses(422, "PATCH", path(row), account="Cash")
    assert home.patch(path(row), payee="Market")["payee"] == "Market"
    assert (len(home.rows()), home.faults()) == (1, [])


def test_a_splits_line_can_be_one_side_of_a_transfer(home):
    row = home.add("-90.00", lines=[SPLIT[0], {"amount": "-35.00", "payee": "Savings"}])
    far = other_side(home, row, 1)
    home.patch(path(far), amount="40.00")
    assert home.row(row)["amount"] == "-95.00"
    home.delete(path(far), confirm=True)
    assert [(line["amount"], line["transfer_account"]) for line in home.row(row)["lines"]][1] == ("-40.00", None)


def test_an_edit_changes_only_what_it_names(home):
    row = home.add("-5.00", "Food", payee="Market", notes="eggs", tags=["a"], cleared=True)
    assert home.patch(path(row), notes=None) == row | {"notes": None}
    assert home.patch(path(row), category="")["lines"][0]["category"] is None


def test_a_row_can_be_split_and_joined_and_keeps_its_bank_id(home):
    row = home.add("-90.00", "Fun", payee="Market", imported_id="bank-1")
    split = home.patch(path(row), lines=SPLIT)
    assert home.envelopes("spent") == {"Food": "-55.00", "Home": "-35.00"}
    assert split["lines"][0]["id"] in home.refuses(422, "PATCH", path(row), category="Fun")
    home.refuses(422, "PATCH", path(row), amount="-1.00")
    home.delete(path(split["lines"][1]), confirm=True)
    left = home.row(row)
    assert (left["amount"], left["notes"], left["payee"], left["imported_id"]) == (
        "-55.00",
        "Crème",
        "Market",
        "bank-1",
    )


def test_a_reconciled_row_is_locked_but_for_its_filing(home):
    row = home.add("-50.00", payee="Savings")
    home.patch(path(row), reconciled=True)
    home.post("/accounts", name="Cash")
    for edit in ({"amount": "-1.00"}, {"date": "2026-03-11"}, {"account": "Cash"}, {"cleared": False}):
        assert "unlock" in home.refuses(409, "PATCH", path(row), **edit)
    home.refuses(409, "PATCH", path(other_side(home, row)), amount="1.00")
    home.refuses(409, "DELETE", path(other_side(home, row)), confirm=True)
    home.patch(path(row), notes="fine", tags=["ok"])
    assert home.patch(path(row), amount="-1.00", unlock=True)["reconciled"]
    home.delete(path(row), confirm=True, unlock=True)


def test_a_known_bank_id_is_refused_even_when_duplicates_are_allowed(home):
    first = home.add("-1.00", imported_id="bank-1")
    assert first["id"] in home.refuses(409, "POST", "/transactions", **ROW, imported_id="bank-1", allow_duplicate=True)


def test_pages_carry_the_running_balance(home):
    for amount, date in (
        ("100.00", "2026-02-27"),
        ("-1.00", "2026-03-10"),
        ("-2.00", "2026-03-10"),
        ("-4.00", "2026-03-01"),
    ):
        home.add(amount, date=date)
    home.add("-50.00", account="Savings")
    rows = home.items("/transactions", account="Checking", limit=1)
    assert [row["balance"] for row in rows] == ["93.00", "95.00", "96.00", "100.00"]
    assert {row["balance"] for row in home.rows(account="Checking", max_amount=0)} == {None}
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
    assert [row["amount"] for row in home.rows(**wanted)] == amounts
