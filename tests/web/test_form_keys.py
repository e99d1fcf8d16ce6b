"""A form that is sent twice writes once."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from pursefold.store.tables.pending import SentForm
from tests.support.browser import add_member, plain_browser

MONTH = "/months/2026-03"


@pytest.fixture
def post(web, home, tenth_of_march):
    return lambda path, key="one", **fields: web.post(f"/budgets/{home.id}{path}", data=fields | {"form_key": key})


@pytest.fixture
def move(post, home):
    home.budget("2026-03", Food="100.00")
    ids = {one["name"]: one["id"] for one in home.items("/categories")}
    return lambda amount, **more: post(f"{MONTH}/moves", amount=amount, to=ids["Fun"], **{"from": ids["Food"]}, **more)


def answer(reply):
    return reply.status_code, reply.headers.get("Location"), reply.cookies.get("pursefold_toast")


def test_each_form_that_posts_has_a_key_of_its_own(web, home):
    pages = [web.get(f"/budgets/{home.id}{MONTH}").text for _ in range(2)]
    keys = [key for page in pages for key in re.findall(r'name="form_key" value="(.+?)"', page)]
    assert len(set(keys)) == sum(page.count('method="post"') for page in pages) > 2


def test_the_same_key_runs_nothing_and_is_answered_alike(move, home):
    first, version = move("25"), home.version()
    assert first.status_code == 303
    assert "undo" in answer(first)[2]
    assert answer(move("25")) == answer(first)
    assert (home.envelopes()["Fun"], home.version()) == ("25.00", version)
    move("25", key="two")
    assert home.envelopes()["Fun"] == "50.00"


def test_twins_in_flight_write_once(move, home):
    with ThreadPoolExecutor(6) as pool:
        answers = set(pool.map(lambda _: answer(move("25")), range(6)))
    assert [status for status, *_ in answers] == [303]
    assert home.envelopes()["Fun"] == "25.00"


def test_a_form_that_was_refused_keeps_its_key(move, post, home):
    home.post("/tags", name="trip")
    assert post("/tags/new", name="trip").status_code == 409
    assert move("much").status_code == 422
    assert move("25").status_code == 303
    assert home.envelopes()["Fun"] == "25.00"


def test_other_content_is_told_that_the_first_was_saved(move, home):
    move("25")
    again = move("30")
    assert (again.status_code, again.headers["Pursefold-Key-Used"]) == (409, "true")
    assert "already saved" in again.text
    assert home.envelopes()["Fun"] == "25.00"


def test_a_form_that_would_now_be_refused_is_answered_as_at_first(post, home):
    path = f"/transactions/{home.add('-5.00')['id']}/delete"
    first = post(path)
    assert (first.status_code, home.rows()) == (303, [])
    assert answer(post(path)) == answer(first)
    assert post(path, key="two").status_code == 404


def test_a_change_whose_server_stopped_before_the_reply_is_not_made_again(move, home, server, monkeypatch):
    monkeypatch.setattr("pursefold.execution.idempotency._MOST_LOOKS", 1)
    move("25")
    with server.site.database.write() as connection:
        connection.execute(update(SentForm).where(SentForm.budget_id == home.id).values(reply=None))
    assert move("25").status_code == 303
    assert home.envelopes()["Fun"] == "25.00"


def test_keys_belong_to_one_user_who_still_has_the_budget(post, home, server):
    post("/tags/new", name="ours")
    with plain_browser(server, add_member(home, "editor")) as theirs:
        sent = {"url": f"/budgets/{home.id}/tags/new", "data": {"name": "theirs", "form_key": "one"}}
        assert theirs.post(**sent).status_code == 303
        theirs.post(f"/budgets/{home.id}/leave")
        assert theirs.post(**sent).status_code == 404
    assert len(home.items("/tags")) == 2


def test_without_javascript_a_conflict_has_two_buttons(post, web, home):
    tag = home.post("/tags", name="trip")["id"]
    seen = re.search(r'name="seen" value="(\w+)"', web.get(f"/budgets/{home.id}/tags/{tag}/edit").text)[1]
    home.patch(f"/tags/{tag}", name="theirs")
    conflict = post(f"/tags/{tag}/edit", name="mine", seen=seen)
    assert conflict.status_code == 409
    assert re.findall("Keep theirs|Save mine", re.search("(?s)<form.*?</form>", conflict.text)[0]) == [
        "Keep theirs",
        "Save mine",
    ]
    resent = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', conflict.text))
    assert web.post(conflict.url, data=resent).status_code == 303
    assert home.items("/tags")[0]["name"] == "mine"
