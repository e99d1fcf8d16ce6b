import random
from datetime import date, timedelta

import pytest
from dateutil.relativedelta import relativedelta

from pursefold.domain.repeats import Charge, find_series

TODAY = date(2026, 3, 10)
MONTH = relativedelta(months=1)


def run_of(step, amounts, last=date(2026, 3, 5)):
    return [Charge(last - step * (len(amounts) - 1 - at), amount, f"{at}") for at, amount in enumerate(amounts)]


def found(*runs):
    series = find_series(sorted(charge for run in runs for charge in run), TODAY)
    return sorted((one.cadence.per_year, one.amount, one.varies, len(one.price_changes)) for one in series)


@pytest.mark.parametrize(
    ("step", "per_year"),
    [
        *((timedelta(days=days), per_year) for days, per_year in ((7, 52), (14, 26), (28, 13))),
        *((MONTH * months, 12 // months) for months in (1, 2, 3, 6, 12)),
    ],
)
def test_each_beat_is_told_from_the_others(step, per_year):
    assert found(run_of(step, [-999] * 6)) == [(per_year, -999, False, 0)]


def test_two_charges_show_a_year_but_no_month():
    assert found(run_of(MONTH * 12, [-9000, -9900])) == [(1, -9900, False, 1)]
    assert found(run_of(MONTH, [-999] * 2)) == []


def test_a_skipped_month_does_not_hide_a_subscription():
    run = run_of(MONTH, [-999] * 9)
    assert found(run[:4], run[5:]) == [(12, -999, False, 0)]


def test_a_bill_that_varies_has_a_mean_and_no_price_change():
    assert found(run_of(MONTH, [-8000, -9500, -7000, -6100, -9400, -8000])) == [(12, -8000, True, 0)]


def test_two_subscriptions_are_found_among_a_shops_other_charges():
    rng = random.Random(1)
    shopping = [Charge(TODAY - timedelta(rng.randrange(365)), -rng.randrange(2000, 9000), "") for _ in range(60)]
    music, storage = run_of(MONTH, [-999] * 8 + [-1099] * 4), run_of(MONTH, [-299] * 12, date(2026, 2, 21))
    assert found(shopping, music, storage) == [(12, -1099, False, 1), (12, -299, False, 0)]


@pytest.mark.parametrize("seed", range(20))
def test_weekly_and_chance_shopping_are_no_subscription(seed):
    rng = random.Random(seed)
    assert found(run_of(timedelta(days=7), [-rng.randrange(4000, 9000) for _ in range(50)])) == []
    assert found([Charge(TODAY - timedelta(rng.randrange(900)), -rng.randrange(9000), "") for _ in range(40)]) == []


@pytest.mark.parametrize(("last", "lapsed"), [(date(2026, 1, 28), False), (date(2026, 1, 24), True)])
def test_a_charge_has_lapsed_only_when_it_is_well_overdue(last, lapsed):
    (series,) = find_series(run_of(MONTH, [-999] * 4, last), TODAY)
    assert series.has_lapsed(TODAY) is lapsed
