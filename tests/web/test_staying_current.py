"""Undo after a change, changes that others make, and what happens to typing when the server is out of reach."""

import json
from urllib.parse import unquote

from playwright.sync_api import expect

from pursefold_web.ui.visits import TOAST_COOKIE
from tests.support.accessibility import violations
from tests.support.dashboard import MARKUP


def budgeted_field(page, home, name):
    (category,) = [one for one in home.items("/categories") if one["name"] == name]
    return page.locator(f"#budgeted-{category['id']}")


def test_each_change_can_be_undone_from_its_toast_or_with_the_keys(page, home):
    page.goto(f"/budgets/{home.id}/months/2026-03")
    food, fun, toast = budgeted_field(page, home, "Food"), budgeted_field(page, home, "Fun"), page.locator(".toasts")
    for field, amount in ((food, "40.00"), (fun, "15.00")):
        field.fill(amount)
        field.press("Enter")
        expect(toast).to_contain_text(amount)
    assert violations(page) == []
    toast.get_by_role("button", name="Undo").click()
    expect(fun).to_have_value("0.00")
    expect(toast.get_by_role("button", name="Redo")).to_be_visible()
    assert home.envelopes("budgeted") == {"Food": "40.00"}

    page.reload()
    page.keyboard.press("Control+z")
    expect(food).to_have_value("0.00")
    page.keyboard.press("Control+z")
    expect(toast).to_contain_text("nothing to undo")
    page.keyboard.press("Control+Shift+z")
    expect(food).to_have_value("40.00")
    assert home.envelopes("budgeted") == {"Food": "40.00"}

    food.focus()
    page.keyboard.type("7")
    page.keyboard.press("Control+z")  # This one takes back the typing.
    expect(food).to_have_value("40.00")
    page.keyboard.press("Escape")
    home.budget("2026-03", Food="55.00")
    page.keyboard.press("Control+z")
    expect(toast).to_contain_text("has since made this change")
    assert home.envelopes("budgeted") == {"Food": "55.00"}


def test_undoing_what_the_page_shows_leads_home(page, home):
    page.goto(f"/budgets/{home.id}/accounts/new")
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_label("Name").press("Enter")
    expect(page.locator("#toast-text")).to_contain_text("<img src=x")
    page.goto(f"/budgets/{home.id}/accounts/{home.items('/accounts')[-1]['id']}")
    page.keyboard.press("Control+z")
    page.wait_for_url("**/home")
    assert list(home.balances()) == ["Checking", "Savings"]


def test_a_long_summary_fits_its_cookie_and_a_refusal_offers_no_undo(web, home):
    address, form = f"/budgets/{home.id}/categories/groups/new", {"name": "\N{SHOPPING TROLLEY}" * 200}
    reply = web.post(address, data=form)
    assert len(reply.headers["Set-Cookie"]) < 4096
    toast = json.loads(unquote(reply.cookies[TOAST_COOKIE]))
    assert toast["undo"] == f"/budgets/{home.id}/changes/{home.items('/changes')[0]['id']}/undo"
    refused = web.post(address, data=form)
    assert (refused.status_code, "Set-Cookie" in refused.headers) == (409, False)


def test_anothers_change_appears_with_their_name_and_spares_all_typing(page, home):
    page.goto(f"/budgets/{home.id}/settings")
    name = page.locator("main input[name=name]")
    name.fill("Typed but not saved")
    zone = page.locator("main select[name=time_zone]")
    zone.select_option("Asia/Tokyo")
    page.keyboard.press("Control+k")
    page.keyboard.type("half a wor")
    home.seen_with(name=MARKUP).patch("", name="Renamed", time_zone="Europe/Rome")
    expect(page.locator("#sidebar .brand")).to_have_text("Renamed")
    expect(page.locator("#toast-news")).to_contain_text(f"{MARKUP}: ")
    page.keyboard.type("d")
    expect(page.locator("#palette input")).to_have_value("half a word")
    expect(name).to_have_value("Typed but not saved")
    expect(zone).to_have_value("Asia/Tokyo")


def test_the_answer_to_a_plain_form_is_not_refreshed_away(page, home):
    page.goto(f"/budgets/{home.id}/accounts/new")
    page.get_by_label("Name").fill("Checking")
    with page.expect_navigation():
        page.get_by_label("Name").evaluate("(field) => field.form.submit()")
    page.locator("h1").click()
    home.add("-1.00")
    for _ in range(2):
        page.wait_for_event("response", lambda response: response.url.endswith("/version"))
    expect(page.get_by_label("Name")).to_have_value("Checking")


def test_a_lost_connection_and_an_ended_sign_in_say_so_and_keep_what_was_typed(page, home):
    page.goto(f"/budgets/{home.id}/accounts/new")
    name = page.get_by_label("Name")
    name.fill("Wallet")
    page.context.set_offline(True)
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    name.press("Enter")
    page.context.set_offline(False)
    expect(page.get_by_text("The server cannot be reached")).to_be_hidden()

    cookies = page.context.cookies()
    page.context.clear_cookies()
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    name.press("Enter")
    page.context.add_cookies(cookies)
    expect(page.get_by_text("Your sign-in has ended")).to_be_hidden()
    expect(name).to_have_value("Wallet")
    assert "Wallet" not in home.balances()
    name.press("Enter")
    expect(page.locator("#sidebar")).to_contain_text("Wallet")
