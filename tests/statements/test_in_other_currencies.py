"""Statements of accounts that are not in the budget's currency."""

import pytest

from tests.support.abroad import both_amounts, open_abroad, set_rate
from tests.support.browser import plain_browser
from tests.support.pdfs import CHECKING, as_pdf
from tests.support.statements import ROWS, as_camt, import_lines, upload

YEN = 'Date,Payee,Amount,Currency\n2026-03-03,Ramen,"-1,200",JPY\n2026-03-04,Metro,-3800,JPY\n'
DINARS = "Date,Payee,Amount,Balance\n2026-03-03,Souk,-1.235,98.765\n2026-03-04,Taxi,-0.500,98.265\n"
IN_YEN = [("-1200", "-8.04"), ("-3800", "-25.46")]


def several(files, **more):
    return {"files": [{"name": name, "text": text} for name, text in files.items()], **more}


@pytest.mark.parametrize(
    ("account", "content", "amounts", "total"),
    [
        ("Yen", YEN, IN_YEN, "-5000"),
        (
            "Yen",
            "日付,摘要,金額\n2026/03/03,ラーメン,-1200\n2026/03/04,地下鉄,-3800\n".encode("cp932"),
            IN_YEN,
            "-5000",
        ),
        ("Dinars", DINARS, [("-1.235", "-4.01"), ("-0.500", "-1.63")], "-1.735"),
        ("Euros", as_pdf(CHECKING), [("-12.50", "-13.75"), ("2100.00", "2310.00")], "2087.50"),
    ],
    ids=["yen", "shift_jis", "dinars", "pdf"],
)
def test_a_file_is_read_in_its_accounts_currency(home, account, content, amounts, total):
    open_abroad(home, account)
    done = upload(home, content, account).json()
    assert (done["total"], done["is_foreign"], both_amounts(home, account)) == (total, True, amounts)
    assert not any("\ufffd" in row["payee"] or "ƒ" in row["payee"] for row in home.rows())
    assert f"{total} {done['currency']} in all" in home.items("/changes")[0]["summary"]
    assert (upload(home, content, account).json()["added"], home.faults()) == (0, [])


@pytest.mark.parametrize(
    ("account", "text", "codes"),
    [("Checking", YEN, ("JPY", "USD")), ("Euros", YEN, ("JPY", "EUR")), ("Euros", as_camt(ROWS), ("USD", "EUR"))],
    ids=["into_dollars", "into_euros", "from_dollars"],
)
def test_a_file_in_another_currency_than_its_account_is_refused(home, account, text, codes):
    open_abroad(home, "Euros")
    said = "The file is in {}, but the account is in {}".format(*codes)
    assert said in home.refuses(422, "POST", f"/accounts/{account}/statements", text=text)
    assert said in home.refuses(422, "POST", "/statements", **several({"a": text}, choices=[{"account": account}]))


def test_a_missing_rate_refuses_the_whole_import_and_the_preview_says_so(home):
    open_abroad(home, "Yen", day="2026-02-17")
    said = "no rate for JPY on 2026-03-04"
    preview = home.post("/accounts/Yen/statements/preview", text=YEN)
    assert (said in preview["refusal"], preview["outcome"]) == (True, None)
    assert said in home.refuses(422, "POST", "/accounts/Yen/statements", text=YEN)
    files = several({"checking.xml": as_camt(ROWS), "yen.csv": YEN})
    assert said in home.refuses(422, "POST", "/statements", **files)
    set_rate(home, "JPY", "2026-03-04", "0.0067")
    assert home.post("/statements", **files)["added"] == 5


def test_a_file_in_a_new_currency_gets_an_account_in_that(home, tenth_of_march):
    set_rate(home, "JPY", "2026-03-01", "0.0067")
    done = home.post("/statements", **several({"checking.csv": YEN}, choices=[{"balance": "20000"}]))
    (new,) = done["accounts"]
    assert (new["is_new"], new["currency"], new["balance"], home.faults()) == (True, "JPY", "20000", [])


def test_each_file_goes_to_an_account_of_its_currency(home):
    open_abroad(home)
    import_lines(home, "03-01,Kiosk,-1.00,EUR", account="Euros", header="Date,Payee,Amount,Currency")
    earlier = ["03-01,Pay,0.500,0.500", "03-02,Pay,99.500,100.000"]
    import_lines(home, *earlier, account="Dinars", header="Date,Payee,Amount,Balance")
    dollars = "Date,Payee,Amount,Currency\n2026-03-05,Diner,-9.00,USD\n"
    done = home.post("/statements", **several({"euros.csv": dollars, "yen.csv": YEN, "export.csv": DINARS}))
    currencies = {one["name"]: (one["currency"], one["is_new"]) for one in done["accounts"]}
    assert [currencies[file["account"]] for file in done["files"]] == [("USD", True), ("JPY", False), ("KWD", False)]
    assert (home.balances()["Dinars"], both_amounts(home, "Yen"), home.faults()) == ("98.265", IN_YEN, [])


def test_a_sign_that_several_currencies_share_needs_an_account(home):
    files = several({"yen.csv": "Date,Payee,Amount\n2026-03-03,Ramen,-¥1200\n2026-03-04,Metro,-¥3800\n"})
    assert "an account of its own currency" in home.refuses(422, "POST", "/statements", **files)
    open_abroad(home, "Yen")
    home.post("/statements", **files)
    assert both_amounts(home, "Yen") == IN_YEN


def test_the_tool_names_the_currency(home, agent):
    open_abroad(home, "Yen")
    assert "2 new (-5000 JPY in all)" in agent.text("import_statement", account="Yen", text=YEN)


@pytest.mark.parametrize("path", ["imports", "accounts/Yen/import"])
def test_the_page_asks_for_a_missing_rate_and_then_previews(home, path):
    open_abroad(home, "Yen", day=None)
    typed = {"missing_rate": "0,0067", "missing_currency": "JPY", "missing_date": "2026-03-03"}
    with plain_browser(home.server, home.user) as client:
        address, files = f"/budgets/{home.id}/{path}", {"file": ("yen.csv", YEN.encode())}
        assert 'name="missing_date" value="2026-03-03"' in client.post(address, files=files).text
        assert "Import 2 new transactions" in client.post(address, files=files, data=typed).text
    assert home.rows() == []
