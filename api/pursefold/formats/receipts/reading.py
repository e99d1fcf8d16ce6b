"""Reading the date, the total and the shop from a receipt's lines of text."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pursefold.domain.text import name_key
from pursefold.formats.receipts.totals import find_total
from pursefold.formats.tables.dates import DateOrder, read_date

_MOST_LINES, _LONGEST_LINE = 1_000, 300
_LINES_OF_THE_HEAD = 8

# The time may follow with no space between.
_YEAR = r"(?:20\d\d(?!:)|\d\d)(?=\d\d?:\d\d|(?![\d:]|[.,/-]\d\d(?![\d:])))"
_NAME = r"[a-z]{3,10}\.?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)20\d\d([./-])\d\d?\1\d\d?",
        rf"(?<!\d)(?<!\d[./-])\d\d? ?([./-]) ?\d\d? ?\1 ?{_YEAR}",
        rf"(?<!\d)\d\d?(?:st|nd|rd|th|er)?(?: de |[ ./-]{{0,2}}){_NAME}(?: de |[ ,/'-]{{0,2}}){_YEAR}",
        rf"(?<![a-z]){_NAME} ?\d\d?(?:st|nd|rd|th)?[ ,']{{1,2}}{_YEAR}",
    )
]
_MALAY_MONTHS = {"mac": "mar", "ogos": "aug", "ogo": "aug", "julai": "jul", "disember": "dec", "dis": "dec"}
_NAMES_THE_DAY = re.compile(r"date|datum|fecha|data\b|emissao|tarikh")
_TIME = re.compile(r"\d[:h][0-5]\d")
_NAMES_ANOTHER_DAY = re.compile(
    r"\b(?:due|expir\w*|exp|valid\w*|until|till(?! ?\d)|before|returns?|since|deliver\w*|gultig|bis|fallig\w*|umtausch"
    r"|jusqu\w*|echeance|hasta|venc\w*|ate|sah)\b"
)
_OF_THE_US = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\s*$|\(\d{3}\) ?\d{3}-\d{4}|(?i:sales tax)", re.MULTILINE)
_OF_DAY_FIRST_COUNTRIES = re.compile(r"[£€]|r\$|\b(?:rm(?![a-z])|(?:eur|vat|mwst|tva|iva|cnpj|sdn|bhd)\b)")
_COMPANY = re.compile(
    r"[ ,]+(?:sdn\.? ?bhd|s/b|bhd|gmbh|ltda?|limited|plc|llc|inc|sarl|sas|s\.[al])\b.*", re.IGNORECASE
)
_GREETING = re.compile(
    r"^\W*(?:welcome to|thank you for shopping at|willkommen bei|bienvenue chez|bienvenidos? a|bem.vindos? ao?)\s+",
    re.IGNORECASE,
)
_NO_SHOP = re.compile(
    r"\b(?:receipt|invoice|welcome|thanks?|copy|order|tel|phone|www|bill|kassenbon|\w*beleg|rechnung|quittung|willkommen"
    r"|ticket|facture|bienven\w+|factura|recibo|cupom|cnpj|documento|resit|invois|selamat|total|date)\b|@"
)


class Reading(NamedTuple):
    date: dt.date | None = None
    total: Decimal | None = None  # negative for a refund
    shop: str | None = None


def read_receipt_text(lines: Sequence[str], today: dt.date, *, decimals: int = 2, month_first: bool = False) -> Reading:
    """`month_first` is how the reader writes dates, which counts where the receipt gives no sign of its country."""
    lines = [" ".join(line[:_LONGEST_LINE].split()) for line in lines[:_MOST_LINES]]
    plain = [name_key(line).replace("\N{MINUS SIGN}", "-") for line in lines]
    if _OF_DAY_FIRST_COUNTRIES.search("\n".join(plain)):
        month_first = False
    elif _OF_THE_US.search("\n".join(lines)):
        month_first = True
    return Reading(_find_date(plain, today, month_first), find_total(plain, decimals), _find_shop(lines))


def _find_date(lines: Sequence[str], today: dt.date, month_first: bool) -> dt.date | None:
    """The first of the likeliest. It is never in the future, though the shop's time zone may be a day ahead."""
    found = [(line, text) for line in lines for text in _date_texts(line)]
    readable = {
        order: sum(bool(read_date(text, order)) for _, text in found)
        for order in (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST)
    }
    ranked: list[tuple[int, dt.date]] = []
    for line, text in found:
        usual = DateOrder.MONTH_FIRST if month_first and "." not in text else DateOrder.DAY_FIRST
        orders = sorted(readable, key=lambda order: (-readable[order], order is not usual))
        days = [day for order in orders if (day := read_date(text, order))]
        days = [day for day in days if today.year - 20 <= day.year and day <= today + dt.timedelta(days=1)]
        signs = bool(_NAMES_THE_DAY.search(line)) + bool(_TIME.search(line)) - 3 * bool(_NAMES_ANOTHER_DAY.search(line))
        ranked += [(signs, day) for day in days[:1]]
    return max(ranked, key=lambda one: one[0])[1] if ranked else None


def _date_texts(line: str) -> Iterator[str]:
    for pattern in _DATES:
        for found in pattern.finditer(line):
            yield re.sub(r"[a-z]+", lambda word: _MALAY_MONTHS.get(word[0], word[0]), found[0])


def _find_shop(lines: Sequence[str]) -> str | None:
    """The first line of the head that could be a name, without its legal form."""
    for line in lines[:_LINES_OF_THE_HEAD]:
        name = _COMPANY.sub("", _GREETING.sub("", line)).strip(" *-=_#.,:!")
        letters = sum(map(str.isalpha, name))
        is_a_figure = re.search(r"\d[.,:/]\d\d", name)
        if letters >= 2 and letters > 0.6 * len(name) and not (is_a_figure or _NO_SHOP.search(name_key(name))):
            return name
    return None
