import calendar
from datetime import date, timedelta
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.errors import InvalidInput
from pursefold.domain.recurrence import WEEKDAYS, Pattern, Recurrence


def first_dates(start, *settings, since=None, **more):
    recurrence = Recurrence(date.fromisoformat(start), *settings, **more)
    return " ".join(map(str, islice(recurrence.dates(date.fromisoformat(since or "1900-01-01")), 4)))


def test_a_late_day_falls_on_a_short_months_last_day_and_comes_back():
    assert first_dates("2027-12-31", "monthly") == "2027-12-31 2028-01-31 2028-02-29 2028-03-31"
    assert first_dates("2027-01-30", "monthly") == "2027-01-30 2027-02-28 2027-03-30 2027-04-30"
    assert first_dates("2028-02-29", "yearly", since="2029-03-01") == "2030-02-28 2031-02-28 2032-02-29 2033-02-28"


def test_patterns_replace_the_starts_day_and_a_shared_date_counts_once():
    last_friday_and_day = (Pattern(-1, "FR"), Pattern(-1))
    found = first_dates("2027-03-27", "monthly", patterns=last_friday_and_day, count=3)
    assert found == "2027-03-31 2027-04-30 2027-05-28"


def test_a_weekend_move_may_cross_a_month_and_shifts_no_later_date():
    assert first_dates("2027-05-01", "monthly", weekend="before", count=2) == "2027-04-30 2027-06-01"
    assert first_dates("2027-04-30", "daily", weekend="after") == "2027-04-30 2027-05-03 2027-05-04 2027-05-05"


def test_dates_stop_at_the_end_of_the_calendar_or_never_begin():
    assert first_dates("1900-01-01", "daily", since="2200-12-30") == "2200-12-30 2200-12-31"
    assert first_dates("2027-02-01", "monthly", 48, (Pattern(5, "MO"),)) == ""


@pytest.mark.parametrize(
    "make",
    [
        lambda start: Recurrence(start, "daily", 0),
        lambda start: Recurrence(start, "daily", count=5_001),
        lambda start: Recurrence(start, "daily", count=2, until=start),
        lambda start: Recurrence(start, "weekly", patterns=(Pattern(1),)),
        lambda _: Pattern(32),
        lambda _: Pattern(0),
        lambda _: Pattern(6, "MO"),
    ],
)
def test_what_cannot_be_is_refused(make):
    with pytest.raises(InvalidInput):
        make(date(2027, 1, 1))


def falls_on(recurrence, day):
    """The definition, one day at a time."""
    start, length = recurrence.start, calendar.monthrange(day.year, day.month)[1]
    if recurrence.frequency in ("daily", "weekly"):
        return (day - start).days % (recurrence.interval * (7 if recurrence.frequency == "weekly" else 1)) == 0
    months = (day.year - start.year) * 12 + day.month - start.month
    if months % (recurrence.interval * (12 if recurrence.frequency == "yearly" else 1)):
        return False
    places = ((day.day + 6) // 7, -((length - day.day) // 7 + 1))
    return any(
        WEEKDAYS[day.weekday()] == one.weekday and one.nth in places
        if one.weekday
        else day.day in (min(one.nth, length), length + 1 + one.nth)
        for one in recurrence.patterns or [Pattern(start.day)]
    )


@st.composite
def recurrences(draw):
    frequency = draw(st.sampled_from(["daily", "weekly", "monthly", "monthly", "yearly"]))
    patterns = st.builds(Pattern, st.sampled_from([-2, -1, 1, 15, 29, 30, 31])) | st.builds(
        Pattern, st.sampled_from([-2, -1, 1, 3, 5]), st.sampled_from(WEEKDAYS)
    )
    return Recurrence(
        draw(st.dates(date(2027, 1, 1), date(2028, 12, 31))),
        frequency,
        draw(st.integers(1, 3)),
        tuple(draw(st.lists(patterns, max_size=3))) if frequency == "monthly" else (),
        draw(st.sampled_from([None, "before", "after"])),
        **draw(st.sampled_from([{}, {"count": 7}, {"until": date(2029, 6, 30)}])),
    )


@given(recurrences(), st.dates(date(2026, 12, 1), date(2030, 1, 1)))
def test_any_window_agrees_with_a_walk_over_every_day(recurrence, first):
    last = first + timedelta(400)
    days = [recurrence.start + timedelta(passed) for passed in range(1600)]
    unmoved = [day for day in days if falls_on(recurrence, day) and day <= (recurrence.until or day)]
    shifts = {"before": {5: -1, 6: -2}, "after": {5: 2, 6: 1}, None: {}}[recurrence.weekend]
    moved = {day + timedelta(shifts.get(day.weekday(), 0)) for day in unmoved[: recurrence.count]}
    stored = Recurrence.from_json(recurrence.to_json())
    assert list(stored.dates(first, last)) == sorted(day for day in moved if first <= day <= last)
