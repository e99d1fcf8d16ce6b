"""Invitations, roles, and the end of a membership, a budget or an account."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlmodel import SQLModel

from pursefold.users import invitations
from tests.support.oauth import App
from tests.support.people import (
    get_as,
    invite,
    join,
    new_email,
    post_as,
    sign_up,
    tables_that_mention,
    text_of,
    try_password,
)
from tests.support.rest import Household
from tests.support.server import PASSWORD


@pytest.fixture(autouse=True)
def _administrator_is_someone_else(server):
    if not server.http.get("/setup").is_redirect:
        server.new_user()


def role_of(user, home):
    return home.seen_with("read", user).send("GET", "").json().get("role")


def manage(home, by, member, action, **fields):
    return post_as(by, f"/budgets/{home.id}/members/{member.caller.user_id}/{action}", **fields).status_code


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return sorted(pool.map(lambda call: call(), calls))


def test_an_invitation_gives_its_role_once(server, home):
    code, first, second = invite(home, "viewer"), server.new_user(), server.new_user()
    assert f"Join Home {home.user.email} invites you" in text_of(get_as(first, f"/invitation?code={code}"))
    assert tables_that_mention(server, code) == []
    assert [post_as(one, "/invitation", code=code).status_code for one in (home.user, first, second)] == [303, 303, 404]
    assert [role_of(one, home) for one in (home.user, first, second)] == ["owner", "viewer", None]


def test_of_many_who_race_for_one_link_one_gets_in(server, home):
    code, users, emails = invite(home), [server.new_user() for _ in range(3)], [new_email() for _ in range(2)]
    accepts = [lambda one=one: post_as(one, "/invitation", code=code).status_code for one in users]
    sign_ups = [lambda one=one: sign_up(server, code, one).status_code for one in emails]
    assert at_once(*accepts, *sign_ups) == [303, 404, 404, 404, 404]
    assert get_as(home.user, f"/budgets/{home.id}/members").text.count("<small>Editor") == 1


def test_a_refused_sign_up_leaves_the_invitation_unused(server, home):
    code = invite(home)
    assert sign_up(server, code, home.user.email).status_code == 409
    assert sign_up(server, code, "no address").status_code == 422
    assert sign_up(server, code).status_code == 303


def test_an_invitation_expires_or_is_withdrawn(server, home, web, stranger, set_time, monkeypatch):
    monkeypatch.setattr(invitations, "MOST_OPEN_INVITATIONS", 1)
    set_time("2026-03-01T12:00Z")
    code = invite(home)
    assert web.post(f"/budgets/{home.id}/invitations", data={"role": "viewer"}).status_code == 409
    set_time("2026-03-08T11:59Z")
    assert stranger.get(f"/invitation?code={code}").status_code == 200
    set_time("2026-03-08T12:00Z")
    assert sign_up(server, code).status_code == 404
    code = invite(home)
    (withdraw,) = re.findall(r'action="(\S+/withdraw)"', web.get(f"/budgets/{home.id}/members").text)
    assert web.post(withdraw.replace(home.id, home.user.new_budget("Other").id)).status_code == 404
    assert web.post(withdraw).status_code == 303
    assert sign_up(server, code).status_code == 404


def test_nobody_is_invited_as_an_owner(web, home):
    assert web.post(f"/budgets/{home.id}/invitations", data={"role": "owner"}).status_code == 422


def test_a_new_role_holds_for_tokens_at_once(home):
    partner = join(home)
    writer, proposer = home.seen_with("write", partner), home.seen_with("propose", partner)
    writer.add("-1.00")
    proposal = proposer.post("/accounts", name="Proposed")
    assert manage(home, home.user, partner, "role", role="viewer") == 303
    for theirs in (writer, proposer):
        theirs.refuses(403, "POST", "/accounts", name="Mine")
    assert home.get(f"/proposals/{proposal['id']}")["status"] == "ended"


@pytest.mark.parametrize("leaves", [False, True], ids=["removed", "leaves"])
def test_only_a_token_for_all_budgets_gets_a_lost_budget_back(home, leaves):
    partner = join(home)
    own = partner.new_budget("Own")
    chosen, everything = home.seen_with("write", partner, budgets=[home.id, own.id]), home.seen_with("write", partner)
    oauth = App(partner).connect({"all_budgets": None, "budget": home.id}, resource=f"{home.server.url}/api/v1")
    tokens = [chosen, Household(partner, oauth["access_token"], home.id), everything]

    def reach():
        return [one.send("GET", "/accounts").status_code for one in tokens]

    assert reach() == [200, 200, 200]
    post_as(partner, f"/budgets/{home.id}/leave") if leaves else manage(home, home.user, partner, "remove")
    assert reach() == [404, 404, 404]
    assert Household(partner, chosen.token, own.id).get("")["name"] == "Own"
    join(home, user=partner)
    assert reach() == [404, 404, 200]


def test_a_removed_members_token_gets_no_stored_reply_and_its_proposal_ends(home):
    partner, row = join(home), {"account": "Checking", "amount": "-1.00", "date": "2026-03-10"}
    writer, retry = home.seen_with("write", partner), {"json": row, "headers": {"Idempotency-Key": "one"}}
    assert writer.request("POST", "/transactions", **retry).status_code == 201
    home.seen_with("propose", partner).post("/accounts", name="Proposed")
    manage(home, home.user, partner, "remove")
    assert home.items("/proposals") == []
    assert writer.request("POST", "/transactions", **retry).status_code == 404


def test_the_only_owner_stays_until_the_budget_is_handed_over(home):
    owner, partner, code = home.user, join(home, "viewer"), invite(home)
    assert post_as(owner, f"/budgets/{home.id}/leave").status_code == 409
    assert [manage(home, owner, owner, action, role="editor") for action in ("role", "remove", "hand-over")] == [
        409,
        409,
        422,
    ]
    assert manage(home, owner, partner, "hand-over") == 303
    assert (role_of(owner, home), role_of(partner, home)) == ("editor", "owner")
    assert manage(home, partner, owner, "remove") == 303
    assert post_as(owner, "/invitation", code=code).status_code == 404


@pytest.mark.parametrize("action", ["remove", "leave", "delete-account"])
def test_two_owners_at_once_leave_one(server, action):
    first, second = server.new_user(), server.new_user()
    home = first.new_budget()
    join(home, user=second)
    manage(home, first, second, "role", role="owner")
    onlooker = join(home, "viewer")

    def act(user, other):
        if action == "remove":
            return manage(home, user, other, "remove")
        path = "/account/delete" if action == "delete-account" else f"/budgets/{home.id}/leave"
        return post_as(user, path, confirm=user.email).status_code

    assert at_once(lambda: act(first, second), lambda: act(second, first)) == [303, 404 if action == "remove" else 409]
    assert get_as(onlooker, f"/budgets/{home.id}/members").text.count("<small>Owner") == 1


def test_settings_are_saved_and_the_log_names_what_changed(web, home):
    path, fields = f"/budgets/{home.id}/settings", {"name": "Home", "time_zone": "Asia/Tokyo", "mode": "tracking"}
    refusal = web.post(path, data=fields | {"name": " "})
    assert (refusal.status_code, 'value="Asia/Tokyo" selected' in refusal.text) == (422, True)
    assert web.post(path, data=fields).status_code == 303
    assert fields.items() <= home.get("").items()
    summary = home.items("/changes")[0]["summary"]
    assert summary == 'Changed the budget\'s settings: mode "tracking", time zone "Asia/Tokyo"'


def test_deleting_a_budget_needs_its_name_and_leaves_nothing(server, web, home):
    partner, path = join(home), f"/budgets/{home.id}/delete"
    home.seen_with("write", partner, budgets=[home.id]).add("-1.00", "Food")
    invite(home)
    page = web.get(path).text
    assert partner.email in page
    assert web.get(re.search(r'href="(\S+/export)"', page)[1]).status_code == 200
    assert web.post(path, data={"confirm": "Work"}).status_code == 422
    assert web.post(path, data={"confirm": "home"}).status_code == 303
    assert tables_that_mention(server, home.id) == []


def test_a_deleted_account_leaves_its_changes_without_its_name(server, home):
    partner = join(home)
    own, theirs = partner.new_household("Own"), home.seen_with("write", partner, name="Robin's laptop")
    theirs.add("-3.00", "Food")
    theirs.post("/undo", since="2020-01-01", confirm=True)
    theirs.add("-4.00", "Food")
    post_as(partner, f"/budgets/{home.id}/settings", name="Ours", time_zone="UTC", mode="envelope")
    assert re.search("will be erased .* Own .* will leave .* Ours", text_of(get_as(partner, "/account/delete")))
    assert post_as(partner, "/account/delete", confirm=home.user.email).status_code == 422
    assert post_as(partner, "/account/delete", confirm=partner.email).status_code == 303

    assert [change["actor"] for change in home.items("/changes")[:2]] == ["A former member"] * 2
    assert (home.envelopes(), home.faults()) == ({"Food": "-4.00"}, [])
    assert theirs.send("GET", "").status_code == 401
    for trace in (partner.email, partner.caller.user_id, own.id, "Robin's laptop"):
        assert tables_that_mention(server, trace) == [], trace
    assert try_password(server, partner.email, PASSWORD).status_code == 401


def test_an_account_is_not_deleted_from_under_a_shared_budget(home):
    private = home.user.new_budget("Private")
    join(home)
    refusal = post_as(home.user, "/account/delete", confirm=home.user.email)
    assert (refusal.status_code, 'Others use "Home"' in text_of(refusal)) == (409, True)
    assert private.get("")["name"] == "Private"


def test_no_table_stands_in_the_way_of_deleting_a_user():
    references = [key for table in SQLModel.metadata.sorted_tables for key in table.foreign_keys]
    to_people = [key for key in references if key.column.table.name in ("users", "grants")]
    assert to_people
    assert [str(key.parent) for key in to_people if key.constraint.ondelete not in ("CASCADE", "SET NULL")] == []


@pytest.mark.parametrize(("host", "warns"), [("192.0.2.7:8000", False), ("localhost:8000", True)])
def test_with_no_base_url_a_link_has_the_address_that_its_sender_opened(web, home, host, warns):
    headers = {"Host": host, "Origin": f"http://{host}"}
    page = web.post(f"/budgets/{home.id}/invitations", data={"role": "editor"}, headers=headers).text
    assert f">http://{host}/invitation?code=" in page
    assert ("only on this computer" in page) == warns


def test_two_members_who_save_different_settings_keep_both(web, home):
    path = f"/budgets/{home.id}/settings"
    shown = dict(re.findall(r'name="(shown_\w+)" value="(.*?)"', web.get(path).text))
    stale = shown | {name.removeprefix("shown_"): value for name, value in shown.items()}
    post_as(join(home), path, **stale | {"name": "Ours"})
    web.post(path, data=stale | {"time_zone": "Asia/Tokyo"})
    assert {"name": "Ours", "time_zone": "Asia/Tokyo"}.items() <= home.get("").items()
