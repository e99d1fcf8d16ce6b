from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.coverage import Fund, in_proportion, raise_money, shortfalls_by_card
from pursefold.domain.months import BudgetCalendar, add_months
from pursefold.domain.targets import Cost, EnvelopeMonth, TargetKind, TargetTerms, ask_of, share_out

sizes = st.integers(0, 10**9)
CALENDAR = BudgetCalendar()
YEARLY = TargetTerms(TargetKind.BY_DATE, 1000_00, due_date=date(2026, 6, 15), repeat_months=12)


@given(st.integers(1, 10**9), st.lists(st.booleans(), max_size=30), st.booleans())
def test_saving_by_a_date_arrives_exactly_whatever_months_were_missed(amount, funded, from_a_schedule):
    due, saved = CALENDAR.last_day(add_months("2026-01", len(funded))), 0
    terms = (
        TargetTerms(TargetKind.SCHEDULES) if from_a_schedule else TargetTerms(TargetKind.BY_DATE, amount, due_date=due)
    )
    for offset, is_funded in enumerate([*funded, True]):
        saved += (
            is_funded
            * ask_of(
                terms,
                add_months("2026-01", offset),
                EnvelopeMonth(saved, costs=[Cost(due, amount, rare=True)]),
                CALENDAR,
            ).amount
        )
    assert saved == amount


@pytest.mark.parametrize(
    ("month", "envelope", "asks", "due"),
    [
        ("2026-06", EnvelopeMonth(900_00, -1000_00), 100_00, date(2026, 6, 15)),
        ("2026-06", EnvelopeMonth(0, 0, spent_last_month=-1000_00), 0, date(2026, 6, 15)),
        ("2026-07", EnvelopeMonth(0, 0, spent_last_month=-1000_00), 83_34, date(2027, 6, 15)),
        ("2026-07", EnvelopeMonth(1000_00, -1000_00), 0, date(2027, 6, 15)),
        ("2126-06", EnvelopeMonth(), 1000_00, date(2126, 6, 15)),
    ],
    ids=["paid on time", "paid a month early", "the next round", "paid late", "a century on"],
)
def test_a_repeating_target_asks_once_for_each_round(month, envelope, asks, due):
    assert ask_of(YEARLY, month, envelope, CALENDAR) == (asks, due)


def test_a_due_day_that_a_month_lacks_is_its_last():
    quarterly = TargetTerms(TargetKind.BY_DATE, 90, due_date=date(2025, 8, 31), repeat_months=3)
    assert [
        ask_of(quarterly, month, EnvelopeMonth(), CALENDAR).due.day for month in ("2025-11", "2026-02", "2026-05")
    ] == [
        30,
        28,
        31,
    ]
    assert (
        ask_of(
            TargetTerms(TargetKind.MONTHLY, 5, due_date=date(2026, 1, 31)), "2026-02", EnvelopeMonth(), CALENDAR
        ).due.day
        == 28
    )


@given(st.integers(-100, 10**10), st.lists(sizes))
def test_sharing_out_spends_all_that_it_can_and_skips_nobody(money, needs):
    shares = share_out(money, needs)
    assert sum(shares) == min(max(money, 0), sum(needs))
    first_short = next((at for at, need in enumerate(needs) if shares[at] < need), len(needs))
    assert shares[:first_short] == needs[:first_short]
    assert not any(shares[first_short + 1 :])


@given(sizes, st.dictionaries(st.sampled_from("abcd"), sizes), st.dictionaries(st.sampled_from("abcd"), sizes))
def test_no_cent_of_a_shortfall_is_lost_and_no_card_lacks_more_than_it_owes(shortfall, owed, caused):
    by_cause = shortfalls_by_card(owed, {"food": shortfall // 3, "fun": shortfall - shortfall // 3}, {"fun": caused})
    for parts in (in_proportion(shortfall, owed), Counter({card: one.total() for card, one in by_cause.items()})):
        assert parts.total() == min(shortfall, sum(owed.values()))
        assert all(0 <= part <= owed[card] for card, part in parts.items())


def test_no_target_slips_while_there_is_spare_money():
    funds = [Fund("holiday", 10, 500), Fund("fun", 30, 0)]
    assert raise_money(40, funds) == [("holiday", 10, 0), ("fun", 30, 0)]
    assert raise_money(100, funds) == [("fun", 30, 0), ("holiday", 70, 60)]
