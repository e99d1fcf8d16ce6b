"""What was done about a budget's members stands among its changes."""

import re

from pursefold.activity.erasure import erase_history
from pursefold.activity.feed import activity_feed
from pursefold.activity.service import ChangeQuery
from pursefold.core.context import reading
from pursefold.users.deletion import delete_account
from pursefold.users.invitations import list_invitations
from tests.support.people import get_as, invite, join, post_as, text_of


def feed(home, **query):
    """The makers and summaries, oldest first, read two at a time."""
    found, cursor = [], None
    with reading(home.user.caller, home.id) as context:
        while not found or cursor:
            items, cursor = activity_feed(context, ChangeQuery(limit=2, cursor=cursor, **query))
            found += [(one.made_by.name, str(one.summary)) for one in items]
    return found[::-1]


def test_they_are_in_order_among_the_changes_and_no_token_sees_them(user):
    home = user.new_budget()
    base, owner = f"/budgets/{home.id}", user.email
    invite(home, "viewer")
    with reading(user.caller, home.id) as context:
        post_as(user, f"{base}/invitations/{list_invitations(context)[0].id}/withdraw")
    partner = join(home)
    member = f"{base}/members/{partner.caller.user_id}"
    home.post("/tags", name="between")
    for _ in range(2):
        post_as(user, f"{member}/role", role="viewer")
    post_as(user, f"{member}/remove")
    join(home, "viewer", partner)
    post_as(partner, f"{base}/leave")
    (change,) = home.items("/changes")
    assert feed(home) == [
        (owner, "Made an invitation to join as a viewer"),
        (owner, "Withdrew an invitation to join as a viewer"),
        (owner, "Made an invitation to join as an editor"),
        (partner.email, f"Joined as an editor, invited by {owner}"),
        ("Test token", change["summary"]),
        (owner, f"Made {partner.email} a viewer"),
        (owner, f"Removed {partner.email} from the budget"),
        (owner, "Made an invitation to join as a viewer"),
        (partner.email, f"Joined as a viewer, invited by {owner}"),
        (partner.email, "Left the budget"),
    ]
    assert len(feed(home, actor=partner.email)) == 3
    assert [one["name"] for one in home.items("/actors")] == ["Test token"]
    page = get_as(user, f"{base}/activity")
    assert f"Removed {partner.email} from the budget" in text_of(page)
    assert page.text.count('/undo"') == 1


def test_a_deleted_account_leaves_no_name_and_erasing_history_takes_them_too(user, set_time):
    home = user.new_budget()
    set_time("2026-03-10T12:00Z")
    partner = join(home)
    post_as(user, f"/budgets/{home.id}/members/{partner.caller.user_id}/role", role="owner")
    delete_account(partner.caller)
    assert feed(home)[2:] == [(user.email, "Made a former member an owner"), ("A former member", "Left the budget")]
    set_time("2026-03-12T12:00Z")
    erase_history(user.caller, home.id, "2026-03-11")
    assert len(feed(home)) == 1


def test_an_owner_finds_what_a_members_connection_changed(web, home):
    partner = join(home)
    home.seen_with(user=partner, name="Their agent").post("/tags", name="by-their-agent")
    members = web.get(f"/budgets/{home.id}/members")
    assert f"Their agent Acts for {partner.email}" in text_of(members)
    page = web.get(re.search(r'href="([^"]*)"><bdi>Their agent', members.text)[1]).text
    assert (page.count('class="summary'), "by-their-agent" in page) == (1, True)
