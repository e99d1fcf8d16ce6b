"""Amounts and dates as one locale writes them. The dashboard's words stay English."""

import datetime as dt
import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton, format_time
from babel.numbers import get_decimal_symbol, get_group_symbol

_BEFORE_A_PAIR = re.compile(r"(?<=\d)(?=(?:\d\d)+,)")  # 1234,567 becomes 12,34,567.
_LONGEST_TAG = 35
_MOST_LANGUAGES = 10
_IN_A_SUMMARY = re.compile(
    r"""
    "(?: [^"\\] | \\. )*"?  # A user's own text, which stays as it is.
    | (?<! [\w.,-] ) (?: (?P<month> \d{4}-\d\d ) (?P<day> -\d\d )? | (?P<amount> -?\d{1,18}\.\d{2,4} ) ) (?! \w )
    """,
    re.VERBOSE | re.ASCII,
)


class PageLocale:
    """Always in the digits 0 to 9, and with marks and groups that can be typed back."""

    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self.tag = str(locale).replace("_", "-")
        group, decimal = get_group_symbol(locale), get_decimal_symbol(locale)
        self.group_mark, self.decimal_mark = (group, decimal) if group.isascii() or group.isspace() else (",", ".")
        self._groups_in_lakhs = locale.decimal_formats[None].grouping == (3, 2)
        self._marks = str.maketrans(",.", self.group_mark + self.decimal_mark)

    def money(self, amount: Decimal) -> str:
        """With grouping, all the decimals that it came with, and a minus sign as wide as a digit.

        Babel's own formatting is slower, and drops the apostrophes of 1'234.50.
        """
        digits = f"{abs(amount):,f}"
        if self._groups_in_lakhs:
            digits = _BEFORE_A_PAIR.sub(",", digits.replace(",", "", digits.count(",") - 1))
        digits = digits.translate(self._marks)
        return f"\N{MINUS SIGN}{digits}" if amount < 0 else digits

    def day(self, date: dt.date) -> str:
        return _medium_date(date.year, date.month, date.day, self._locale)

    def date(self, date: dt.date, skeleton: str) -> str:
        """`skeleton` names the parts as CLDR does, such as yMMMM for a year and a month's full name."""
        return format_skeleton(skeleton, date, locale=self._locale)

    def time(self, moment: dt.datetime) -> str:
        return format_time(moment.time(), "short", locale=self._locale)

    def summary(self, text: str) -> str:
        """A change's summary is stored once for all readers, with ISO dates and decimal points."""
        return _IN_A_SUMMARY.sub(self._rewritten, text)

    def _rewritten(self, found: re.Match[str]) -> str:
        if found["amount"]:
            return self.money(Decimal(found["amount"]))
        with suppress(ValueError):
            if found["day"]:
                return self.day(dt.date.fromisoformat(found[0]))
            if found["month"]:
                return self.date(dt.date.fromisoformat(f"{found[0]}-01"), "yMMMM")
        return found[0]


INTERNATIONAL_ENGLISH = PageLocale(Locale("en", "001"))


@lru_cache(maxsize=256)
def locale_named(tag: str) -> PageLocale | None:
    """By a tag such as de-CH. With a region that is unknown, its language decides."""
    for name in (tag, tag.partition("-")[0]):
        with suppress(ValueError, UnknownLocaleError):
            return PageLocale(Locale.parse(name, sep="-"))
    return None


def preferred_locale(accept_language: str) -> PageLocale:
    """The first known language of the header, which browsers send in order of preference."""
    tags = (part.partition(";")[0].strip()[:_LONGEST_TAG] for part in accept_language.split(",")[:_MOST_LANGUAGES])
    return next(filter(None, map(locale_named, tags)), INTERNATIONAL_ENGLISH)


@lru_cache(maxsize=4096)  # A register shows few days, many times each.
def _medium_date(year: int, month: int, day: int, locale: Locale) -> str:
    return format_date(dt.date(year, month, day), "medium", locale)
