"""A connection's own page: what it changed and read, and pausing it."""

import re

import pytest
from mcp.shared.exceptions import MCPError

from pursefold.core.read_counts import prune_read_counts
from pursefold.store.sql import fetch_by
from pursefold.store.tables.grants import ReadCount
from pursefold.users.tokens import list_grants
from tests.support.mcp import connected_agent
from tests.support.oauth import App
from tests.support.people import get_as, post_as, text_of
from tests.support.rest import Household
from tests.support.server import running_server

ACCOUNTS = "GET /accounts"


def id_of(user, name="Helper"):
    return next(one.id for one in list_grants(user.caller) if one.name == name)


def page_of(user, name="Helper"):
    return f"/connections/{id_of(user, name)}"


def reads_shown(user):
    """For each day, the latest first, the counts by name."""
    days = get_as(user, page_of(user)).text.split('class="day-of-reads"')[1:]
    return [
        {name: int(count) for name, count in re.findall(r"<code>(.*?)</code></td>\s*<td>(\d+)", day)} for day in days
    ]


def stored(site, grant_id):
    with site.database.read() as connection:
        return {(str(one.day), one.name): one.count for one in fetch_by(connection, ReadCount, grant_id=grant_id)}


def test_it_shows_its_own_changes_and_leads_to_undoing_them(web, user, home):
    home.seen_with(name="Helper").post("/tags", name="theirs")
    home.post("/tags", name="by-hand")
    assert f'href="{page_of(user)}"' in web.get("/connections").text
    page = web.get(page_of(user)).text
    assert ("theirs" in page, "by-hand" in page) == (True, False)
    link = re.search(r'href="([^"]*undo-all[^"]*)"', page)[1].replace("&amp;", "&")
    assert "This would undo 1 change" in web.get(link).text


def test_reads_are_counted_at_every_door_and_writes_are_not(server, user, home, tenth_of_march):
    helper = home.seen_with(name="Helper")
    helper.get("/accounts")
    server.site.reads.save()
    helper.get("/accounts")
    assert helper.send("GET", "/export").is_success
    assert helper.send("GET", "/accounts/Nowhere").status_code == 404
    helper.add("-1.00")
    with connected_agent(server, helper.token) as agent:
        agent.text("get_payees")
        agent.text("create_payee", name="Bakery")
        agent.ask("read_resource", "actual://accounts")
    counts = {ACCOUNTS: 2, "GET /export": 1, "get_payees": 1, "actual://accounts": 1}
    assert reads_shown(user) == [counts]
    server.site.reads.save()
    assert reads_shown(user) == [counts]


def test_days_are_the_budgets_and_old_ones_are_pruned(server, user, set_time):
    helper = user.new_budget(time_zone="Asia/Kolkata").seen_with(name="Helper")
    for moment in ("2026-03-10T18:29Z", "2026-03-10T18:31Z", "2026-03-11T01:00Z"):
        set_time(moment)
        helper.get("/accounts")
    assert reads_shown(user) == [{ACCOUNTS: 2}, {ACCOUNTS: 1}]
    assert "6:30" in text_of(get_as(user, page_of(user)))
    server.site.reads.save()
    set_time("2026-04-10T12:00Z")
    prune_read_counts(server.site.database)
    assert stored(server.site, id_of(user)) == {("2026-03-11", ACCOUNTS): 2}


def test_replicas_add_up_and_store_their_counts_when_they_stop(server, user, home, tenth_of_march):
    helper = home.seen_with(name="Helper")
    helper.get("/accounts")
    with running_server(server.site.settings) as replica:
        for _ in range(2):
            replica.http.get(f"{helper.prefix}/accounts", headers={"Authorization": f"Bearer {helper.token}"})
    server.site.reads.save()
    assert stored(server.site, id_of(user)) == {("2026-03-10", ACCOUNTS): 3}


def test_a_read_is_counted_and_shown_while_a_writer_holds_the_lock(server, web, user, home):
    helper, page = home.seen_with(name="Helper"), page_of(user)
    with server.site.database.write():
        helper.get("/accounts")
        assert ACCOUNTS in web.get(page).text


def test_a_revoked_connections_counts_keep_no_others_from_being_stored(server, user, home, tenth_of_march):
    for name in ("Gone", "Helper"):
        home.seen_with(name=name).get("/accounts")
    post_as(user, page_of(user, "Gone") + "/revoke")
    server.site.reads.save()
    assert stored(server.site, id_of(user)) == {("2026-03-10", ACCOUNTS): 1}


def test_a_paused_token_is_refused_at_every_door_until_it_is_resumed(server, web, user, home):
    helper = Household(user, user.token(name="Helper"), home.id)
    before = home.version()
    web.post(page_of(user) + "/pause")
    assert "Paused" in web.get("/connections").text
    for method, path in (("GET", "/accounts"), ("GET", "/export"), ("POST", "/tags")):
        reply = helper.send(method, path)
        assert (reply.status_code, "WWW-Authenticate" in reply.headers) == (403, False)
        assert page_of(user) in reply.json()["detail"]
    with connected_agent(server, helper.token) as agent:
        assert "paused" in agent.error("create_payee", name="Bakery")
        assert "paused" in agent.error("get_payees")
        with pytest.raises(MCPError, match="paused"):
            agent.ask("read_resource", "actual://accounts")
        assert (home.version(), reads_shown(user)) == (before, [])
        web.post(page_of(user) + "/resume")
        agent.text("create_payee", name="Bakery")
    assert len(helper.items("/payees")) == 1


def test_a_paused_app_stays_signed_in_and_cannot_refresh_its_way_out(server, web, user, home):
    app = App(user)
    tokens = app.connect()
    web.post(page_of(user, "Test app") + "/pause")
    assert app.knock(tokens).status_code == 200
    fresh = app.refresh(tokens).raise_for_status().json()
    with connected_agent(server, fresh["access_token"]) as agent:
        assert "paused" in agent.error("get_payees")
        web.post(page_of(user, "Test app") + "/resume")
        agent.text("get_payees")
