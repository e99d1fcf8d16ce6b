"""Push and the bell in a real browser. Its push manager is a stand-in, since the real one calls its maker's service."""

import json

from playwright.sync_api import expect

from pursefold.notifications.checking_job import check_budget
from pursefold.users.sessions import start_session
from pursefold_web.ui.guards import SESSION_COOKIE
from tests.support.browser import PHONE
from tests.support.notifying import Device

PUSH_MANAGER = """{
    const made = %s;
    const subscription = () => localStorage.key64 ? {
        endpoint: made.endpoint,
        options: { applicationServerKey: Uint8Array.fromBase64(localStorage.key64, { alphabet: "base64url" }) },
        toJSON: () => ({ endpoint: made.endpoint, keys: { p256dh: made.p256dh, auth: made.auth } }),
        unsubscribe: async () => localStorage.removeItem("key64"),
    } : null;
    if (window.PushManager) Object.assign(PushManager.prototype, {
        getSubscription: async () => subscription(),
        subscribe: async (options) => (localStorage.key64 = options.applicationServerKey) && subscription(),
    });
}"""


def test_push_is_turned_on_shown_and_renewed_only_for_the_same_person(open_page, server, user):
    page = open_page(server, user, service_workers="allow", permissions=["notifications"], **PHONE)
    page.context.add_init_script(PUSH_MANAGER % json.dumps(Device().subscription))
    page.goto("/notifications/settings")
    page.get_by_role("button", name="Turn on").click()
    expect(page.get_by_role("button", name="Turn off")).to_be_visible()

    push = {"title": "Home", "body": "Food is overspent.", "tag": "n_1", "path": "/notifications/open?id=n_1"}
    devtools, registrations = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"]))
    devtools.send("ServiceWorker.enable")
    while not registrations:
        page.evaluate("0")
    to_worker = {"origin": server.url, "registrationId": registrations[0]["registrationId"], "data": json.dumps(push)}
    showing = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
        .map(({ title, body, tag, data }) => ({ title, body, tag, path: data }))"""

    def shown_after_a_push():
        devtools.send("ServiceWorker.deliverPushMessage", to_worker)
        page.wait_for_timeout(500)
        return page.evaluate(showing)

    # A look while it is being shown may lose it, so it is sent until it is seen. Its tag keeps it to one.
    assert next(filter(None, (shown_after_a_push() for _ in range(60))), None) == [push]

    for person, button in ((user, "Turn off"), (server.new_user(), "Turn on")):
        page.context.add_cookies([{"name": SESSION_COOKIE, "value": start_session(person.caller), "url": server.url}])
        page.reload()
        expect(page.get_by_role("button", name=button)).to_be_visible()
        assert page.request.get("/notifications/push").json()["is_on"] == (person is user)
    assert page.evaluate("localStorage.key64") is None


def test_plain_http_is_said_to_rule_push_out(page):
    page.add_init_script("Object.defineProperty(window, 'isSecureContext', { value: false })")
    page.goto("/notifications/settings")
    expect(page.get_by_text("Browsers allow push only over https")).to_be_visible()
    expect(page.get_by_role("button", name="Turn on")).to_be_hidden()


def test_the_bell_of_an_open_page_is_marked_and_leads_to_the_proposal(server, page, home):
    proposal = home.seen_with("propose").post("/tags", name="new")
    page.goto(f"/budgets/{home.id}/home")
    check_budget(server.site, home.id)
    page.get_by_role("link", name="New notifications").click()
    page.get_by_role("link", name="A proposal is waiting for approval.").click()
    page.wait_for_url(f"**/proposals/{proposal['id']}")
    expect(page.get_by_role("link", name="New notifications")).to_have_count(0)
