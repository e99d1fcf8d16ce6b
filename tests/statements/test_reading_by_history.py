"""What the budget and the account already know settles how a file is read."""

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
