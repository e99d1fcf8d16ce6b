"""Each way in which a sync can double or lose a transaction, at each provider."""

import random
from datetime import date, timedelta

import pytest

from tests.support.banks.base import ok
from tests.support.banks.owner import at
from tests.support.hints.attachments import FIRST

FILE_FUEL = {
    "condition_field": "imported_payee",
    "condition_op": "contains",
    "condition_value": "fuel",
    "action_field": "category",
    "action_value": "Home",
}


def test_a_new_account_gets_its_transactions_and_agrees_with_the_bank(owner, books):
    books.add("2026-02-28", "-300.00", "Before the first day")
    books.add("2026-03-01", "-0.10", "Kiosk")
    books.add("2026-03-05", "2500.00", "Employer")
    books.add("2026-03-12", "-4.50", "Café Ñandú")
    books.add("2026-03-12", "-4.50", "Café Ñandú")
    books.add("2026-03-19", "-20.07", "Fuel", pending=True)
    owner.link_all()
    assert owner.ledger() == [
        ("03-01", "-0.10", "Kiosk"),
        ("03-05", "2500.00", "Employer"),
        ("03-12", "-4.50", "Café Ñandú"),
        ("03-12", "-4.50", "Café Ñandú"),
        ("03-19", "-20.07", "Fuel"),
    ]
    assert [(row["cleared"], row["needs_review"]) for row in owner.rows()] == [(True, True)] * 4 + [(False, True)]
    opening = owner.home.rows(account="Everyday")[-1]
    assert (opening["date"], opening["amount"]) == ("2026-03-01", "700.00")
    assert (owner.source()["bank_balance"], owner.agrees(), owner.link["health"]) == ("3190.90", True, "ok")

    changes = owner.home.items("/changes")
    again = owner.sync()
    assert (again["added"], again["matched"]) == (0, 3)
    assert owner.home.items("/changes") == changes
    assert owner.home.faults() == []


def test_an_existing_account_keeps_what_was_typed_and_gets_no_opening_balance(owner, books):
    owner.home.add("500.00", "Salary", date="2026-03-02")
    typed = owner.home.add("-31.20", "Food", date="2026-03-09", payee="Market", notes="For the party")
    owner.home.post("/rules/simple", **FILE_FUEL)
    books.add("2026-03-01", "-9.00", "Before our first row")
    books.add("2026-03-11", "-31.20", "MARKET 0231")
    books.add("2026-03-12", "-60.00", "Fuel stop")
    owner.connect()
    owner.map(Everyday="Checking")
    _, market, fuel = owner.rows("Checking")
    assert (market["id"], market["payee"], market["notes"], market["cleared"]) == (
        typed["id"],
        "Market",
        "For the party",
        True,
    )
    assert fuel["lines"][0]["category"] == "Home"
    assert owner.home.balances()["Checking"] == "408.80"


def test_reissued_ids_add_nothing(owner, books):
    for day in ("2026-03-10", "2026-03-10", "2026-03-15"):
        books.add(day, "-7.00", "Bakery")
    owner.link_all()
    ids = [row["id"] for row in owner.rows()]
    for entry in books.entries:
        entry.id = f"new-{entry.id}"
    books.add("2026-03-20", "-7.00", "Bakery")
    assert owner.sync()["added"] == 1
    assert [row["id"] for row in owner.rows()][:3] == ids
    assert owner.agrees()


def test_ids_by_position_shift_when_a_transaction_comes_late(owner, books):
    lunch = books.add("2026-03-18", "-12.00", "Lunch", id="20260318-1")
    cinema = books.add("2026-03-18", "-30.00", "Cinema", id="20260318-2")
    owner.link_all()
    lunch.id, cinema.id = "20260318-2", "20260318-3"
    books.add("2026-03-18", "-5.00", "Bus", id="20260318-1")
    owner.sync()
    assert owner.ledger() == [("03-18", "-5.00", "Bus"), ("03-18", "-30.00", "Cinema"), ("03-18", "-12.00", "Lunch")]


def test_transactions_without_ids_are_neither_doubled_nor_merged(owner, books):
    books.add("2026-03-18", "-2.80", "Tram", id=None)
    owner.link_all()
    books.add("2026-03-18", "-2.80", "Tram", id=None)
    assert [owner.sync()["added"] for _ in range(2)] == [1, 0]
    assert owner.agrees()


def test_a_pending_transaction_becomes_its_booked_form_with_a_new_id_and_a_tip(owner, books):
    pending = books.add("2026-03-18", "-40.00", "Trattoria", pending=True)
    owner.link_all()
    (row,) = owner.rows()
    owner.home.patch(f"/transactions/{row['id']}", category="Fun", notes="Birthday")
    books.entries.remove(pending)
    books.add("2026-03-20", "-46.00", "Trattoria")
    owner.sync()
    (booked,) = owner.rows()
    assert (booked["amount"], booked["cleared"], booked["notes"]) == ("-46.00", True, "Birthday")
    assert (booked["lines"][0]["category"], owner.agrees()) == ("Fun", True)


def test_a_pending_transaction_that_is_dropped_weeks_later_goes(owner, books):
    hold = books.add("2026-03-18", "-200.00", "Hotel deposit", pending=True)
    owner.link_all()
    owner.wait(days=25)
    owner.sync()
    assert len(owner.rows()) == 1
    books.entries.remove(hold)
    assert owner.sync()["accounts"][0]["removed"] == 1
    assert owner.rows() == []


def attach_a_receipt(owner):
    owner.home.post(f"/transactions/{owner.rows()[0]['id']}/attachments", base64=FIRST)


def test_a_pending_transactions_receipt_goes_to_its_booked_form(owner, books):
    hold = books.add("2026-03-18", "-20.00", "Pharmacy", pending=True)
    owner.link_all()
    attach_a_receipt(owner)
    books.add("2026-03-19", "-22.00", "Pharmacy")
    owner.sync()
    books.entries.remove(hold)
    owner.sync()
    assert [(row["amount"], row["attachments"]) for row in owner.rows()] == [("-22.00", 1)]


def test_a_dropped_pending_transaction_with_a_receipt_waits_for_review(owner, books):
    hold = books.add("2026-03-18", "-200.00", "Hotel deposit", pending=True)
    owner.link_all()
    attach_a_receipt(owner)
    books.entries.remove(hold)
    owner.sync()
    assert [(row["cleared"], row["needs_review"], row["attachments"]) for row in owner.rows()] == [(False, True, 1)]


def test_a_pending_transaction_that_is_still_listed_is_not_taken_by_a_booked_one(owner, books):
    books.add("2026-03-18", "-25.00", "Pharmacy", pending=True)
    owner.link_all()
    books.add("2026-03-19", "-25.00", "Barber")
    owner.sync()
    assert [(row["payee"], row["cleared"]) for row in owner.rows()] == [("Pharmacy", False), ("Barber", True)]


def test_a_deleted_transaction_stays_deleted_even_under_a_new_id(owner, books):
    entry = books.add("2026-03-18", "-15.00", "Not ours")
    owner.link_all()
    owner.home.delete(f"/transactions/{owner.rows()[0]['id']}", confirm=True)
    assert owner.sync()["added"] == 0
    entry.id = "reissued"
    assert owner.sync()["added"] == 0
    assert (owner.source()["bank_balance"], owner.source()["our_balance"]) == ("985.00", "1000.00")


def test_a_transaction_that_is_booked_late_under_an_earlier_day_comes_in(owner, books):
    owner.link_all()
    owner.sync()
    books.add("2026-03-09", "-18.00", "Toll road")
    assert owner.sync()["added"] == 1


def test_a_long_pause_loses_nothing(owner, books):
    owner.link_all("2026-01-01")
    for ordinal in range(date(2026, 3, 20).toordinal(), date(2026, 6, 10).toordinal(), 3):
        books.add(date.fromordinal(ordinal).isoformat(), "-3.00", "Paper")
    owner.wait(days=82)
    assert owner.sync()["added"] == len(books.entries) == 28
    assert (owner.agrees(), owner.link["health"]) == (True, "ok")


@pytest.mark.parametrize(("provider", "seed"), [("simplefin", 1), ("akahu", 2)])
def test_after_any_mix_of_faults_the_account_holds_what_the_bank_holds(owner, books, seed):
    chance = random.Random(seed)
    owner.link_all()
    for _ in range(15):
        owner.wait(days=chance.choice([0, 1, 1, 3, 20]))
        today = owner.now.date()
        for hold in [entry for entry in books.entries if entry.pending and chance.random() < 0.5]:
            books.entries.remove(hold)
            if chance.random() < 0.8:
                books.add(str(today), hold.amount - chance.choice([0, 2]), hold.text)
        for _ in range(chance.randrange(4)):
            day = max(date(2026, 3, 1), today - timedelta(days=chance.randrange(5)))
            amount, payee = chance.choice(["-5.00", "-7.00", "5.00"]), chance.choice(["Bakery", "Garage", "Kiosk"])
            books.add(str(day), amount, payee, pending=chance.random() < 0.4)
        for entry in books.entries if chance.random() < 0.2 else ():
            entry.id += "x"
        books.fault = chance.choice([None, None, None, "timeout", "malformed"])
        owner.sync()
    books.fault = None
    owner.sync()
    held = [(str(entry.day), str(entry.amount), not entry.pending) for entry in books.entries]
    assert sorted((row["date"], row["amount"], row["cleared"]) for row in owner.rows()) == sorted(held)
    assert (owner.agrees(), owner.home.faults()) == (True, [])


@pytest.mark.parametrize("shared_id", ["NOTPROVIDED", "20260318-AAAA"])
def test_an_id_that_payments_share_hides_and_takes_over_nothing(owner, books, shared_id):
    books.add("2026-03-17", "-2.00", "Kiosk", id=shared_id)
    bakery = books.add("2026-03-18", "-5.00", "Bakery", id=shared_id, pending=True)
    owner.link_all()
    assert owner.ledger() == [("03-17", "-2.00", "Kiosk"), ("03-18", "-5.00", "Bakery")]
    books.entries.remove(bakery)
    books.add("2026-03-19", "-90.00", "Garage", id=shared_id)
    owner.sync()
    assert owner.ledger() == [("03-17", "-2.00", "Kiosk"), ("03-19", "-90.00", "Garage")]


@at("gocardless")
@pytest.mark.parametrize(("institution", "sent"), [("ING_INGBROBU", "NOTPROVIDED"), ("BELFIUS_GKCCBEBB", "A1B2C3")])
def test_the_providers_own_id_stands_in_for_a_useless_one(owner, bank, books, institution, sent):
    bank.bank_id = institution
    books.add("2026-03-17", "-2.00", "Kiosk", id=sent, internalTransactionId="internal-1")
    owner.link_all()
    assert [row["imported_id"] for row in owner.rows()] == ["internal-1"]


@at("gocardless", "enable_banking", "akahu", "simplefin")
def test_a_pending_transaction_is_never_dated_ahead(owner, books):
    hold = books.add("2026-03-21", "-20.00", "Fuel", pending=True)
    owner.link_all()
    (row,) = owner.rows()
    assert (row["date"], owner.agrees()) == ("2026-03-20", True)
    books.entries.remove(hold)
    books.add("2026-03-20", "-20.00", "Fuel")
    owner.sync()
    assert [(one["id"], one["cleared"]) for one in owner.rows()] == [(row["id"], True)]


@at("enable_banking", "gocardless")
def test_a_period_that_the_bank_refuses_is_shortened(owner, bank, books):
    owner.link_all()
    bank.history_days = 60
    bank.period_refusal = ok({"code": "PERIOD_INVALID", "detail": "The period is too long"}, 400)
    books.add("2026-06-01", "-5.00", "Bus")
    owner.wait(days=80)
    assert owner.sync()["added"] == 1
    assert [one["remedy"] for one in owner.source()["problems"]] == ["import_file"]
