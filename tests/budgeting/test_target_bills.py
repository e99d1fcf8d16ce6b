"""A target and the bill that it made stay one plan, and a target asks nothing before it was set."""

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold
from tests.support.automation import add_schedule, monthly
from tests.support.planning import set_target, targets

YEARLY = {"due_date": "2026-06-15", "repeat_months": 12}


@pytest.fixture
def insured(home):
    set_target(home, "Home", "by_date", "600", **YEARLY, pay_from="Checking")
    return home


def plan(home):
    fields = ("category", "kind", "amount", "due_date", "repeat_months")
    aims = [tuple(map(one.get, fields)) for one in home.get("/months/2026-03/targets")["items"]]
    bills = [(one["amount"], one["next_date"]) for one in home.items("/schedules") if not one["ended"]]
    return aims, bills


def undo_last(home):
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")


AS_SET = ([("Home", "by_date", "600.00", "2026-06-15", 12)], [("-600.00", "2026-06-15")])


def test_the_bill_follows_its_target_whatever_either_is_called(insured):
    insured.patch("/schedules/Home", name="Premium")
    insured.patch("/categories/Home", name="Insurance")
    assert set_target(insured, "Insurance", "by_date", "720", due_date="2026-07-01")["bill"] == "Premium"
    assert plan(insured) == ([("Insurance", "by_date", "720.00", "2026-07-01", None)], [("-720.00", "2026-07-01")])
    undo_last(insured)
    assert plan(insured)[1] == AS_SET[1]


@pytest.mark.parametrize(
    ("edit", "aims"),
    [
        ({"amount": "-650"}, [("Home", "by_date", "650.00", "2026-06-15", 12)]),
        ({"recurrence": monthly("2026-05-02", interval=6)}, [("Home", "by_date", "600.00", "2026-05-02", 6)]),
        ({"recurrence": {"start": "2026-05-02", "frequency": "weekly"}}, [("Home", "schedules", None, None, None)]),
        ({"category": "Fun"}, [("Fun", "by_date", "600.00", "2026-06-15", 12)]),
        ({"notes": "Policy 7"}, AS_SET[0]),
        ({"category": "Salary"}, []),
        ({"ended": True}, []),
    ],
)
def test_the_target_follows_its_bill_and_an_undo_restores_both(insured, edit, aims):
    insured.patch("/schedules/Home", **edit)
    assert plan(insured)[0] == aims
    assert ("target" in insured.items("/changes")[0]["summary"]) == (aims != AS_SET[0])
    undo_last(insured)
    assert plan(insured) == AS_SET


@pytest.mark.parametrize(
    ("path", "fields"),
    [("/categories/Home/target", {}), ("/schedules/Home", {"confirm": True, "confirm_name": "Home"})],
)
def test_removing_one_takes_the_other_and_says_so(insured, path, fields):
    summary = insured.delete(path, **fields)["summary"]
    assert ("target" in summary, "schedule" in summary, plan(insured)) == (True, True, ([], []))
    undo_last(insured)
    insured.patch("/schedules/Home", amount="-610")
    assert targets(insured, "amount") == {"Home": "610.00"}


def test_a_saving_goal_outlasts_the_account_that_would_have_paid(insured):
    insured.delete("/accounts/Checking", confirm=True, confirm_name="Checking")
    assert plan(insured) == (AS_SET[0], [])


def test_a_new_amount_keeps_a_monthly_bills_missed_date(home, set_time):
    set_target(home, "Home", "monthly", "900", due_date="2026-03-15", pay_from="Checking")
    set_time("2026-03-20T12:00Z")
    set_target(home, "Home", "monthly", "950", due_date="2000-01-15")
    assert plan(home)[1] == [("-950.00", "2026-03-15")]
    moved = set_target(home, "Home", "monthly", "950", due_date="2000-01-31")["schedule"]
    assert (moved["recurrence"]["start"], moved["next_date"]) == ("2026-03-31", "2026-03-31")


def test_other_schedules_of_the_envelope_are_no_part_of_the_plan(home):
    add_schedule(home)
    set_target(home, "Home", "monthly", "900", due_date="2026-03-15")
    home.patch("/schedules/Rent", amount="-910")
    assert targets(home, "amount") == {"Home": "900.00"}
    home.delete("/categories/Home/target")
    assert plan(home) == ([], [("-910.00", "2026-03-15")])


def test_with_no_stored_link_a_bill_is_known_by_its_name_amount_and_dates(home):
    set_target(home, "Home", "monthly", "900", due_date="2026-03-15")
    add_schedule(home, name="Home")
    home.patch("/schedules/Home", amount="-910")
    assert targets(home, "amount") == {"Home": "910.00"}


def test_a_target_asks_nothing_before_it_was_set(home, set_time):
    home.add("500.00", "Salary", "2026-01-05")
    set_time("2026-05-10T12:00Z")
    set_target(home, "Food", "monthly", "100")
    set_target(home, "Fun", "by_date", "300", due_date="2026-07-01")
    assert targets(home, "asks", "2026-04") == {"Food": "0.00", "Fun": "0.00"}
    assert set(targets(home, "state", "2026-04").values()) == {"not_started"}
    assert home.post("/months/2026-04/funding")["added"] == "0.00"
    set_time("2026-06-10T12:00Z")
    set_target(home, "Food", "monthly", "100")
    assert targets(home, "asks", "2026-05") == {"Food": "100.00", "Fun": "100.00"}


def test_an_imported_target_starts_with_the_import(user):
    export = ActualExport.household()
    export.insert("notes", id="Food", note="#template 50")
    home = ImportedHousehold(user, export)
    assert (targets(home, month="2026-02"), targets(home)) == ({"Food": "0.00"}, {"Food": "50.00"})
