"""A real browser and a real OpenID Connect provider, under the content security policy."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from pursefold.users.service import caller_for_email
from tests.support.oauth import App
from tests.support.people import invite
from tests.support.postgres import free_port
from tests.support.providers import CLIENT, running_oidc_provider
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(new_settings):
    """The provider is at localhost and Pursefold at 127.0.0.1, so that the browser takes them for two sites."""
    port = free_port()
    settings = new_settings(providers={"family": CLIENT | {"issuer": f"http://localhost:{port}"}})
    with running_server(settings) as running, running_oidc_provider(port, f"{running.url}/login/family/callback"):
        yield running


def pass_the_provider(page, name):
    page.get_by_label("Name at the provider").fill(name)
    page.get_by_role("button", name="Go on").click()


def test_an_app_is_connected_by_signing_in_through_the_provider(open_page, page, server, home):
    page.goto("/account")
    page.get_by_role("button", name="Link Family").click()
    pass_the_provider(page, "sam")
    expect(page.get_by_role("status").first).to_contain_text("It is linked")

    callback = f"{server.url}/healthz".replace("127.0.0.1", "localhost")
    app, fresh = App(home.user, redirect_uris=[callback]), open_page(server)
    fresh.goto(app.address(redirect_uri=callback))
    fresh.get_by_role("link", name="Continue with Family").click()
    pass_the_provider(fresh, "sam")
    expect(fresh.get_by_text(f"You are signed in as {home.user.email}")).to_be_visible()
    fresh.get_by_role("button", name="Allow").click()
    fresh.wait_for_url(f"{callback}?*")
    code = dict(parse_qsl(urlsplit(fresh.url).query))["code"]
    assert app.works(app.exchange(code, redirect_uri=callback).json())


def test_a_partner_with_no_account_joins_through_the_provider(open_page, server, home):
    page = open_page(server)
    page.goto(f"/invitation?code={invite(home)}")
    page.get_by_role("link", name="Continue with Family").click()
    pass_the_provider(page, "robin")
    page.wait_for_url(f"**/budgets/{home.id}/home")
    assert caller_for_email(server.site, "robin@example.com")
