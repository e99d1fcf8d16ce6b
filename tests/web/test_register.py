import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE


def open_checking(page, home, query=""):
    page.goto(f"/budgets/{home.id}/accounts/{home.items('/accounts')[0]['id']}{query}")


def fill(form, **fields):
    for label, text in fields.items():
        form.get_by_label(label, exact=True).fill(text)


def edit(page, payee):
    page.locator(".transaction .payee", has_text=payee).click()
    return page.get_by_role("form", name="Edit a transaction")


def test_the_entry_row_suggests_warns_of_a_duplicate_and_keeps_its_date(page, home):
    home.add("-4.50", "Food", payee="Bakery")
    open_checking(page, home)
    entry = page.get_by_role("form", name="Add a transaction")
    fill(entry, Date="2026-03-10", Payee="bakery", Out="4,50")
    expect(entry.get_by_label("Category")).to_have_value("Food")
    page.keyboard.press("Enter")
    expect(entry).to_contain_text("Checking already has −4.50 on 10 Mar 2026 with Bakery")
    assert len(home.rows()) == 1
    entry.get_by_role("button", name="Add anyway").click()
    expect(page.locator(".transaction .end")).to_have_text(["−9.00", "−4.50"])
    expect(entry.get_by_label("Payee")).to_be_focused()
    expect(entry.get_by_label("Date")).to_have_value("2026-03-10")

    for text in ("Work", "sal", "", ""):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.type("2,000\n")
    expect(page.locator("#total-balance")).to_have_text("1,991.00")
    assert home.month()["income"] == "2000.00"


@pytest.mark.parametrize(
    ("typed", "field", "cause"),
    [
        ({"out": ""}, "out", "Enter an amount"),
        ({"in": "2"}, "in", "not in both"),
        ({"out": "-5"}, "out", "Use no minus"),
        ({"out": "1.005"}, "out", "too many decimals"),
        ({"date": "2026-02-30"}, "date", "does not exist"),
        ({"category": "Fod"}, "category", 'Nearest: "Living: Food"'),
    ],
)
def test_a_refusal_names_its_field_and_its_cause(web, home, typed, field, cause):
    form = {"account": "Checking", "date": "2026-03-10", "out": "5"} | typed
    reply = web.post(f"/budgets/{home.id}/transactions", data=form, headers={"HX-Request": "true"})
    assert reply.headers["Pursefold-Field"] == field
    assert cause in reply.json()["detail"]
    assert home.rows() == []


def test_clearing_a_row_moves_it_between_the_balances(page, home):
    home.add("-4.50")
    open_checking(page, home)
    for cleared, uncleared in [("−4.50", "0.00"), ("0.00", "−4.50")]:
        page.get_by_role("button", name="Cleared:").click()
        expect(page.locator("#cleared-balance")).to_have_text(cleared)
        expect(page.locator("#uncleared-balance")).to_have_text(uncleared)


def test_an_edit_saves_only_what_was_altered(page, home):
    row = home.add("-4.50", "Food", payee="Bakery", notes="Two\nlines", cleared=True)
    open_checking(page, home)
    form = edit(page, "Bakery")
    expect(form.get_by_label("Payee")).to_be_focused()
    fill(form, Out="4.50+1")
    home.patch(f"/transactions/{row['id']}", category="Fun", cleared=False)
    expect(page.locator("#uncleared-balance")).to_have_text("−4.50")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Edit 10 Mar 2026, Bakery, −5.50")).to_be_focused()
    saved = home.row(row)
    assert (saved["lines"][0]["category"], saved["notes"], saved["cleared"]) == ("Fun", "Two\nlines", False)
    assert "edit=" not in page.url


def test_a_splits_lines_are_shown_and_must_still_add_up(page, home):
    lines = [{"amount": "-6.00", "category": "Food"}, {"amount": "-4.00", "payee": "Savings"}]
    home.add("-10.00", payee="Market", lines=lines)
    open_checking(page, home)
    expect(page.locator(".line")).to_have_text(["Food 6.00", "To Savings Transfer 4.00"], use_inner_text=True)
    form = edit(page, "Market")
    fill(form.get_by_role("group", name="Line 1"), Out="5")
    page.keyboard.press("Enter")
    expect(form).to_contain_text("-1.00 is left to place")
    fill(form.get_by_role("group", name="Line 2"), Out="5")
    page.keyboard.press("Enter")
    expect(form).to_be_hidden()
    assert home.balances() == {"Checking": "-10.00", "Savings": "5.00"}


def test_a_reconciled_row_is_deleted_only_when_unlocked(page, home):
    home.patch(f"/transactions/{home.add('-4.50', payee='Bakery')['id']}", reconciled=True)
    home.add("-1.00", payee="Florist")
    open_checking(page, home)
    page.on("dialog", lambda dialog: dialog.accept())
    form = edit(page, "Bakery")
    form.get_by_role("button", name="Delete").click()
    expect(form).to_contain_text("is reconciled")
    form.get_by_label("Unlock").check()
    expect(edit(page, "Florist").get_by_label("Payee")).to_have_value("Florist")
    expect(form.get_by_label("Unlock")).not_to_be_checked()  # One row's unlock is not another's.
    page.keyboard.press("Escape")
    expect(form).to_be_hidden()

    edit(page, "Bakery").get_by_role("button", name="Delete").click()
    form.get_by_label("Unlock").check()
    form.get_by_role("button", name="Delete").click()
    expect(page.locator("#total-balance")).to_have_text("−1.00")
    assert [row["payee"] for row in home.rows()] == ["Florist"]


def test_search_and_paging_are_in_the_address(page, home):
    home.add("-1.00", payee="Florist", date="2026-01-01")
    for number in range(51):
        home.add(f"-{number + 2}.00", payee="Bakery")
    open_checking(page, home)
    page.keyboard.type("/bak\n")
    page.wait_for_url("**search=bak*")
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".transaction .out")).to_have_text(["2.00"])
    open_checking(page, home, "?search=nobody")
    expect(page.get_by_text('No transaction fits: "nobody"')).to_be_visible()


def test_single_keys_can_be_turned_off(page, home):
    page.goto("/budgets")
    page.get_by_label("single-key shortcuts").uncheck()
    open_checking(page, home)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).not_to_be_focused()


def test_on_a_phone_entry_starts_at_the_amount(open_page, server, home):
    page = open_page(server, home.user, **PHONE)
    page.goto(f"/budgets/{home.id}")
    page.get_by_role("link", name="Add", exact=True).tap()
    expect(page.get_by_label("Out", exact=True)).to_be_focused()
    page.keyboard.type("14.20\n")
    expect(page.locator("#total-balance")).to_have_text("−14.20")
