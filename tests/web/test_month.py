import pytest
from playwright.sync_api import expect


@pytest.fixture
def march(page, home):
    home.add("1000.00", "Salary")
    page.goto(f"/budgets/{home.id}/months/2026-03")
    return page


def budgeted(page, category):
    return page.get_by_label(f"Budgeted for {category}")


def test_enter_saves_a_sum_and_goes_down_and_escape_drops_an_edit(march, home):
    budgeted(march, "Food").click()
    march.keyboard.type("12.40+3\n1,200\n99")
    expect(march.locator("#to-budget")).to_have_text("−215.40")
    expect(budgeted(march, "Food")).to_have_value("15.40")
    expect(budgeted(march, "Fun")).to_have_value("99")
    march.keyboard.press("Escape")
    expect(budgeted(march, "Fun")).to_have_value("0.00")
    budgeted(march, "Home").click()
    march.keyboard.type("200")
    march.keyboard.press("Shift+Enter")
    expect(budgeted(march, "Food")).to_be_focused()
    expect(march.locator("#to-budget")).to_have_text("784.60")
    assert home.envelopes("budgeted") == {"Food": "15.40", "Home": "200.00"}


def test_a_bad_amount_stays_beside_its_cause_while_others_are_saved(march, home):
    budgeted(march, "Food").click()
    march.keyboard.type("1.234\n5\n")
    expect(march.locator("#to-budget")).to_have_text("995.00")
    expect(march.get_by_role("row", name="Food").get_by_role("alert")).to_contain_text("too many decimals")
    expect(budgeted(march, "Food")).to_have_value("1.234")
    assert home.envelopes("budgeted") == {"Home": "5.00"}


def test_anothers_change_appears_without_disturbing_typing(march, home):
    march.get_by_role("button", name="Income", exact=True).click()
    budgeted(march, "Food").click()
    march.keyboard.type("12+")
    home.budget("2026-03", Food="1.00", Fun="40.00")
    expect(budgeted(march, "Fun")).to_have_value("40.00")
    expect(march.get_by_role("link", name="Salary")).to_be_hidden()
    march.keyboard.type("3\n")
    expect(march.locator("#to-budget")).to_have_text("945.00")
    march.reload()
    expect(march.get_by_role("link", name="Salary")).to_be_hidden()


def test_a_lost_connection_and_an_ended_sign_in_say_so_and_keep_the_typing(march, home):
    march.context.set_offline(True)
    budgeted(march, "Food").click()
    march.keyboard.type("25\n")
    expect(march.get_by_text("The server cannot be reached")).to_be_visible()
    cookies = march.context.cookies()
    march.context.clear_cookies()
    march.context.set_offline(False)
    expect(march.get_by_text("Your sign-in has ended")).to_be_visible()
    march.context.add_cookies(cookies)
    budgeted(march, "Food").press("Enter")
    expect(march.locator("#to-budget")).to_have_text("975.00")
    expect(march.get_by_text("Your sign-in has ended")).to_be_hidden()


def test_to_budget_opens_to_its_sum_and_keys_change_the_month(march, home, set_time):
    set_time("2026-07-04T12:00Z")
    home.budget("2026-03", Food="100.00")
    home.add("-130.00", "Food")
    march.keyboard.press("ArrowRight")
    expect(march.get_by_role("heading", name="April 2026")).to_be_visible()
    march.locator("#to-budget").click()
    expect(march.get_by_role("definition")).to_have_text(["900.00", "0.00", "−30.00", "0.00", "0.00", "870.00"])
    march.keyboard.press("0")
    expect(march.get_by_role("heading", name="July 2026")).to_be_visible()


def test_leaving_by_a_link_saves_what_was_typed(march, home):
    budgeted(march, "Food").fill("40")
    march.get_by_role("link", name="Next month").click()
    expect(march.get_by_role("heading", name="April 2026")).to_be_visible()
    expect(march.locator("#to-budget")).to_have_text("960.00")


def test_spent_opens_exactly_its_rows(march, home):
    home.add("-4.00", "Food", payee="Bakery")
    home.add("-5.00", "Food", date="2026-04-01", payee="Later")
    home.add("-6.00", "Fun", payee="Cinema")
    march.reload()
    march.get_by_role("link", name="−4.00", exact=True).click()
    expect(march.locator(".transaction .payee")).to_have_text(["Bakery"])


def test_a_new_budget_gets_an_account_a_group_and_a_category(page):
    page.goto("/budgets/new")
    page.get_by_label("Name").fill("Flat")
    page.get_by_role("button", name="Start budget").click()
    page.get_by_role("link", name="Add an account").click()
    page.get_by_label("Name").fill("Cash")
    page.get_by_label("Balance today").fill("€5")
    page.get_by_role("button", name="Add account").click()
    expect(page.locator("#starting_balance-error")).to_contain_text("This budget is in USD")
    page.get_by_label("Balance today").fill("$1,250")
    page.get_by_role("button", name="Add account").click()
    page.get_by_role("link", name="Budget", exact=True).click()
    expect(page.locator("#to-budget")).to_have_text("1,250.00")

    page.get_by_role("button", name="Add group").click()
    page.keyboard.type("Bills\n")
    for _ in range(2):
        page.get_by_role("button", name="Add a category to Bills").click()
        page.keyboard.type("Rent\n")
        expect(budgeted(page, "Rent")).to_be_visible()
    expect(page.locator("#category-name-error")).to_contain_text("already has that name")


def test_hidden_categories_show_when_asked_for(web, home):
    home.patch("/categories/Fun", hidden=True)
    assert "Budgeted for Fun" not in web.get(f"/budgets/{home.id}").text
    assert "Budgeted for Fun" in web.get(f"/budgets/{home.id}?hidden=1").text


def test_a_tracking_budget_plans_income_and_has_nothing_to_budget(web, user):
    home = user.new_household(mode="tracking")
    text = web.get(f"/budgets/{home.id}").text
    assert "Budgeted for Salary" in text
    assert "To Budget" not in text


def test_the_first_and_last_months_link_no_further(web, home):
    assert "Previous month" not in web.get(f"/budgets/{home.id}/months/1900-01").text
    assert "Next month" not in web.get(f"/budgets/{home.id}/months/2200-12").text
