"""Importing several statements in the dashboard."""

import re

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.statements import EITHER_WAY, ROWS, as_csv, as_ofx, first_months

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  for (const type of ["dragover", "drop"]) {
    document.body.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
  }
}"""


def balances(home):
    return {one["name"]: one["balance"] for one in home.get("/accounts")["items"]}


def expect_counts(page, *counts):
    expect(page.locator("#preview .figures dd")).to_have_text(list(map(str, counts)))


def test_files_dropped_on_an_empty_budget_are_imported_with_one_click_and_undone_with_another(page, user):
    empty, files = user.new_budget(), list(first_months().items())
    page.goto(f"/budgets/{empty.id}/home")
    expect(page.get_by_role("main").get_by_role("link", name="Import statements")).to_be_visible()
    page.evaluate(DROP, dict(files[:6]))
    expect_counts(page, 6, 3, 18, 0)
    page.evaluate(DROP, dict(files[6:]))
    expect_counts(page, 9, 3, 27, 0)
    assert (violations(page), balances(empty)) == ([], {})

    page.get_by_role("region", name="Credit card 4421").get_by_label("Name").fill("Visa")
    page.get_by_role("button", name="Import 27 new transactions").click()
    expect(page.get_by_text("Imported 9 files")).to_be_visible()
    assert page.url.endswith("/first-budget")
    assert balances(empty) == {"Checking": "2410.00", "Savings": "5604.50", "Visa": "-168.00"}
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text(re.compile("^Undid"))).to_be_visible()
    assert balances(empty) == {}


def test_questions_are_answered_and_accounts_chosen_in_the_preview(page, home):
    files = {"amex 1.csv": EITHER_WAY, "amex 2.csv": EITHER_WAY.replace("03/04", "03/02")}
    files |= {"other.ofx": as_ofx(ROWS), "notes.txt": "Hello"}
    page.goto(f"/budgets/{home.id}/imports")
    page.get_by_label("Statements").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.get_by_role("link", name="2 files need an answer")).to_be_visible()
    expect(page.get_by_role("region", name="Left out")).to_contain_text("The file holds no table")
    assert violations(page) == []
    page.get_by_role("region", name="Month first").get_by_role("button").click()
    page.get_by_label("Balance today").last.wait_for()
    page.get_by_role("region", name="Amex").get_by_label("Balance today").fill("-120")
    page.get_by_role("listitem", name="other.ofx").get_by_label("Account").select_option(label="Savings")
    expect(page.get_by_role("region", name="Savings")).to_contain_text("3 new")
    page.get_by_role("button", name="Import 5 new transactions").click()
    expect(page.get_by_text("Imported 3 files")).to_be_visible()
    assert balances(home) == {"Checking": "0.00", "Savings": "852.94", "Amex": "-120.00"}


def test_without_scripts_only_the_files_that_were_previewed_are_imported(web, home):
    address, files = f"/budgets/{home.id}/imports", [("file", ("savings.csv", as_csv(ROWS)))]
    preview = web.post(address, files=files).text
    confirmed = {"import": "true", "previewed": re.search(r'name="previewed" value="(\w+)"', preview)[1]}
    assert "Choose the same files again" in preview
    assert web.post(address, files=[("file", ("savings.csv", as_csv(ROWS[:2])))], data=confirmed).status_code == 200
    assert (web.post(address, data=confirmed).status_code, home.rows()) == (422, [])
    home.budget("2026-03", Food="10.00")
    assert web.post(address, files=files, data=confirmed).headers["Location"].endswith("/review")
    assert balances(home)["Savings"] == "852.94"
