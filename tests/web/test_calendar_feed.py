"""The calendar feed of bills."""

import datetime as dt
import logging
import re

import pytest
from icalendar import Calendar
from sqlalchemy import select

from pursefold.budgets.service import delete_budget
from pursefold.store.tables.people import CalendarFeed
from pursefold.users.members import insert_member, leave_budget
from pursefold.users.passwords import NewPassword, reset_password
from tests.support.browser import add_member, plain_browser


@pytest.fixture
def home(home, set_time):
    set_time("2026-03-10T12:00Z")
    for name, amount in [("Rent", "-950.00"), ("Pay", "2000.00")]:
        monthly = {"start": "2026-03-15", "frequency": "monthly"}
        home.post("/schedules", name=name, account="Checking", payee=name, amount=amount, recurrence=monthly)
    return home


def new_address(home, user=None, **fields):
    with plain_browser(home.server, user or home.user) as client:
        page = client.post(f"/budgets/{home.id}/calendar-feed", data=fields)
    return re.search(r"/bills\.ics\?code=[\w-]+", page.text)[0]


def events_at(stranger, address):
    reply = stranger.get(address)
    assert (reply.status_code, reply.headers["Content-Type"]) == (200, "text/calendar; charset=utf-8")
    return Calendar.from_ical(reply.content).walk("VEVENT")


def test_it_lists_a_years_unpaid_bills_under_stable_ids(home, web, stranger):
    assert f"/budgets/{home.id}/calendar-feed" in web.get(f"/budgets/{home.id}/schedules").text
    address = new_address(home)
    before = events_at(stranger, address)
    assert [event["summary"] for event in before] == ["Rent"] * 12
    assert (before[0].start, before[0].end) == (dt.date(2026, 3, 15), dt.date(2026, 3, 16))
    assert len({event["uid"] for event in before}) == 12
    home.post("/schedules/Rent/post")
    home.patch("/schedules/Rent", name="Flat")
    after = events_at(stranger, new_address(home))
    assert [(event["uid"], event["summary"]) for event in after] == [(event["uid"], "Flat") for event in before[1:]]


def test_amounts_are_there_only_if_asked_for(home, stranger):
    assert "950.00" not in stranger.get(new_address(home)).text
    assert (
        events_at(stranger, new_address(home, amounts="true"))[0]["summary"]
        == f"Rent: 950.00 {home.get('')['currency']}"
    )


def test_names_stay_text(home, stranger):
    name = 'a;b,c: "d" <i> \\n {amount} END:VEVENT ' + "é" * 60
    home.patch("/schedules/Rent", name=name)
    home.patch("", name=name)
    calendar = Calendar.from_ical(stranger.get(new_address(home)).content)
    assert [event["summary"] for event in calendar.walk("VEVENT")] == [name] * 12
    assert calendar["name"].startswith(r"Bills of a\;b\,c")  # The reader leaves this property escaped.


def test_the_secret_is_neither_stored_nor_logged_and_opens_nothing_else(home, stranger, caplog):
    caplog.set_level(logging.DEBUG, "pursefold_web")
    address = new_address(home)
    secret = address.partition("=")[2]
    assert events_at(stranger, address)
    with home.server.site.database.read() as connection:
        assert secret not in str(connection.execute(select(CalendarFeed)).all())
    ours = [str(vars(record)) for record in caplog.records if record.name.startswith("pursefold")]
    assert ours
    assert secret not in "".join(ours)
    assert stranger.get("/api/v1/budgets", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    assert {stranger.get(wrong).status_code for wrong in ("/bills.ics", address[:-1], f"{address}%00")} == {404}


@pytest.mark.parametrize("end", ["replaced", "revoked", "left", "password reset"])
def test_an_address_ends_and_anothers_stays(home, stranger, end):
    viewer = add_member(home, "viewer")
    address, owners = new_address(home, viewer), new_address(home)
    assert events_at(stranger, address)
    if end == "replaced":
        new_address(home, viewer)
    elif end == "revoked":
        with plain_browser(home.server, viewer) as client:
            client.post(f"/budgets/{home.id}/calendar-feed/end")
    elif end == "left":
        leave_budget(viewer.caller, home.id)
        with home.server.site.database.write() as connection:
            insert_member(connection, home.id, viewer.caller.user_id, "viewer")
    else:
        reset_password(viewer.caller, NewPassword(password="another long password"))
    assert [stranger.get(one).status_code for one in (address, owners)] == [404, 200]


def test_a_password_change_lists_it_and_making_one_needs_a_fresh_sign_in(home, set_time):
    new_address(home)
    with plain_browser(home.server, home.user) as client:
        assert "Calendar feed" in client.get("/account/password").text
        set_time("2026-03-11T12:00Z")
        assert client.post(f"/budgets/{home.id}/calendar-feed").headers["Location"].startswith("/login")


def test_it_is_for_members_and_ends_with_its_budget(home, server, stranger):
    page = f"/budgets/{home.id}/calendar-feed"
    with plain_browser(server, server.new_user()) as outsider:
        assert {one.status_code for one in (outsider.get(page), outsider.post(page), outsider.post(f"{page}/end"))} == {
            404
        }
    assert stranger.post(page).status_code == 303
    address = new_address(home)
    delete_budget(home.user.caller, home.id)
    assert stranger.get(address).status_code == 404
