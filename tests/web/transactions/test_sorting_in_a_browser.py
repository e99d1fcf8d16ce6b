"""Sorting a register by its headings."""

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.register import address_of


def test_a_heading_sorts_and_turns_round_and_the_address_keeps_the_order(page, home):
    for day, (amount, payee) in enumerate([("-9.00", "Bakery"), ("-1.00", "Cinema"), ("-5.00", "Aunt")], 1):
        home.add(amount, "Food", f"2026-03-0{day}", payee=payee)
    page.goto(address_of(home))
    payees, headings = page.locator(".transaction .payee"), page.locator(".headings")
    headings.get_by_role("link", name="Payee").click()
    expect(payees).to_have_text(["Aunt", "Bakery", "Cinema"])
    headings.get_by_role("link", name="Payee").click()
    expect(page.get_by_role("columnheader", name="Payee")).to_have_attribute("aria-sort", "descending")
    page.reload()
    expect(payees).to_have_text(["Cinema", "Bakery", "Aunt"])
    assert violations(page) == []
    headings.get_by_role("link", name="Out").click()
    expect(payees).to_have_text(["Bakery", "Aunt", "Cinema"])
    headings.get_by_role("link", name="Out").click()
    expect(page).to_have_url(address_of(home) + "?sort=out&order=asc")
    headings.get_by_role("link", name="Date").click()
    expect(payees).to_have_text(["Aunt", "Cinema", "Bakery"])
    assert page.url.endswith(address_of(home))
