import csv
import io
import zipfile

import pytest

from tests.support.abroad import open_abroad
from tests.support.browser import plain_browser

pytestmark = pytest.mark.usefixtures("tenth_of_march")

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", '"=1', "\uff1d1", "a;=1", "a\t=1", "a\n=1"]


def download(home, **query):
    reply = home.send("GET", "/downloads/register", **query)
    assert reply.is_success, reply.text
    return reply.content


def table(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


def test_the_file_has_a_row_for_each_line_oldest_first(home):
    lines = [{"amount": "-5.00", "category": "Food", "notes": "Tea"}, {"amount": "-4.00", "payee": "Savings"}]
    split = home.add("-9.00", payee="Café", notes="Receipt", tags=["b", "a"], lines=lines, cleared=True)
    home.add("1200.50", "Salary", "2026-03-01")
    headings, pay, tea, saving = table(download(home, account="Checking"))
    assert dict(zip(headings, tea, strict=True)) == {
        "Date": "2026-03-10",
        "Amount": "-5.00",
        "Account": "Checking",
        "Payee": "Café",
        "Group": "Living",
        "Category": "Food",
        "Notes": "Receipt / Tea",
        "Tags": "a, b",
        "State": "cleared",
        "Transfer account": "",
        "Transaction id": split["id"],
    }
    assert (pay[1], saving[1], saving[9]) == ("1200.50", "-4.00", "Savings")
    assert [row[1] for row in table(download(home, category="Food"))[1:]] == ["-5.00"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_text_becomes_a_formula_whichever_separator_a_spreadsheet_expects(home, delimiter):
    for number, text in enumerate(FORMULAS, 1):
        home.add(f"{number}.00", notes=text, payee=f"={number}")
    cells = [cell for row in table(download(home), delimiter=delimiter) for cell in row]
    assert len(cells) > len(FORMULAS)
    assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@\uff1d"))] == []


def test_a_workbook_holds_numbers_and_text_but_no_formula(home):
    for number, text in enumerate(["=1+1", "<r><t>x</t></r>"], 1):
        home.add(f"-{number}.50", notes=text)
    with zipfile.ZipFile(io.BytesIO(download(home, format="xlsx"))) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert ("<f>" in sheet, "<t>=1+1</t>" in sheet, "<t>x</t>" in sheet) == (False, True, False)
    assert "<v>-1.50</v>" in sheet or "<v>-1.5</v>" in sheet


def test_a_link_outlasts_a_renaming_and_a_new_month_and_opens_only_for_members(home, set_time):
    home.add("-5.00", "Food")
    url = home.get("/reports/register", category="food", start_date="this month")["url"]
    home.patch("/categories/Food", name="Groceries")
    set_time("2026-05-01T12:00Z")
    with plain_browser(home.server, home.user) as member, plain_browser(home.server, home.server.new_user()) as other:
        assert table(member.get(url).content)[1][5] == "Groceries"
        assert (other.get(url).status_code, member.get(f"{url}&min_amount=x").status_code) == (404, 422)


def test_with_several_currencies_each_row_has_its_own_and_the_budgets_amount(home, agent):
    assert table(download(home))[0][-1] == "Transaction id"
    open_abroad(home)
    for amount, account in (("-1250", "Yen"), ("-1.235", "Dinars"), ("-5.00", "Checking")):
        home.add(amount, "Food", account=account)
    rows = [["-1250", "JPY", "-8.38"], ["-1.235", "KWD", "-4.01"], ["-5.00", "USD", "-5.00"]]
    assert [[row[1], *row[-2:]] for row in table(download(home))] == [["Amount", "Currency", "Budget amount"], *rows]
    with zipfile.ZipFile(io.BytesIO(download(home, format="xlsx"))) as book:
        sheet, styles = (book.read(f"xl/{name}.xml").decode() for name in ("worksheets/sheet1", "styles"))
    assert all(part in sheet for part in ("<v>-1250</v>", "<v>-8.38</v>", "KWD"))
    assert "#,##0.000" in styles
    assert "-17.39" in agent.text("export_transactions")
