"""Importing a statement in the dashboard."""

import re

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.pdfs import CHECKING, as_pdf
from tests.support.statements import EITHER_WAY, OVERLAPPING, ROWS, as_csv, type_in_three, upload


def address(home):
    return f"/budgets/{home.id}/accounts/{home.get('/accounts/Checking')['id']}/import"


def choose(page, text):
    page.get_by_label("Statement").set_input_files(
        {"name": "bank.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )


def expect_counts(page, *counts):
    expect(page.locator("#preview .figures dd")).to_have_text([n.replace("-", "\N{MINUS SIGN}") for n in counts])


def test_job_6_an_overlapping_statement_is_previewed_corrected_imported_and_undone(page, home):
    upload(home, as_csv(ROWS))
    type_in_three(home)
    before = home.rows()
    page.goto(f"/budgets/{home.id}/imports")
    page.get_by_role("main").get_by_role("link", name="Checking").click()
    choose(page, OVERLAPPING)
    expect_counts(page, "1", "4", "1", "-19.00")
    expect(page.get_by_role("region", name="Matches to check")).to_contain_text("Yours: Coffee cart")
    page.get_by_label("Add as a separate transaction").check()
    expect_counts(page, "2", "3", "1", "-23.00")

    page.get_by_text("Read as a table").click()
    page.get_by_label("Notes").select_option("2")
    expect(page.get_by_label("Payee")).to_contain_text("Automatic: none")
    page.get_by_label("Payee").select_option("2")
    expect(page.get_by_role("region", name="New")).to_contain_text("Florist")
    assert (violations(page), home.rows()) == ([], before)
    page.get_by_role("button", name="Import 2 new transactions").click()
    expect(page.get_by_text("2 new, 3 matched, 1 skipped")).to_be_visible()
    assert len(home.rows()) == len(before) + 2
    assert home.post("/accounts/Checking/statements/preview", text=OVERLAPPING)["reading"]["chosen_roles"] == [
        "payee",
        "notes",
    ]

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text(re.compile("^Undid"))).to_be_visible()
    assert home.rows() == before


def test_both_readings_are_shown_and_the_answer_is_remembered(page, home):
    page.goto(address(home))
    choose(page, EITHER_WAY + "03/05/2026,Smudged,-2#0\n")
    expect(page.get_by_role("region", name="Month first")).to_contain_text("4 Mar 2026")
    day_first = page.get_by_role("region", name="Day first")
    expect(day_first).to_contain_text("3 Apr 2026")
    assert violations(page) == []
    day_first.get_by_role("button").click()
    expect(page.get_by_text('Line 3: "-2#0" is not an amount')).to_be_visible()
    page.get_by_role("button", name="Leave out 1 line").click()
    page.get_by_role("button", name="Import 1 new transaction").click()
    expect(page.get_by_text("1 new, 0 matched, 1 skipped")).to_be_visible()

    page.goto(address(home))
    choose(page, EITHER_WAY.replace("03/04", "05/06"))
    expect(page.get_by_role("region", name="New")).to_contain_text("5 Jun 2026")
    choose(page, "%PDF-1.7")
    expect(page.get_by_text("The PDF is damaged")).to_be_visible(timeout=30_000)
    expect(page.get_by_role("button", name=re.compile("^Import"))).to_have_count(0)


def test_a_locked_pdf_asks_for_its_password(page, home):
    page.goto(address(home))
    password = page.get_by_label("Password of the PDF")
    expect(password).to_be_hidden()
    file = {"name": "march.pdf", "mimeType": "application/pdf", "buffer": as_pdf(CHECKING, "open sesame")}
    page.get_by_label("Statement").set_input_files(file)
    expect(page.get_by_text("The PDF is locked")).to_be_visible(timeout=30_000)
    password.fill("open sesame")
    password.press("Enter")
    expect(page.get_by_role("region", name="New")).to_contain_text("Bakery", timeout=30_000)
    assert "open sesame" not in page.content()
    page.get_by_role("button", name="Import 2 new transactions").click()
    expect(page.get_by_text("2 new, 0 matched")).to_be_visible(timeout=30_000)


def test_without_scripts_only_the_file_that_was_previewed_is_imported(web, home):
    def send(text, **fields):
        return web.post(address(home), files={"file": ("bank.csv", text.encode())}, data=fields)

    text = as_csv(ROWS).replace("Bakery", "<script>")
    preview = send(text).text
    assert ("&lt;script&gt;" in preview, "<script>" in preview) == (True, False)
    confirmed = {"import": "true", "previewed": re.search(r'name="previewed" value="(\w+)"', preview)[1]}
    assert (send(OVERLAPPING, **confirmed).status_code, home.rows()) == (200, [])
    for junk in ({"answer": "columns:x"}, {"date_column": "\0"}, {"skip_lines": "x"}, {"keep_apart": "-1e9"}):
        assert send(text, previewed=confirmed["previewed"], **junk).status_code == 422
    assert (web.post(address(home)).status_code, send(text, **confirmed).status_code, len(home.rows())) == (422, 303, 3)
