"""People are shown by their names."""

import pytest

from tests.support.browser import plain_browser
from tests.support.people import get_as, invite, join, new_email, post_as, text_of
from tests.support.server import PASSWORD


def name(user, text):
    assert post_as(user, "/account/name", name=text).status_code == 303


def shown_actor(home):
    return home.items("/changes")[0]["made_by"]["acts_for_name"]


def test_pages_show_the_name_and_programs_keep_the_email(home):
    name(home.user, "  Robin  <b>Okafor ")
    post_as(home.user, f"/budgets/{home.id}/categories/groups/new", name="Pets")
    page = text_of(get_as(home.user, f"/budgets/{home.id}/activity"))
    assert "Robin <b>Okafor" in page
    assert home.user.email not in page
    (change,) = home.items("/changes", actor="robin <b>okafor")
    assert (change["actor"], change["made_by"]["name"]) == (home.user.email,) * 2
    assert change["made_by"]["display_name"] == "Robin <b>Okafor"


def test_the_email_stands_in_and_tells_namesakes_apart(home):
    home.post("/tags", name="trip")
    assert shown_actor(home) == home.user.email
    name(home.user, "Zoë")
    name(home.server.new_user(), "Zoë")
    assert shown_actor(home) == "Zoë"
    name(join(home), "zoe")
    assert shown_actor(home) == f"Zoë ({home.user.email})"
    name(home.user, "")
    assert shown_actor(home) == home.user.email


def test_a_proposal_names_its_tokens_user(home):
    name(home.user, "Robin")
    home.seen_with("propose").post("/tags", name="trip")
    (proposal,) = home.items("/proposals")
    assert (proposal["acts_for"], proposal["acts_for_name"]) == (home.user.email, "Robin")
    assert home.user.email not in get_as(home.user, f"/budgets/{home.id}/proposals").text


def test_an_invitation_asks_for_the_name(home):
    email = new_email()
    with plain_browser(home.server) as browser:
        browser.post("/signup", data={"name": "Ada", "email": email, "password": PASSWORD, "code": invite(home)})
    assert post_as(home.server.new_user(), "/invitation", code=invite(home), name="Bo").status_code == 303
    page = text_of(get_as(home.user, f"/budgets/{home.id}/members"))
    assert f"Ada Editor · {email}" in page
    assert "Bo Editor" in page


@pytest.mark.parametrize("text", ["Sam (sam@example.com)", "Sam\u202e", "Sam\u200b", "...", "x" * 500])
def test_a_name_that_could_mislead_is_refused(home, text):
    reply = post_as(home.user, "/account/name", name=text)
    assert (reply.status_code, "A name " in text_of(reply)) == (422, True)
