"""Reading the dates and months that callers send: ISO text or, given today's date, English and Spanish words."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from dateutil.relativedelta import relativedelta

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message, joined, message
from pursefold.domain.months import CALENDAR_MONTHS, BudgetCalendar, Month, add_months
from pursefold.domain.text import name_key

_Steps = dict[tuple[str, ...], relativedelta]
# Gives the year for words that name none, from today's date, the month's number and any day of the month.
YearChoice = Callable[[date, int, int | None], int]

# Keys are as `_words` leaves them: in lower case, with no accents and no articles.
_NAMED_DAYS: _Steps = {
    ("today", "hoy"): relativedelta(),
    ("yesterday", "ayer"): relativedelta(days=-1),
    ("day before yesterday", "anteayer", "antier"): relativedelta(days=-2),
    ("tomorrow", "manana"): relativedelta(days=1),
    ("last week", "semana pasada"): relativedelta(weeks=-1),
    ("next week", "proxima semana", "semana que viene"): relativedelta(weeks=1),
}
_NAMED_MONTHS: _Steps = {
    ("this month", "este mes"): relativedelta(),
    ("last month", "mes pasado"): relativedelta(months=-1),
    ("next month", "proximo mes", "mes que viene"): relativedelta(months=1),
}
_NAMED_YEARS: _Steps = {
    ("this year", "este ano"): relativedelta(),
    ("last year", "ano pasado"): relativedelta(years=-1),
    ("next year", "proximo ano", "ano que viene"): relativedelta(years=1),
}
_NAMED_QUARTERS: _Steps = {
    ("this quarter", "este trimestre"): relativedelta(),
    ("last quarter", "trimestre pasado"): relativedelta(months=-3),
    ("next quarter", "proximo trimestre", "trimestre que viene"): relativedelta(months=3),
}
_NAMED_WEEKS: _Steps = {
    ("this week", "esta semana"): relativedelta(),
    ("last week", "semana pasada"): relativedelta(weeks=-1),
    ("next week", "proxima semana", "semana que viene"): relativedelta(weeks=1),
}
_DAY_UNITS: _Steps = {
    ("day", "days", "dia", "dias"): relativedelta(days=1),
    ("week", "weeks", "semana", "semanas"): relativedelta(weeks=1),
}
_MONTH_UNITS: _Steps = {
    ("month", "months", "mes", "meses"): relativedelta(months=1),
    ("year", "years", "ano", "anos"): relativedelta(years=1),
}
_MONTH_NAMES = (
    ("january", "enero"),
    ("february", "febrero"),
    ("march", "marzo"),
    ("april", "abril"),
    ("may", "mayo"),
    ("june", "junio"),
    ("july", "julio"),
    ("august", "agosto"),
    ("september", "septiembre"),
    ("october", "octubre"),
    ("november", "noviembre"),
    ("december", "diciembre"),
)
_MONTH_NUMBERS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAY_NAMES = (
    ("monday", "mon", "lunes"),
    ("tuesday", "tue", "tues", "martes"),
    ("wednesday", "wed", "miercoles"),
    ("thursday", "thu", "thurs", "jueves"),
    ("friday", "fri", "viernes"),
    ("saturday", "sat", "sabado"),
    ("sunday", "sun", "domingo"),
)
_WEEKDAY_NUMBERS = {name: number for number, names in enumerate(_WEEKDAY_NAMES) for name in names}
_DATE, _MONTH, _QUARTER, _YEAR = message("date"), message("month"), message("quarter"), message("year")
_FILLERS = {"the", "of", "el", "la", "los", "las", "de", "del"}
_DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_LATEST = "(?:last|past|ultimos|ultimas) (.+)"
_EDGES = {"start": 0, "beginning": 0, "inicio": 0, "principio": 0, "end": 1, "fin": 1}  # of a period's two days
_CURRENT = {
    **{unit: f"this {unit}" for unit in ("week", "month", "quarter", "year")},
    "semana": "this week",
    "mes": "this month",
    "trimestre": "this quarter",
    "ano": "this year",
}
_ONE = {"a", "one", "un", "una"}


def this_year(today: date, month: int, day: int | None) -> int:
    return today.year


def year_to_write_in(today: date, month: int, day: int | None) -> int:
    """This year if that is the nearest, or the next if the date is just ahead. Anything else would be a guess."""
    months_ahead = month - today.month
    if -6 < months_ahead <= 6:
        return today.year
    # A budget is planned some months ahead, while a transaction is rarely entered early.
    if months_ahead + 12 <= (3 if day is None else 1):
        return today.year + 1
    name, earlier = message(_MONTH_NAMES[month - 1][0].title()), today.year - (months_ahead > 0)
    raise InvalidInput(
        "That could be {name} {earlier} or {name} {later}. Give the year too.",
        name=joined([str(day or ""), name]),
        earlier=earlier,
        later=earlier + 1,
    )


def first_from(first: date, calendar: BudgetCalendar = CALENDAR_MONTHS) -> YearChoice:
    """For what can only lie ahead, such as a deadline. `calendar` is for words that name a whole month."""

    def year(today: date, month: int, day: int | None) -> int:
        earliest = _name_of_month(calendar, first) if day is None else first
        return earliest.year + ((month, day or 1) < (earliest.month, earliest.day))

    return year


def parse_day(
    text: str, today: date | None = None, year: YearChoice = this_year, calendar: BudgetCalendar = CALENDAR_MONTHS
) -> date:
    with _in_calendar(text, _DATE):
        if match := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text.strip(), re.ASCII):
            return _within_limits(text, _DATE, date(*map(int, match.groups())))
        if today and (day := _day_in_words(_words(text), calendar, today, year)):
            return _within_limits(text, _DATE, day)
    if not today:
        raise InvalidInput("{text:q} is not a date. Write it as YYYY-MM-DD.", text=text)
    raise InvalidInput(
        "{text:q} is not a date. Write it as YYYY-MM-DD, "
        'or in words such as "yesterday", "3 days ago", "5 March 2026" or "ayer".',
        text=text,
    )


def parse_month(text: str, calendar: BudgetCalendar, today: date | None = None, year: YearChoice = this_year) -> Month:
    if month := month_named(text, calendar, today, year):
        return month
    if not today:
        raise InvalidInput("{text:q} is not a month. Write it as YYYY-MM.", text=text)
    raise InvalidInput(
        "{text:q} is not a month. Write it as YYYY-MM, "
        'or in words such as "last month", "March 2026" or "hace 3 meses".',
        text=text,
    )


def month_named(text: str, calendar: BudgetCalendar, today: date | None, year: YearChoice = this_year) -> Month | None:
    """None for text that does not read as a month."""
    with _in_calendar(text, _MONTH):
        if match := re.fullmatch(r"(\d{4})-(\d\d)", text.strip(), re.ASCII):
            return _within_limits(text, _MONTH, date(int(match[1]), int(match[2]), 1)).strftime("%Y-%m")
        if today and (day := _month_in_words(_words(text), calendar, today, year)):
            return _within_limits(text, _MONTH, day).strftime("%Y-%m")
    return None


def period_named(
    text: str, calendar: BudgetCalendar, today: date, year: YearChoice = this_year
) -> tuple[date, date] | None:
    """The first and the last day of a week, a month, a quarter or a year, or of words such as "the last 30 days"."""
    if month := month_named(text, calendar, today, year):
        return calendar.first_day(month), calendar.last_day(month)
    words = _words(text)
    unit = "year" if words == "ytd" else words.removesuffix(" to date")
    if unit != words and unit in _CURRENT and (period := period_named(_CURRENT[unit], calendar, today)):
        return period[0], today
    with _in_calendar(text, _DATE):
        if day := _relative(words, today, _NAMED_WEEKS, {}):
            monday = day - relativedelta(days=day.weekday())
            return monday, monday + relativedelta(days=6)
        if day := _quarter_in_words(words, _name_of_month(calendar, today), year):
            first = CALENDAR_MONTHS.month_of(_within_limits(text, _QUARTER, day))
            return calendar.first_day(first), calendar.last_day(add_months(first, 2))
        is_year = re.fullmatch(r"\d{4}", words, re.ASCII)
        if (
            day := date(int(words), 1, 1)
            if is_year
            else _relative(words, _name_of_month(calendar, today), _NAMED_YEARS, {})
        ):
            named = _within_limits(text, _YEAR, day).year
            return calendar.first_day(f"{named}-01"), calendar.last_day(f"{named}-12")
        latest = re.fullmatch(_LATEST, words)
        if day := _relative(f"{latest[1]} ago", today, {}, _DAY_UNITS | _MONTH_UNITS) if latest else None:
            return _within_limits(text, _DATE, day), today
    return None


def latest_months(text: str, calendar: BudgetCalendar, today: date) -> tuple[date, date] | None:
    """Words such as "the last 12 months", of which this one is the last. "The last 12 whole months" end before it."""
    words = _words(text)
    latest, this_month = re.fullmatch(_LATEST, words.replace(" whole ", " ")), _name_of_month(calendar, today)
    this_month -= relativedelta(months=int(" whole " in words))
    with _in_calendar(text, _DATE):
        before = _relative(f"{latest[1]} ago", this_month, {}, _MONTH_UNITS) if latest else None
        if not before or before == this_month:
            return None
        first = _within_limits(text, _DATE, before + relativedelta(months=1))
    return calendar.first_day(CALENDAR_MONTHS.month_of(first)), calendar.last_day(CALENDAR_MONTHS.month_of(this_month))


def _words(text: str) -> str:
    return " ".join(word for word in name_key(text.replace(",", " ")).split() if word not in _FILLERS)


def _day_in_words(words: str, calendar: BudgetCalendar, today: date, year: YearChoice) -> date | None:
    match = re.fullmatch(rf"{_DAY_OF_MONTH} (?P<month>[a-z]+)(?: (?P<year>\d{{4}}))?", words, re.ASCII)
    match = match or re.fullmatch(rf"(?P<month>[a-z]+) {_DAY_OF_MONTH}(?: (?P<year>\d{{4}}))?", words, re.ASCII)
    if match and match["month"] in _MONTH_NUMBERS:
        month, day = _MONTH_NUMBERS[match["month"]], int(match["day"])
        return date(int(match["year"] or year(today, month, day)), month, day)
    edge, _, name = words.partition(" ")
    if edge in _EDGES and (period := period_named(_CURRENT.get(name, name), calendar, today, year)):
        return period[_EDGES[edge]]
    return _weekday_in_words(words, today, year) or _relative(words, today, _NAMED_DAYS, _DAY_UNITS | _MONTH_UNITS)


def _weekday_in_words(words: str, today: date, year: YearChoice) -> date | None:
    """Last and next are never today, and this one is in the week from Monday."""
    match words.split():
        case ["last", name] | [name, "pasado"] if name in _WEEKDAY_NUMBERS:
            return today + relativedelta(days=-7, weekday=_WEEKDAY_NUMBERS[name])
        case ["next" | "proximo", name] | [name, "que", "viene"] if name in _WEEKDAY_NUMBERS:
            return today + relativedelta(days=1, weekday=_WEEKDAY_NUMBERS[name])
        case ["this" | "este", name] if name in _WEEKDAY_NUMBERS:
            return today + relativedelta(days=_WEEKDAY_NUMBERS[name] - today.weekday())
        case [name] if name in _WEEKDAY_NUMBERS:
            latest = today + relativedelta(days=-6, weekday=_WEEKDAY_NUMBERS[name])
            if year is this_year or latest == today:  # A search looks back, and a write never guesses.
                return latest
            weekday = message(_WEEKDAY_NAMES[latest.weekday()][0].title())
            raise InvalidInput('Say which you mean: "last {weekday}" or "next {weekday}".', weekday=weekday)
    return None


def _quarter_in_words(words: str, this_month: date, year: YearChoice) -> date | None:
    """The 1st of the calendar month for which its first month is named."""
    match = re.fullmatch(r"[qt](?P<number>\d)(?: (?P<year>\d{4}))?", words, re.ASCII)
    match = match or re.fullmatch(r"(?P<year>\d{4})[ -]?[qt](?P<number>\d)", words, re.ASCII)
    if match:
        first = date(this_month.year, 3 * int(match["number"]) - 2, 1)
        return first.replace(year=int(match["year"] or year(this_month, first.month + 2, None)))
    return _relative(words, this_month - relativedelta(months=(this_month.month - 1) % 3), _NAMED_QUARTERS, {})


def _month_in_words(words: str, calendar: BudgetCalendar, today: date, year: YearChoice) -> date | None:
    this_month = _name_of_month(calendar, today)
    match = re.fullmatch(r"([a-z]+)(?: (\d{4}))?", words, re.ASCII)
    if match and match[1] in _MONTH_NUMBERS:
        month = _MONTH_NUMBERS[match[1]]
        return date(int(match[2] or year(this_month, month, None)), month, 1)
    return _relative(words, this_month, _NAMED_MONTHS, _MONTH_UNITS)


def _name_of_month(calendar: BudgetCalendar, day: date) -> date:
    """The 1st of the calendar month for which the day's month is named."""
    return CALENDAR_MONTHS.first_day(calendar.month_of(day))


def _relative(words: str, today: date, named: _Steps, units: _Steps) -> date | None:
    for spellings, step in named.items():
        if words in spellings:
            return today + step
    match words.split():
        case [count, unit, "ago"] | ["hace", count, unit]:
            direction = -1
        case ["in" | "en", count, unit]:
            direction = 1
        case _:
            return None
    for spellings, step in units.items():
        if unit in spellings and (count in _ONE or re.fullmatch(r"\d{1,6}", count, re.ASCII)):
            return today + step * (direction * (1 if count in _ONE else int(count)))
    return None


@contextmanager
def _in_calendar(text: str, kind: Message) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError):
        raise InvalidInput("The {kind} {text:q} does not exist in the calendar.", kind=kind, text=text) from None


def _within_limits(text: str, kind: Message, day: date) -> date:
    if not limits.FIRST_DAY <= day <= limits.LAST_DAY:
        raise InvalidInput(
            "The {kind} {text:q} is outside {first} to {last}.",
            kind=kind,
            text=text,
            first=limits.FIRST_DAY.year,
            last=limits.LAST_DAY.year,
        )
    return day
