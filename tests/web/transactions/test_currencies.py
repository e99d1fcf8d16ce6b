"""Other currencies in the dashboard."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.browser import PHONE
from tests.support.register import edit, edit_form, entry_form, fill

pytestmark = pytest.mark.usefixtures("tenth_of_march")


def amounts(home, account):
    return [(one["amount"], one["budget_amount"]) for one in home.rows(account=account)]


def test_an_account_is_opened_filled_edited_and_revalued(page, home):
    home.add("1000.00", "Salary", "2026-03-01")
    page.goto(f"/budgets/{home.id}/accounts/new")
    page.get_by_label("Name").fill("Yen")
    page.get_by_label("Currency").select_option("JPY")
    page.get_by_label("Balance today").fill("10,000")
    page.get_by_role("button", name="Add account").click()
    page.get_by_label("What 1 JPY was worth in USD").fill("0,0067")
    page.get_by_role("button", name="Add account").click()
    expect(page.locator("#worth")).to_contain_text("67.00 USD")

    form = entry_form(page)
    fill(form, Payee="Transfer: Checking", In="50000")
    form.get_by_label("The other account's amount in USD").fill("340.00")
    form.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#worth")).to_contain_text("402.00 USD at the latest rate. The budget counts it as 407.00")
    assert violations(page) == []
    page.get_by_role("button", name="Revalue").click()
    expect(page.locator(".transaction", has_text="Exchange loss").locator(".out")).to_have_text("5.00 USD")

    home.add("-1250", "Food", account="Yen", payee="Ramen")
    page.reload()
    edit(page, "Ramen")
    expect(edit_form(page).get_by_label("Amount in USD")).to_have_value("8.38")
    edit_form(page).get_by_label("Amount in USD").fill("8.61")
    edit_form(page).get_by_role("button", name="Save").click()
    expect(edit_form(page)).to_be_hidden()
    assert amounts(home, "Yen")[0] == ("-1250", "-8.61")

    page.goto(f"/budgets/{home.id}/transactions")
    page.get_by_label("Select all").check()
    expect(page.locator("#selection-sum")).to_have_text("1,053.39")


def test_the_till_asks_for_a_missing_rate(open_page, home):
    home.post("/accounts", name="Dinars", currency="KWD")
    page = open_page(home.server, home.user, **PHONE)
    page.goto(f"/budgets/{home.id}/add")
    expect(page.get_by_label("Amount in USD")).to_be_hidden()
    page.get_by_label("Account", exact=True).select_option(label="Dinars (KWD)")
    page.get_by_label("Amount", exact=True).fill("1.255")
    page.get_by_label("Category").fill("Food")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("What 1 KWD was worth in USD").fill("3.25")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#added")).to_contain_text("1.255 KWD")
    assert amounts(home, "Dinars") == [("-1.255", "-4.08")]
