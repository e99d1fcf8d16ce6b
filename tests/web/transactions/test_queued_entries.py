"""What the server makes of an entry that waited on a device."""

from secrets import token_hex

import pytest

from pursefold.activity.erasure import erase_history
from tests.support.browser import add_member, plain_browser

COFFEE = {"account": "Checking", "amount": "3.20", "payee": "Blue Heron", "category": "Food", "date": "10/03/2026"}


def entry_of(home, **fields):
    own = {"form_key": token_hex(), "entered_by": home.user.caller.user_id, "locale": "en-GB", "queued": "true"}
    return COFFEE | own | fields


def send(home, entry, user=None, **headers):
    with plain_browser(home.server, user or home.user) as client:
        return client.post(f"/budgets/{home.id}/add", data=entry, headers={"Pursefold-Script": "true"} | headers)


def arrives(home, entry, **headers):
    reply = send(home, entry, **headers)
    assert "HX-Redirect" in reply.headers, reply.text


def undo_latest(home):
    with plain_browser(home.server, home.user) as client:
        assert client.post(f"/budgets/{home.id}/changes/{home.items('/changes')[0]['id']}/undo").status_code == 303


def bank_reports(home, *days, text="BLUE HERON 0423"):
    rows = "".join(f"2026-03-{day},{text},-3.20\n" for day in days)
    files = {"file": ("checking.csv", f"Date,Payee,Amount\n{rows}")}
    reply = home.request("POST", "/accounts/Checking/imports", files=files)
    assert reply.is_success, reply.text
    return reply.json()


@pytest.mark.parametrize("since", ["nothing", "deleted", "undone", "history erased"])
def test_an_entry_that_is_sent_again_months_later_is_not_added_again(home, set_time, since):
    set_time("2026-03-10T12:00Z")
    entry = entry_of(home)
    arrives(home, {name: text for name, text in entry.items() if name != "queued"})
    arrives(home, entry)
    if since == "deleted":
        home.delete(f"/transactions/{home.rows()[0]['id']}", confirm=True)
    if since == "undone":
        undo_latest(home)
    set_time("2026-11-10T12:00Z")
    if since == "history erased":
        erase_history(home.user.caller, home.id, "2026-11-01")
    arrives(home, entry_of(home, amount="1"))  # Any form that is sent clears the old replies away.
    before = home.version()
    arrives(home, entry)
    assert (home.version(), len(home.rows())) == (before, 1 if since in ("deleted", "undone") else 2)


def test_it_is_never_added_as_someone_else(home, server):
    for other in (add_member(home, "editor"), server.new_user()):
        assert send(home, entry_of(home), other).status_code == 401
    assert home.rows() == []


def test_it_is_read_in_the_formats_in_which_it_was_typed(home):
    arrives(home, entry_of(home, locale="de", amount="1.500", date="04.03.2026"), **{"Accept-Language": "en-US"})
    assert [(one["date"], one["amount"]) for one in home.rows()] == [("2026-03-04", "-1500.00")]


@pytest.mark.parametrize("reported", [[], [10], [12], [9], [10, 10], [11, 12]])
def test_two_coffees_stay_two_however_many_the_bank_has_reported(home, reported):
    if reported:
        bank_reports(home, *[f"{day:02}" for day in reported])
    for _ in range(2):
        arrives(home, entry_of(home))
    rows = home.rows()
    assert [(one["date"], one["payee"], one["lines"][0]["category"]) for one in rows] == [
        ("2026-03-10", "Blue Heron", "Food")
    ] * 2
    assert sum(one["cleared"] for one in rows) == len(reported)
    if reported:
        assert bank_reports(home, *[f"{day:02}" for day in reported])["added"] == 0
    assert home.faults() == []


def test_a_match_on_the_amount_alone_waits_in_review_and_undo_leaves_the_banks(home):
    bank_reports(home, "11", text="SQ 99812")
    before = home.rows()
    arrives(home, entry_of(home))
    assert [(one["payee"], one["needs_review"]) for one in home.rows()] == [("Blue Heron", True)]
    undo_latest(home)
    assert home.rows() == before


@pytest.mark.parametrize("doubt", ["categorized otherwise", "reconciled", "transfer"])
def test_it_asks_where_a_match_would_overrule_someone(home, doubt):
    bank_reports(home, "10")
    entry = entry_of(home, **({"payee": "Transfer: Savings", "category": ""} if doubt == "transfer" else {}))
    if doubt == "reconciled":
        home.post("/accounts/Checking/reconciliation", expected_balance="-3.20")
    else:
        home.patch(f"/transactions/{home.rows()[0]['id']}", category="Fun")
    before = home.rows()
    refusal = send(home, entry)
    assert (refusal.status_code, refusal.headers["Pursefold-Field"], home.rows()) == (409, "allow_duplicate", before)
    arrives(home, entry | {"allow_duplicate": "true"})
    assert len(home.rows(account="Checking")) == 2


@pytest.mark.parametrize("is_reported", [False, True])
def test_it_asks_about_a_bill_that_its_schedule_has_posted(home, set_time, is_reported):
    set_time("2026-03-09T12:00Z")
    monthly = {"start": "2026-03-09", "frequency": "monthly"}
    home.post("/schedules", name="Club", account="Checking", payee="Blue Heron", amount="-3.20", recurrence=monthly)
    home.post("/schedules/Club/post", due_date="2026-03-09")
    if is_reported:
        assert bank_reports(home, "11")["matched"] == 1
    assert (send(home, entry_of(home)).status_code, len(home.rows())) == (409, 1)
