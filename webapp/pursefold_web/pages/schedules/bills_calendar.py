"""A budget's unpaid bills as an iCalendar file."""

import datetime as dt

from icalendar import Calendar, Event, vDuration, vText

from pursefold.core import clock
from pursefold.core.context import Context
from pursefold.domain.messages import Wording, message
from pursefold.domain.money import with_code
from pursefold.schedules.bills import bills_until

_AHEAD = dt.timedelta(days=366)
_MISSED_WITHIN = dt.timedelta(days=60)
_REFRESH_AFTER = dt.timedelta(hours=6)


def bills_calendar(context: Context, wording: Wording, shows_amounts: bool, schedules_url: str) -> bytes:
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//Pursefold//Bills//EN")
    for name in ("name", "x-wr-calname"):  # Most apps know only the second.
        calendar.add(name, vText(wording.word(message("Bills of {budget}", budget=context.budget.name))))
    calendar.add("refresh-interval", vDuration(_REFRESH_AFTER), {"VALUE": "DURATION"})
    for due, amount, schedule in bills_until(context, context.today + _AHEAD):
        if due < context.today - _MISSED_WITHIN:
            continue
        size = with_code(context.money(-amount), context.currency.code)
        with_amount = message("{schedule}: {amount}", schedule=schedule.name, amount=size)
        event = Event()
        # A budget that was restored from an archive has the same schedules' ids as its original.
        event.add("uid", f"{context.budget.id}-{schedule.id}-{due}@pursefold")
        event.add("dtstamp", clock.now())
        event.add("dtstart", due)
        event.add("dtend", due + dt.timedelta(days=1))
        event.add("summary", wording.word(with_amount) if shows_amounts else schedule.name)
        event.add("url", f"{schedules_url}/{schedule.id}")
        event.add("transp", "TRANSPARENT")  # A bill makes nobody busy.
        calendar.add_component(event)
    return bytes(calendar.to_ical())
