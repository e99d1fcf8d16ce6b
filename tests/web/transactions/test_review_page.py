"""All that Review does without leaving the page, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.register import edit_form, fill, from_the_bank, lines_of


@pytest.fixture
def review(page, home):
    def open_with(*transactions):
        from_the_bank(home, *(("2026-03-03", amount, payee, payee) for amount, payee in transactions))
        page.goto(f"/budgets/{home.id}/review")

    yield open_with
    assert "/review" in page.url


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def more(page, payee):
    page.get_by_role("link", name=f"More for {payee}").click()
    expect(edit_form(page).get_by_label("Payee", exact=True)).to_have_value(payee)


def test_possible_transfers_are_answered_and_another_is_marked(page, home, review):
    from_the_bank(home, ("2026-03-04", "50.00", "Kim", "1"), ("2026-03-04", "9.00", "Gift", "2"), account="Savings")
    review(("-50.00", "Standing order"), ("-9.00", "Pizza"), ("-70.00", "Nest egg"))
    expect(page.locator("#transfers li", has_text="Standing order")).to_contain_text("Kim")
    assert violations(page) == []
    press(page, "Link Standing order")
    expect(page.locator("#transfers li")).to_have_count(1)
    press(page, "Not a transfer: Pizza")
    expect(page.locator("#transfers")).to_be_hidden()
    more(page, "Nest egg")
    page.get_by_label("It is a transfer to").select_option(label="Savings")
    press(page, "Mark as a transfer")
    expect(page.locator("#to-review")).to_contain_text("2 transactions")
    assert sorted(one["amount"] for one in home.rows(account="Checking") if one["payee"] == "Savings") == [
        "-50.00",
        "-70.00",
    ]


def test_a_transaction_is_split_into_a_category_that_is_made_on_the_spot(page, home, review):
    review(("-86.40", "Zorblat"))
    press(page, "Add a category")
    fill(page.get_by_role("dialog", name="Add a category"), Name="Garden", Group="Outside")
    press(page, "Add")
    expect(page.get_by_role("dialog", name="Add a category")).to_be_hidden()
    more(page, "Zorblat")
    press(page, "Split")
    fill(page.get_by_role("group", name="Line 1"), Category="Food", Out="61.15")
    expect(edit_form(page)).to_contain_text("The last line takes 25.25")
    assert violations(page) == []
    page.get_by_role("group", name="Line 2").get_by_label("Category").fill("Garden")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert lines_of(home, home.rows()[0]) == [("-61.15", "Food"), ("-25.25", "Garden")]


def test_a_payee_is_renamed_then_merged_and_gets_a_rule(page, home, review):
    review(("-4.00", "Grnlf"), ("-5.00", "Nrsry"))
    for payee in ("Grnlf", "Nrsry"):
        more(page, payee)
        page.get_by_label("Rename or merge this payee").fill("Greenleaf")
        page.keyboard.press("Enter")
        expect(page.get_by_role("form", name="Greenleaf")).to_be_visible()
    press(page, "Merge them")
    expect(page.locator(".group summary strong")).to_have_text(["Greenleaf"])
    more(page, "Greenleaf")
    page.get_by_label("Always categorize it as").fill("Home")
    page.keyboard.press("Enter")
    expect(edit_form(page)).to_be_hidden()
    assert lines_of(home, home.add("-1.00", payee="Greenleaf")) == [("-1.00", "Home")]


def test_a_match_that_was_not_in_doubt_is_unmatched(page, home, review):
    home.add("-4.00", date="2026-03-02", payee="Zorblat")
    review(("-4.00", "Zorblat"))
    more(page, "Zorblat")
    press(page, "Unmatch")
    expect(page.locator("#to-review")).to_contain_text("2 transactions")
