"""Linking and syncing in a real browser."""

from contextlib import ExitStack
from html import escape

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.banks.europe import CONSENT_PAGE
from tests.support.banks.owner import banking


@pytest.fixture
def owner_at(user, monkeypatch):
    with ExitStack() as stack:
        yield lambda provider: stack.enter_context(banking(user, provider, monkeypatch))


def test_an_owner_links_simplefin_and_syncs(owner_at, open_page, server):
    owner = owner_at("simplefin")
    books = owner.bank.open()
    books.add("2026-03-12", "-4.50", "Corner café")
    page = open_page(server, owner.home.user)
    page.goto(f"/budgets/{owner.home.id}/banks")
    page.get_by_role("link", name="Link a bank").click()
    expect(page.get_by_text("Untried against the live services")).to_be_visible()
    page.get_by_role("link", name="SimpleFIN").click()
    page.get_by_label("Setup token").fill("half a token")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_text("That is not a setup token")).to_be_visible()
    page.get_by_label("Setup token").fill(owner.bank.entries()["setup_token"])
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_label("Everyday Goes to").select_option(label="A new account")
    page.get_by_role("button", name="Save and sync").click()
    row = page.get_by_role("row", name="Everyday")
    expect(row).to_contain_text("995.50 995.50 Agrees", use_inner_text=True)

    books.add("2026-03-20", "-15.00", "Fuel")
    books.add("2026-03-20", "-5.00", "Bus")
    page.get_by_role("button", name="Sync now").click()
    expect(page.get_by_text("2 new transactions.")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("975.50 995.50 −20.00", use_inner_text=True)

    books.fault = "expired"
    page.get_by_role("button", name="Sync now").click()
    expect(page.get_by_role("link", name="Open SimpleFIN")).to_be_visible()
    assert violations(page) == []
    page.goto(f"/budgets/{owner.home.id}/home")
    expect(page.get_by_role("link", name="SimpleFIN needs attention")).to_contain_text("Sign in at SimpleFIN")


def test_an_owner_answers_what_a_sync_left_open(owner_at, open_page, server):
    owner = owner_at("gocardless")
    books = owner.bank.open(balances=[owner.bank.listed_balance("ITAV", "1700.00")])
    books.add("2026-03-12", "40.00", "Grocer")
    books.add("2026-03-13", "9.00", "<b>Abroad</b>", transactionAmount={"amount": "9.00", "currency": "USD"})
    owner.link_all()
    page = open_page(server, owner.home.user)
    page.goto(f"/budgets/{owner.home.id}/banks/{owner.link_id}")
    page.get_by_label("Reverse signs of Everyday").check()
    assert violations(page) == []
    page.get_by_role("button", name="Save and sync").click()
    expect(page.get_by_text("Reversed the signs of what was synced before.")).to_be_visible()
    expect(page.get_by_text("13 Mar 2026 · <b>Abroad</b> · −9.00 USD")).to_be_visible()
    page.get_by_label("Balance of Everyday").fill("a lot")
    page.get_by_role("button", name="Confirm balance").click()
    expect(page.get_by_label("Balance of Everyday")).to_have_attribute("aria-invalid", "true")
    assert violations(page) == []
    page.get_by_label("Balance of Everyday").fill("-300")
    page.get_by_role("button", name="Confirm balance").click()
    expect(page.get_by_text("an opening balance of −260.00")).to_be_visible()
    page.get_by_role("button", name="Dismiss what was left out of Everyday").click()
    expect(page.get_by_text("Working", exact=True)).to_be_visible()


def test_an_owner_goes_to_the_bank_and_back_under_the_content_security_policy(owner_at, open_page, server):
    owner = owner_at("gocardless")
    owner.bank.open()
    page = open_page(server, owner.home.user)

    def banks_page(route):  # Answered inside the browser, which so makes no connection.
        route.fulfill(content_type="text/html", body=f'<a href="{escape(owner.bank.decide())}">Allow</a>')

    page.route(CONSENT_PAGE, banks_page)
    page.goto(f"/budgets/{owner.home.id}/banks/new?provider=gocardless")
    page.get_by_label("Secret id").fill(owner.bank.login["secret_id"])
    page.get_by_label("Secret key").fill(owner.bank.login["secret_key"])
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_role("link", name="Choose your bank").click()
    page.get_by_label("Country").select_option(label="Finland")
    page.get_by_role("button", name="Show banks").click()
    page.get_by_label("Bank", exact=True).select_option(label="Harbour Bank")
    page.get_by_role("button", name="Continue to the bank").click()
    page.get_by_role("link", name="Allow").click()
    expect(page.get_by_role("heading", name="Harbour Bank through GoCardless")).to_be_visible()
    expect(page.get_by_label("Everyday Goes to")).to_be_visible()
