"""An attachment goes wherever its transaction does."""

import pytest

from tests.support.loans import add_loan, last_change, pay, remove, undo

pytestmark = pytest.mark.usefixtures("tenth_of_march")


def report(home, *rows, account="Checking"):
    text = "\n".join(["Date,Payee,Amount", *rows])
    home.post(f"/accounts/{account}/statements", text=text, signs="as_written")
    return last_change(home)


def test_it_stays_on_a_typed_expense_when_the_bank_comes_and_goes(home, attach, attached):
    typed = home.add("-8.40", "Food", payee="Bakery")
    attach(typed)
    arrival = report(home, "2026-03-11,ZQ81,-8.40")
    assert attached() == [["receipt.pdf"]]
    unmatched = home.post(f"/transactions/{typed['id']}/unmatch")
    assert (unmatched["own"]["attachments"], unmatched["bank"]["attachments"]) == (1, 0)
    undo(home)
    undo(home, arrival)
    assert attached() == [["receipt.pdf"]]


def test_a_correction_joins_both_halves_attachments_and_unmatching_parts_them(home, attach, attached):
    report(home, "2026-03-11,ZQ81,-8.40")
    attach(home.rows()[0], "banks")
    typed = home.add("-4.80", "Food", payee="Bakery")
    attach(typed, "typed")
    home.patch(f"/transactions/{typed['id']}", amount="-8.40")
    assert attached() == [["banks.pdf", "typed.pdf"]]
    home.post(f"/transactions/{typed['id']}/unmatch")
    assert attached() == [["banks.pdf"], ["typed.pdf"]]


def test_a_transfers_side_hands_it_on(home, attach, attached):
    report(home, "2026-03-11,ZQ81,60.00", account="Savings")
    transfer = home.add("-50.00", payee="Savings")
    attach({"id": transfer["lines"][0]["transfer_transaction_id"]})
    home.patch(f"/transactions/{transfer['id']}", amount="-60.00")
    assert attached("Savings") == [["receipt.pdf"]]
    home.post(f"/transactions/{home.rows(account='Savings')[0]['id']}/unmatch")
    assert attached("Savings") == [[], ["receipt.pdf"]]
    home.patch(f"/transactions/{transfer['id']}", payee="Market")
    assert (attached(), attached("Savings")) == ([["receipt.pdf"]], [[]])


def test_sides_that_the_bank_reports_as_one_share_theirs(home, attach, attached):
    split = home.add("-30.00", lines=[{"amount": amount, "payee": "Savings"} for amount in ("-10.00", "-20.00")])
    for line in split["lines"]:
        attach({"id": line["transfer_transaction_id"]}, line["amount"] + ".pdf")
    report(home, "2026-03-11,Transfer,30.00", account="Savings")
    assert attached("Savings") == [["-10.00.pdf", "-20.00.pdf"]]


@pytest.mark.parametrize("way", ["delete", "delete the account", "undo its creation", "undo its import"])
def test_it_goes_and_comes_back_with_its_transaction(home, attach, attached, way):
    report(home, "2026-03-11,ZQ81,-8.40") if way == "undo its import" else home.add("-8.40")
    origin, (purchase,) = last_change(home), home.rows()
    path = f"/transactions/{purchase['id']}/attachments/{attach(purchase).json()['id']}"
    if way == "delete":
        remove(home, purchase)
    elif way == "delete the account":
        home.delete("/accounts/Checking", confirm=True, confirm_name="Checking")
    else:
        undo(home, origin)
    assert (home.rows(), home.request("GET", path).status_code) == ([], 404)
    undo(home)
    assert (attached(), home.request("GET", path).status_code) == ([["receipt.pdf"]], 200)


def test_an_undo_that_would_merge_its_transaction_away_names_it(home, attach):
    typed = home.add("-8.40", "Food", payee="Bakery")
    report(home, "2026-03-11,ZQ81,-8.40")
    bank, unmatching = home.post(f"/transactions/{typed['id']}/unmatch")["bank"], last_change(home)
    attach(bank)
    assert "Attached" in home.refuses(409, "POST", f"/changes/{unmatching}/undo")


def test_undoing_all_of_an_agent_leaves_what_a_person_attached_a_receipt_to(home, attach, attached):
    agent = home.seen_with(name="Agent")
    attach(agent.add("-8.40"))
    agent.add("-9.00")
    agent.post("/undo", since="2026-03-01", skip_conflicts=True, confirm=True)
    assert attached() == [["receipt.pdf"]]


def test_a_loans_estimated_interest_leaves_it_to_the_payment(home, attach):
    add_loan(home)
    pay(home, "02-01")
    attach(home.rows(account="Car", payee="Interest")[0])
    report(home, "2026-02-01,Interest charged,-49.10", account="Car")
    assert (sum(one["attachments"] for one in home.rows(account="Car")), home.faults()) == (1, [])


def test_a_corrected_value_keeps_it(home, attach, attached):
    home.post("/accounts", name="Shares", kind="investment")
    attach(home.post("/accounts/Shares/value", value="100.00", date="2026-03-09"))
    home.post("/accounts/Shares/value", value="110.00", date="2026-03-09")
    assert attached("Shares") == [["receipt.pdf"]]
