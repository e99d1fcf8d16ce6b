"""A household's whole job in real browsers: two links, edits at the same time, an agent, and a removal."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.support.oauth import App
from tests.support.people import new_email
from tests.support.rest import Household
from tests.support.server import PASSWORD


def let_in(owner, guest, role):
    owner.get_by_role("group", name="They join as").get_by_role("radio", name=role).check()
    owner.get_by_role("button", name="Make invitation link").click()
    guest.goto(owner.locator("#link").inner_text())
    owner.get_by_role("link", name="Done").click()
    email = new_email()
    guest.get_by_label("Email").fill(email)
    guest.get_by_label("Password").fill(PASSWORD)
    guest.get_by_role("button", name="Create account and join").click()
    guest.wait_for_url("**/budgets/b_**")
    return email


def connect_an_agent(page, home):
    """As whoever is signed in on this page."""
    callback = f"{home.server.url}/healthz"
    app = App(home.user, client_name="Robin's Claude", redirect_uris=[callback])
    page.goto(app.address(redirect_uri=callback, resource=f"{home.server.url}/api/v1"))
    page.get_by_role("radio", name="Write").check()
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(f"{callback}?*")
    tokens = app.exchange(dict(parse_qsl(urlsplit(page.url).query))["code"], redirect_uri=callback).json()
    return Household(home.user, tokens["access_token"], home.id)


def budgeted(page, category):
    return page.get_by_label(f"Budgeted for {category}")


def test_job_17_a_partner_and_an_accountant_are_let_in_and_the_partner_out(open_page, page, server, home):
    members, march = f"/budgets/{home.id}/members", f"/budgets/{home.id}/months/2026-03"
    partner, accountant = open_page(server), open_page(server)
    page.goto(members)
    partners_email = let_in(page, partner, "Editor")
    accountants_email = let_in(page, accountant, "Viewer")

    for one in (page, partner, accountant):
        one.goto(march)
    budgeted(page, "Food").fill("300")
    budgeted(partner, "Fun").fill("45")
    partner.keyboard.press("Enter")
    expect(budgeted(page, "Fun")).to_have_value("45.00")
    page.keyboard.press("Enter")
    expect(budgeted(partner, "Food")).to_have_value("300.00")
    expect(accountant.locator("#to-budget")).to_contain_text("345.00")
    expect(budgeted(accountant, "Food")).to_have_count(0)

    agent = connect_an_agent(partner, home)
    agent.add("-4.00", "Food")
    actor = home.items("/changes")[0]["made_by"]
    assert (actor["name"], actor["acts_for"]) == ("Robin's Claude", partners_email)
    headers = {"Authorization": f"Bearer {agent.token}", "Origin": server.url}
    invitation = server.http.post(f"/budgets/{home.id}/invitations", data={"role": "editor"}, headers=headers)
    assert invitation.headers["Location"].startswith("/login")

    partner.goto(march)
    page.goto(members)
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name=f"Manage {partners_email}").click()
    page.get_by_role("button", name="Remove from budget").click()
    expect(page.get_by_role("list", name="Members").get_by_role("listitem")).to_have_count(2)
    assert agent.send("GET", "/accounts").status_code == 404
    expect(partner.locator("#to-budget")).to_have_count(0)

    page.get_by_role("button", name=f"Manage {accountants_email}").click()
    page.get_by_role("dialog").get_by_role("radio", name="Editor").check()
    page.get_by_role("button", name="Save role").click()
    expect(budgeted(accountant, "Food")).to_have_value("300.00")
