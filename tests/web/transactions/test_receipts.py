import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from pursefold.formats.receipts import printed
from tests.support.accessibility import violations
from tests.support.browser import PHONE
from tests.support.pdfs import as_pdf

pytestmark = pytest.mark.usefixtures("tenth_of_march")

BILL = {
    "name": "bill.pdf",
    "mimeType": "application/pdf",
    "buffer": as_pdf("CORNER BAKERY\nDate: 2026-03-08\nTotal  12.42"),
}


def photo():
    file = io.BytesIO()
    Image.linear_gradient("L").resize((1800, 2400)).save(file, "JPEG")
    return {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()}


def test_at_the_till_a_receipt_fills_in_the_form_or_finds_the_banks_transaction(open_page, server, home, monkeypatch):
    page = open_page(server, home.user, **PHONE)
    page.goto(f"/budgets/{home.id}/add")
    page.get_by_label("Attach a receipt").set_input_files(BILL)
    expect(page.locator("[name=amount]")).to_have_value("12.42", timeout=30_000)
    assert home.rows() == []
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#added")).to_contain_text("Its receipt is attached")
    expect(page.locator("#till [name=date]")).to_have_value("10/03/2026")
    (added,) = home.rows()
    assert (added["date"], added["amount"], added["payee"]) == ("2026-03-08", "-12.42", "Corner Bakery")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#added")).to_be_hidden()

    home.post("/accounts/Checking/statements", text="Date,Payee,Amount\n2026-03-09,CB 0042,-12.42\n")
    page.get_by_label("Attach a receipt").set_input_files(BILL)
    page.get_by_role("button", name="Attach to this").wait_for()
    assert violations(page) == []
    page.get_by_role("button", name="Attach to this").click()
    expect(page.get_by_role("link", name="bill.pdf")).to_be_visible()
    assert [(one["imported_payee"], one["attachments"]) for one in home.rows()] == [("CB 0042", 1)]

    monkeypatch.setattr(printed, "can_read_pictures", lambda: False)
    page.goto(f"/budgets/{home.id}/add")
    page.get_by_label("Take a photo").set_input_files(photo())
    expect(page.locator("#receipt")).to_contain_text("install pursefold[receipts]", timeout=30_000)
    page.locator("[name=amount]").fill("3")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#added")).to_contain_text("Its receipt is attached", timeout=30_000)


def test_a_receipt_goes_to_the_transaction_that_is_there_already(open_page, server, home):
    existing = home.add("-12.42", "Food", payee="Bakery", date="2026-03-08")
    page = open_page(server, home.user, **PHONE)
    page.goto(f"/budgets/{home.id}/add")
    page.locator("[name=amount]").fill("12.42")
    page.locator("#till [name=date]").fill("08/03/2026")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Add anyway")).to_be_visible()
    attach = page.get_by_role("button", name="Attach the receipt to that one")
    expect(attach).to_be_hidden()
    page.get_by_label("Attach a receipt").set_input_files(BILL)
    expect(page.locator("#receipt")).to_contain_text("The receipt is dated", timeout=30_000)
    attach.click()
    expect(page.locator("#added")).to_contain_text("Its receipt is attached")
    assert [(one["id"], one["attachments"]) for one in home.rows()] == [(existing["id"], 1)]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#added")).not_to_contain_text("Its receipt is attached")
    assert [(one["id"], one["attachments"]) for one in home.rows()] == [(existing["id"], 0)]


def test_attaching_and_removing_in_an_edit_keep_what_was_typed(page, home):
    purchase = home.add("-5.00", "Food", payee="Market")
    page.goto(f"/budgets/{home.id}/transactions?edit={purchase['id']}")
    editor = page.locator(f"#editing-{purchase['id']}")
    editor.locator("[name=notes]").fill("Typed first")
    editor.get_by_label("Attach a file").set_input_files(photo() | {"buffer": b"<html>"})
    expect(editor).to_contain_text("neither a picture")
    for file in (photo(), BILL):
        editor.get_by_label("Attach a file").set_input_files(file)
        expect(editor.get_by_role("link", name=file["name"])).to_be_visible(timeout=30_000)
    assert violations(page) == []
    editor.get_by_role("button", name="Remove bill.pdf").click()
    expect(editor.get_by_role("link", name="bill.pdf")).to_be_hidden()
    editor.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Receipts of").click()
    page.wait_for_function("() => document.querySelector('.attachments img')?.naturalWidth === 1500")
    assert (home.row(purchase)["notes"], home.row(purchase)["attachments"]) == ("Typed first", 1)
    assert violations(page) == []
