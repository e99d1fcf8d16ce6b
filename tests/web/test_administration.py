"""Who may make an account, and what an administrator can do."""

import re

import pytest

from pursefold.users.service import setup_code
from tests.support.browser import plain_browser
from tests.support.people import code_in, get_as, invite, join, post_as, sign_up, signed_in_email, text_of
from tests.support.server import PASSWORD, running_server


@pytest.fixture
def admin(new_settings):
    with running_server(new_settings()) as server:
        yield server.new_user()


def set_admin(by, user, answer):
    return post_as(by, f"/admin/users/{user.caller.user_id}/role", is_admin=answer).status_code


def reset_code(by, user):
    return code_in(post_as(by, f"/admin/users/{user.caller.user_id}/reset-link"))


@pytest.mark.parametrize(
    ("policy", "uninvited", "invited"), [("open", 303, 303), ("invitation", 403, 303), ("closed", 403, 403)]
)
def test_the_sign_up_policy(new_settings, policy, uninvited, invited):
    with running_server(new_settings(sign_up=policy)) as server:
        first_code = setup_code(server.site)
        assert sign_up(server).status_code == 403
        assert sign_up(server, first_code).status_code == 303
        assert sign_up(server, first_code).status_code == 403
        home = server.new_user().new_budget()
        assert ("Create an account" in server.http.get("/login").text) == (policy == "open")
        assert server.http.get("/signup").is_success == (policy == "open")
        assert sign_up(server).status_code == uninvited
        assert sign_up(server, invite(home)).status_code == invited
        join(home)


def test_open_sign_up_is_rate_limited(new_settings, set_time):
    set_time("2026-03-01T12:00Z")
    with running_server(new_settings(sign_up="open", rate_limit=True)) as server:
        taken = server.new_user().email
        assert [sign_up(server, email=taken).status_code for _ in range(11)] == [409] * 10 + [429]


def test_an_administrator_lets_a_user_back_in_but_sees_no_budget(admin):
    home = admin.server.new_user().new_budget()
    assert home.user.email in get_as(admin, "/admin").text
    assert get_as(admin, f"/budgets/{home.id}").status_code == 404
    with plain_browser(admin.server) as browser:
        browser.post("/reset", data={"code": reset_code(admin, home.user), "password": PASSWORD[::-1]})
        assert signed_in_email(browser) == home.user.email


def test_an_invitation_to_the_server_makes_one_account(admin):
    withdrawn = code_in(post_as(admin, "/admin/invitations"))
    post_as(admin, re.search(r'action="(\S+/withdraw)"', get_as(admin, "/admin").text)[1])
    code = code_in(post_as(admin, "/admin/invitations"))
    assert post_as(admin, "/invitation", code=code).status_code == 409
    assert [sign_up(admin.server, one).status_code for one in (withdrawn, code, code)] == [404, 303, 404]


def test_the_server_keeps_an_administrator_and_a_former_ones_links_end(admin):
    heir = admin.server.new_user()
    assert set_admin(admin, admin, "") == 409
    assert "only administrator" in text_of(post_as(admin, "/account/delete", confirm=admin.email))
    assert set_admin(admin, heir, "yes") == 303
    links = [
        f"/reset?code={reset_code(admin, heir)}",
        f"/invitation?code={code_in(post_as(admin, '/admin/invitations'))}",
    ]
    assert set_admin(heir, admin, "") == 303
    assert [get_as(admin, path).status_code for path in [*links, "/admin"]] == [404, 404, 403]


def test_the_last_user_can_go_and_the_server_starts_over(admin):
    assert post_as(admin, "/account/delete", confirm=admin.email).status_code == 303
    assert setup_code(admin.server.site)
