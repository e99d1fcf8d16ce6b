import pytest

from tests.support.automation import add_schedule, monthly
from tests.support.planning import add_envelopes, chat, set_target

FUNDING, COVER = "/months/2026-03/funding", "/months/2026-03/cover"


@pytest.fixture(autouse=True)
def _on_the_25th(set_time):
    set_time("2026-03-25T12:00Z")


def schedule(home, name, category, amount, start, **more):
    add_schedule(home, name=name, payee=name, category=category, amount=amount, recurrence=monthly(start), **more)


def shares(funded, *fields):
    return [(one["category"], *(one[name] for name in fields)) for one in funded["items"]]


def undo(home):
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")


@pytest.fixture
def payday(home):
    add_envelopes(home, "Phone", "Holiday")
    home.add("-40.00", "Fun")
    set_target(home, "Food", "monthly", "400", due_date="2026-03-01")
    set_target(home, "Fun", "monthly", "100")
    set_target(home, "Holiday", "by_date", "600", due_date="2026-05-01")
    schedule(home, "Phone", "Phone", "-30", "2026-03-28")
    schedule(home, "Rent", "Home", "-900", "2026-04-01")
    schedule(home, "Gym", "Fun", "-20", "2026-04-22")
    schedule(home, "Interest", "Salary", "1.20", "2026-03-31")
    schedule(home, "Pay", "Salary", "2000", "2026-04-14")
    return home


def test_money_goes_to_overspending_then_to_bills_before_the_next_pay_and_then_to_targets(payday):
    payday.add("1000.00", "Salary")
    preview, changes = payday.get(FUNDING), len(payday.items("/changes"))
    assert shares(preview, "added", "short_by", "for_overspending", "for_bills", "for_target") == [
        ("Fun", "40.00", "60.00", "40.00", "0.00", "60.00"),
        ("Phone", "30.00", "0.00", "0.00", "30.00", "0.00"),
        ("Home", "900.00", "0.00", "0.00", "900.00", "0.00"),
        ("Food", "30.00", "370.00", "0.00", "0.00", "400.00"),
        ("Holiday", "0.00", "200.00", "0.00", "0.00", "200.00"),
    ]
    assert payday.post(FUNDING) == preview
    assert len(payday.items("/changes")) == changes + 1
    assert payday.get(FUNDING)["until_next_pay"] == preview["until_next_pay"]
    undo(payday)
    assert payday.envelopes("budgeted") == {}
    assert shares(payday.post(FUNDING, targets_only=True), "added") == [
        ("Food", "400.00"),
        ("Fun", "100.00"),
        ("Holiday", "200.00"),
    ]


def test_one_call_says_what_must_last_until_the_next_pay(payday):
    add_envelopes(payday, "Buffer")
    payday.add("5000.00", "Salary", "2026-02-01")
    payday.budget("2026-02", Buffer="5000.00")
    payday.add("1700.00", "Salary")
    schedule(payday, "Storage", None, "-10", "2026-04-02")
    with chat(payday) as call:
        text, funded = call("fund_targets")
        assert call("fund_targets")[1]["added"] == "0.00"
    assert text.splitlines()[-2] == (
        'Next pay: "Pay" 2000.00 on 2026-04-14, in 20 days. Until then, bills take 940.00, and 520.00 is left for '
        "everyday spending, 26.00 a day (in everyday envelopes 460.00, left to budget 70.00, unfunded 10.00)."
    )
    assert [one["category"] for one in funded["until_next_pay"]["envelopes"]] == ["Food", "Fun"]
    assert payday.get("/months/2026-04/funding")["until_next_pay"] is None


def test_what_the_bills_lack_is_missing_from_everyday_spending(payday):
    payday.add("500.00", "Salary")
    lasting = payday.get(FUNDING)["until_next_pay"]
    assert [lasting[name] for name in ("unfunded", "left_for_everyday", "left_per_day")] == [
        "470.00",
        "-470.00",
        "0.00",
    ]


def test_a_bill_that_next_month_has_budgeted_is_not_funded_twice(payday):
    payday.add("3000.00", "Salary")
    payday.budget("2026-04", Home="850.00")
    assert ("Home", "50.00") in shares(payday.get(FUNDING), "added")


def test_an_envelopes_later_bill_waits_behind_anothers_earlier_one(home):
    home.add("25.00", "Salary")
    for name, category, day in (("Milk", "Food", 26), ("Club", "Fun", 27), ("Box", "Food", 28)):
        schedule(home, name, category, "-10", f"2026-03-{day}")
    assert shares(home.post(FUNDING), "added", "short_by") == [("Food", "15.00", "5.00"), ("Fun", "10.00", "0.00")]


def test_a_debt_that_carries_over_is_not_covered_but_its_bill_is_funded_once(home):
    home.add("2000.00", "Salary")
    home.put("/months/2026-02/categories/Home/carryover", enabled=True)
    home.add("-800.00", "Home", "2026-02-02")
    assert (home.get(FUNDING)["items"], home.post(COVER)["items"]) == ([], [])
    schedule(home, "Card fee", "Home", "-12", "2026-03-28")
    assert [home.post(FUNDING)["added"] for _ in range(2)] == ["12.00", "0.00"]


@pytest.fixture
def overspent(home):
    add_envelopes(home, "Gifts", "Holiday", "Books")
    home.add("1050.00", "Salary")
    home.budget("2026-03", Home="900.00", Gifts="30.00", Holiday="100.00")
    set_target(home, "Holiday", "monthly", "100")
    schedule(home, "Rent", "Home", "-900", "2026-03-30")
    home.add("-45.00", "Food")
    home.add("-25.00", "Fun")
    return home


def test_cover_all_takes_what_is_best_spared_and_never_a_bills_money(overspent):
    before, preview = overspent.envelopes(), overspent.get(COVER)
    with chat(overspent) as call:
        text, covered = call("cover_overspending")
        after = overspent.envelopes(), overspent.month()["to_budget"]
        call("undo_change", change_id=covered["change_id"])
    assert covered["sources"] == preview["sources"]
    assert 'To Budget 20.00; "Gifts" 30.00; "Holiday" 20.00, whose target (100.00 a month) would slip by 20.00' in text
    assert after == ({"Home": "900.00", "Holiday": "80.00"}, "0.00")
    assert overspent.envelopes() == before
    overspent.add("-200.00", "Books")
    assert shares(overspent.post(COVER), "short_by") == [("Food", "0.00"), ("Fun", "0.00"), ("Books", "120.00")]


def test_cover_takes_the_amounts_that_are_given_and_the_rest_in_order(overspent):
    sources = [{"category": "Gifts"}, {"category": "Holiday"}, {"amount": "5"}]
    overspent.post(COVER, category="Food", sources=sources)
    assert overspent.items("/changes")[0]["summary"] == (
        'Covered "Food" 45.00 in 2026-03, from "Gifts" 30.00, "Holiday" 10.00, To Budget 5.00'
    )
    assert overspent.envelopes() == {"Home": "900.00", "Fun": "-25.00", "Holiday": "90.00"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sources": [{"category": "Gifts", "amount": "31"}]}, '"Gifts" has only 30.00'),
        ({"sources": [{"amount": "21"}]}, "To Budget has only 20.00"),
        ({"sources": [{"category": "Holiday", "amount": "71"}]}, "only 70.00 is missing"),
        ({"sources": [{"category": "Gifts"}, {"category": "gifts"}]}, "named twice"),
        ({"sources": [{"category": "Fun"}]}, "is being covered"),
        ({"sources": [{"category": "Salary"}]}, "income category"),
        ({"category": "Home", "sources": [{"category": "Salary"}]}, "income category"),
        ({"purchase": "5"}, "Name the category"),
        ({"category": "Fun", "overbudgeted": True}, "only one of"),
    ],
)
def test_a_cover_that_cannot_be_is_refused(overspent, fields, cause):
    assert cause in overspent.refuses(422, "POST", COVER, **fields)


def test_to_budget_below_zero_is_covered_from_several(overspent):
    overspent.budget("2026-03", Food="45.00", Fun="25.00")
    assert overspent.post(COVER, overbudgeted=True)["added"] == "50.00"
    assert (overspent.envelopes(), overspent.month()["to_budget"]) == ({"Home": "900.00", "Holiday": "80.00"}, "0.00")


def test_a_past_month_gives_only_what_was_not_spent_since(home):
    home.add("100.00", "Salary", "2026-02-01")
    home.budget("2026-02", Home="100.00")
    home.add("-50.00", "Food", "2026-02-05")
    home.add("-80.00", "Home")
    assert shares(home.post("/months/2026-02/cover"), "added", "short_by") == [("Food", "20.00", "30.00")]


def test_a_month_that_starts_on_payday_has_its_own_weeks_due_days_and_bills(home):
    home.patch("", month_start_day=25)
    home.add("2000.00", "Salary", "2026-03-25")
    set_target(home, "Food", "weekly", "50", weekdays=["FR"])
    set_target(home, "Fun", "monthly", "70", due_date="2026-01-10")
    schedule(home, "Rent", "Home", "-900", "2026-04-24")
    schedule(home, "Pay", "Salary", "2000", "2026-04-25")
    funded = home.post("/months/2026-04/funding")
    assert shares(funded, "added", "due_date") == [
        ("Home", "900.00", "2026-04-24"),
        ("Food", "250.00", "2026-03-27"),
        ("Fun", "70.00", "2026-04-10"),
    ]
    assert (funded["until_next_pay"]["days"], funded["until_next_pay"]["bills_due"]) == (31, "900.00")


def test_a_purchase_gets_only_the_part_of_to_budget_that_no_bill_or_overspending_needs(payday):
    payday.add("1000.00", "Salary")
    answer = payday.get("/categories/Food/affordability", amount="100")
    assert ([one["amount"] for one in answer["sources"]], answer["not_found"]) == (["30.00"], "70.00")


def test_a_bill_in_another_currency_is_funded_at_the_latest_rate(home):
    home.put("/rates/EUR/2026-03-20", rate="1.25")
    home.post("/accounts", name="Lisbon", currency="EUR")
    home.add("500.00", "Salary")
    schedule(home, "Storage", "Home", "-56", "2026-03-28", account="Lisbon")
    assert shares(home.get(FUNDING), "added") == [("Home", "70.00")]
    assert set_target(home, "Home", "schedules")["asks"] == "70.00"
    bill = {"kind": "monthly", "amount": "5", "due_date": "today", "pay_from": "Lisbon"}
    assert "another currency" in home.refuses(422, "PUT", "/categories/Fun/target", **bill)
