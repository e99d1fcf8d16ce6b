"""What the budget and the account already know settles how a file is read."""

import pytest

from tests.support.pdfs import CHECKING, UNTOLD_CARD, as_pdf
from tests.support.statements import table, upload


def imported(home, text):
    reply = upload(home, table(text))
    assert reply.status_code == 201, reply.text
    return sorted((row["date"], row["amount"]) for row in home.rows())


def test_transactions_that_the_account_has_settle_the_date_order(home):
    text = "Date,Text,Amount / 02/01/2026,A,-1.00 / 02/03/2026,B,-2.00 / 02/04/2026,C,-3.00"
    home.add("-1.00", date="2026-02-01")
    assert "date_order" in upload(home, table(text)).json()["detail"]
    home.add("-2.00", date="2026-02-03")
    assert imported(home, text) == [("2026-02-01", "-1.00"), ("2026-02-03", "-2.00"), ("2026-02-04", "-3.00")]


def test_transactions_that_the_account_has_settle_the_signs_of_this_file_and_the_next(home):
    home.add("-1.00", date="2026-03-14")
    home.add("-2.00", date="2026-03-15")
    first = imported(home, "Date,Text,Amount / D1,A,1.00 / D2,B,2.00 / D3,C,-3.00")
    assert [amount for _, amount in first] == ["-1.00", "-2.00", "3.00"]
    second = imported(home, "Date,Text,Amount / 2026-03-20,D,-4.00 / 2026-03-21,E,-5.00 / 2026-03-22,F,6.00")
    assert [amount for _, amount in second[3:]] == ["4.00", "5.00", "-6.00"]


def test_a_file_without_a_minus_is_money_in_once_its_layout_has_shown_one(home):
    gift = "Date,Text,Amount / 2026-03-20,Aunt May,9.00"
    assert "Set signs" in upload(home, table(gift)).json()["detail"]
    imported(home, "Date,Text,Amount / D1,A,-1.00 / D2,B,-2.00 / D3,C,-3.00")
    assert imported(home, gift)[-1] == ("2026-03-20", "9.00")


def test_fees_that_one_file_shows_to_come_on_top_do_so_in_the_next(home):
    imported(home, "Date,Text,Amount,Fee,Balance / D1,A,-1.00,0,19.00 / D2,B,-2.00,1.00,16.00")
    assert imported(home, "Date,Text,Amount,Fee,Balance / D3,C,-4.00,1.00,11.00")[-1] == ("2026-03-16", "-5.00")


def test_the_preview_shows_a_row_named_balance_both_ways(home):
    text = table("Date,Payee,Amount / D1,A,-9.00 / D2,Balance,2.00")
    question = home.post("/accounts/Checking/statements/preview", text=text)["question"]
    assert [(answer["value"], len(answer["rows"])) for answer in question["answers"]] == [("3", 1), ("0", 2)]


def test_the_budgets_time_zone_tells_the_code_page(home):
    home.patch("", time_zone="Europe/Athens")
    upload(home, table("Date;Payee;Amount / D1;Φούρνος της γειτονιάς;-1").encode("cp1253"))
    assert home.rows()[0]["imported_payee"] == "Φούρνος της γειτονιάς"


def test_a_file_in_another_currency_writes_nothing(home):
    reply = upload(home, table("Date,Text,Amount,Currency / D1,A,-100,JPY"))
    assert (reply.status_code, home.rows()) == (422, [])
    assert "in JPY, but the account is in USD" in reply.json()["detail"]


UNTOLD_TABLE = table(
    "Date,Text,Amount,Balance / D1,Opening balance,,100.00 / D1,Bakery,12.50,112.50 / D2,Florist,7.50,120.00"
    " / D3,Northbank 0042,100.00,20.00"
)


def amounts_in(reply):
    assert reply.status_code == 201, reply.text
    return [row["amount"] for row in reply.json()["rows"] if row["outcome"] == "new"]


@pytest.mark.parametrize("content", [as_pdf(UNTOLD_CARD), UNTOLD_TABLE], ids=["pdf", "csv"])
def test_the_accounts_kind_or_balance_tells_whether_a_files_balance_is_owed(home, content):
    home.post("/accounts", name="Blue", kind="credit_card")
    home.post("/accounts", name="Green", starting_balance="-100.00", starting_date="2026-03-01")
    home.post("/accounts", name="Red", kind="savings")
    home.post("/accounts", name="Grey")
    for card in ("Blue", "Green"):
        assert amounts_in(upload(home, content, card)) == ["-12.50", "-7.50", "100.00"]
    assert amounts_in(upload(home, content, "Red")) == ["12.50", "7.50", "-100.00"]
    assert "held or owed" in upload(home, content, "Grey").json()["detail"]


def test_remembered_signs_leave_a_pdf_with_columns_for_in_and_out_alone(home):
    upload(home, as_pdf(UNTOLD_CARD), signs="reversed")
    reply = upload(home, as_pdf(CHECKING.replace("12.50", "12.60").replace("87.50", "87.40")))
    assert (amounts_in(reply), reply.json()["reading"]["signs"]) == (["-12.60", "2100.00"], None)
    assert amounts_in(upload(home, as_pdf(UNTOLD_CARD.replace("2026-03", "2026-01")))) == ["-12.50", "-7.50", "100.00"]


def test_remembered_signs_leave_amounts_that_are_marked_alone(home):
    upload(home, table("Date,Text,Amount / D1,A,1.00"), signs="reversed")
    assert amounts_in(upload(home, table("Date,Text,Amount / D2,B,2.00 / D3,C,9.00 CR"))) == ["-2.00", "9.00"]
