"""What a household asks in a chat. Each takes at most four calls, and the text holds every figure of the answer."""

import re

import pytest

from pursefold.execution.approval import approve_proposal, effect_of_proposal
from tests.support.automation import add_schedule, monthly
from tests.support.planning import add_envelopes, chat, set_target, targets


@pytest.fixture(autouse=True)
def _twenty_fifth_of_march(set_time):
    set_time("2026-03-25T12:00Z")


@pytest.fixture
def payday(home):
    add_envelopes(home, "Holiday")
    set_target(home, "Holiday", "by_date", "1200", due_date="2026-08-01")
    set_target(home, "Fun", "monthly", "700")
    set_target(home, "Food", "refill", "900", due_date="2026-03-28")
    set_target(home, "Home", "schedules")
    add_schedule(home, amount="-1800", recurrence=monthly("2026-03-27"))
    home.add("3200.00", "Salary", "2026-03-25")
    return home


def test_payday_is_previewed_and_then_funded(payday):
    with chat(payday) as call:
        preview, _ = call("fund_targets", dry_run=True)
        assert payday.envelopes() == {}
        text, _ = call("fund_targets")
    assert preview.startswith("A preview: nothing was changed.")
    assert preview.endswith(text)
    assert text.splitlines() == [
        "2026-03: +3200.00 for 3 envelopes, leaving 0.00 To Budget.",
        '"Home" +1800.00 to 1800.00',
        '"Food" +900.00 to 900.00',
        '"Fun" +500.00 to 500.00',
        'Left short, by 400.00 in all: "Fun" 200.00, "Holiday" 200.00.',
    ]


def test_payday_is_one_proposal_that_names_those_left_short(payday):
    person = payday.user.caller
    with chat(payday, "propose") as call:
        text, proposal = call("fund_targets")
    assert ('leaving short "Fun" by 200.00, "Holiday" by 200.00' in text, payday.envelopes()) == (True, {})
    seen = effect_of_proposal(person, payday.id, proposal["id"])
    approve_proposal(person, payday.id, proposal["id"], seen.fingerprint)
    assert payday.envelopes() == {"Home": "1800.00", "Food": "900.00", "Fun": "500.00"}


def test_one_undo_takes_back_the_whole_funding(payday):
    with chat(payday) as call:
        call("undo_change", change_id=call("fund_targets")[1]["change_id"])
    assert (payday.envelopes(), payday.month()["to_budget"]) == ({}, "3200.00")


def test_overspending_is_covered_from_another_envelope(home):
    add_envelopes(home, "Dining", "Holiday")
    home.add("500.00", "Salary")
    home.budget("2026-03", Dining="40.00", Holiday="300.00")
    home.add("-65.50", "Dining")
    with chat(home, toolset="chat") as call:
        text, _ = call("get_overview")
        under = re.search(r'Overspent: "Dining" -(\d+\.\d\d)', text)[1]
        text, _ = call("transfer_between_categories", **{"from": "Holiday", "to": "Dining", "amount": under})
    assert "Moved 25.50" in text
    assert re.search(r'"Holiday" .*balance 274.50; "Dining" .*balance 0.00. To Budget is 160.00', text)


def test_the_card_can_be_paid_in_full_or_the_shortfall_is_named(home):
    add_envelopes(home, "Old debt", "Interest")
    home.post("/accounts", name="Visa")
    home.add("1500.00", "Salary")
    home.budget("2026-03", Food="400.00", Interest="12.00")
    home.add("-340.00", "Food", account="Visa")
    with chat(home, "read") as call:
        text, _ = call("get_card_coverage", account="visa")
        assert text == '"Visa" owes 340.00, of which the envelopes cover 340.00: it can be paid in full.'
        home.put("/months/2026-01/categories/Old debt/carryover", enabled=True)
        home.add("-800.00", "Old debt", "2026-01-02", "Visa")
        home.add("-12.00", "Interest", account="Visa")
        home.budget("2026-03", **{"Old debt": "150.00"})
        text, _ = call("get_card_coverage", account="visa")
        assert "owes 1152.00, of which the envelopes cover 502.00: short by 650.00." in text
        assert '"Old debt" -650.00' in text
        home.post("/transfers", from_account="Checking", to_account="Visa", amount="502.00")
        text, _ = call("get_card_coverage")
        assert "owes 650.00, of which the envelopes cover 0.00" in text
    assert home.month()["spent"] == "-352.00"


def test_what_work_owes_is_one_sum_with_its_transactions(home):
    add_envelopes(home, "Work travel")
    home.add("1000.00", "Salary", "2026-02-01")
    home.put("/months/2026-02/categories/Work travel/carryover", enabled=True)
    rows = [home.add(amount, "Work travel", "2026-02-09", tags=["trip"]) for amount in ("-260.00", "-152.00")]
    with chat(home, "read", toolset="chat") as call:
        for repaid, owed in ((None, "-412.00"), ("300.00", "-112.00"), ("112.00", "0.00")):
            if repaid:
                rows.append(home.add(repaid, "Work travel", "2026-03-23", tags=["trip"]))
            text, _ = call("get_transactions", category="work")
            assert f"net total of {owed}" in text
            assert all(row["id"] in text for row in rows)
            assert home.month()["to_budget"] == "1000.00"


def test_a_yearly_bill_is_set_in_one_call_and_saved_for_to_the_cent(home, set_time):
    add_envelopes(home, "Insurance")
    home.add("5000.00", "Salary", "2026-01-01")
    set_time("2026-01-10T12:00Z")
    with chat(home) as call:
        bill = {"amount": 1000, "due_date": "15 June", "repeat_months": 12, "pay_from": "Checking", "payee": "Insurer"}
        text, _ = call("set_target", category="Insurance", kind="by_date", **bill)
        assert "asks 166.67" in text
        assert 'The schedule "Insurance" pays -1000.00 every year from 2026-06-15.' in text
        call("fund_targets")
        assert "no target is behind" in call("get_targets")[0]
        set_time("2026-03-10T12:00Z")
        text, _ = call("get_targets")
        assert "1 of 1 target behind, by 208.34 in all" in text
        assert re.search('"Insurance".*behind by 208.34', text)
    for month in ("2026-03", "2026-04", "2026-05", "2026-06"):
        home.post(f"/months/{month}/funding")
    assert home.envelopes(month="2026-06") == {"Insurance": "1000.00"}
    home.post("/schedules/Insurance/post")
    assert [targets(home, "short_by", month)["Insurance"] for month in ("2026-06", "2026-07")] == ["0.00", "83.34"]


def test_a_bicycle_is_judged_by_its_envelope_and_nothing_is_written(home):
    add_envelopes(home, "Holiday")
    home.post("/accounts", name="Pension", off_budget=True, starting_balance="90000")
    home.add("1850.00", "Salary")
    home.budget("2026-03", Fun="320.00", Food="60.00", Home="900.00", Holiday="550.00")
    set_target(home, "Holiday", "by_date", "3300", due_date="2026-08-01")
    add_schedule(home, recurrence=monthly("2026-03-30"))
    add_schedule(home, name="Gym", payee="Gym", category="Fun", amount="-45", recurrence=monthly("2026-03-28"))
    home.add("-18.40")
    version = home.version()
    with chat(home) as call:
        text, _ = call("can_afford", category="Fun", amount=450)
        assert call("can_afford", category="Fun", amount=275)[0].startswith("Yes: 0.00 would be left.")
        assert "no money anywhere for the other 95.00" in call("can_afford", category="Fun", amount=1000)[0]
    assert text.splitlines() == [
        'No: short by 175.00. "Fun" holds 320.00, less 45.00 of bills due by 2026-04-24, so 275.00 is free for 450.00.',
        'Those bills: "Gym" -45.00 on 2026-03-28.',
        'It could come from: To Budget 20.00; "Food" 60.00; "Holiday" 95.00, whose target (3300.00 by 2026-08-01) '
        "would slip by 95.00.",
        "Uncategorized, and so in no envelope yet: 1 transaction, money out -18.40.",
    ]
    assert home.version() == version
    home.post("/months/2026-03/moves", **{"from": "Holiday", "to": "Fun", "amount": "95.00"})
    assert targets(home, "short_by") == {"Holiday": "95.00"}


def test_checking_lasts_until_payday_and_a_paid_bill_is_not_counted_again(home):
    home.add("1200.00", "Salary")
    add_schedule(home, recurrence=monthly("2026-04-01"))
    add_schedule(home, name="Phone", payee="Telco", amount="-35", recurrence=monthly("2026-03-26"))
    add_schedule(home, name="Power", payee="Grid", amount="-82.40", approximate=True, recurrence=monthly("2026-04-06"))
    add_schedule(home, name="Pay", payee="Work", category="Salary", amount="3200", recurrence=monthly("2026-04-10"))
    home.add("-35.00", date="today", payee="Telco")
    with chat(home, "read") as call:
        text, _ = call("forecast_balance", account="Checking")
    assert "never goes below zero" in text
    assert "Lowest before 3200.00 comes in on 2026-04-10: 182.60 on 2026-04-06, after -982.40 out" in text
    assert '2026-04-01 "Rent" -900.00 (scheduled); the day ends at 265.00' in text
    assert "Phone" not in text
    assert re.search('Assumed: The scheduled line counts only .*"Power" varies', text)


@pytest.mark.parametrize(
    ("month", "sentences"),
    [
        (
            "2026-02",
            [
                "2026-02: income 3000.00, spent -1400.00, saved 1600.00 (53.3% of income).",
                'Largest changes: "Food" spent -500.00, before -350.00 (150.00 more); '
                '"Fun" spent 0.00, before -80.00 (80.00 less).',
            ],
        ),
        (
            "2026-03",
            [
                "2026-03 (unfinished): income 3000.00, spent -420.00, saved 2580.00 (86.0% of income).",
                "Spending from 2026-03-01 to 2026-03-25 against 2026-02-01 to 2026-02-25: 80.00 less.",
                'Largest changes: "Food" spent -420.00, before -500.00 (80.00 less).',
            ],
        ),
    ],
)
def test_the_monthly_review_never_takes_a_month_under_way_as_whole(home, month, sentences):
    for one, food in (("2026-01", "-350.00"), ("2026-02", "-500.00"), ("2026-03", "-420.00")):
        home.add("3000.00", "Salary", f"{one}-01")
        home.add(food, "Food", f"{one}-12")
        home.add("-500.00", date=f"{one}-02", payee="Savings")
    for day in ("2026-01-28", "2026-02-28"):
        home.add("-900.00", "Home", day)
    home.add("-80.00", "Fun", "2026-01-15")
    with home.agent("read") as agent:
        script = agent.ask("get_prompt", "monthly-review", {"month": month}).messages[0].content.text
    with chat(home, "read") as call:
        text, _ = call("get_overview", month=month)
    assert "get_overview" in script
    assert set(sentences) <= set(text.splitlines())
