"""The cards' lines on the Budget page."""

from playwright.sync_api import expect

from tests.support.browser import click_anew


def test_job_a_card_with_old_debt_is_added_covered_and_paid(tenth_of_march, page, home):
    home.add("1000.00", "Salary")
    page.goto(f"/budgets/{home.id}/accounts/new")
    expect(page.get_by_label("Over time")).to_be_hidden()
    page.get_by_label("Name", exact=True).fill("Visa")
    page.get_by_label("Kind", exact=True).select_option("Credit card")
    page.get_by_label("Owed today").fill("2400")
    page.get_by_label("Payment is due on").select_option("15")
    page.get_by_label("Over time").check()
    page.get_by_role("button", name="Add account").click()
    expect(page.locator("#card")).to_contain_text("2,400.00 is carried over")

    home.add("-80.00", "Food", account="Visa")
    page.goto(f"/budgets/{home.id}")
    line = page.locator("#cards tbody")
    expect(line.locator("small")).to_have_text(["Due 15 Mar", "2,400.00 carried over", "Food is overspent"])
    click_anew(line.get_by_role("button", name="Cover Visa from To Budget"))
    expect(line.locator("[data-heading]")).to_have_text(["2,480.00", "80.00", "0.00"])
    click_anew(line.get_by_role("link", name="Pay Visa"))
    click_anew(page.get_by_role("button", name="Record payment"))
    expect(line).to_contain_text("paid 10 Mar")
    assert (home.balances()["Checking"], home.month()["to_budget"]) == ("920.00", "920.00")
