"""Where a household's files come from, as far as its budget's currency and time zone tell."""

from dataclasses import dataclass
from typing import Self

from babel.core import get_global

_WESTERN = "cp1252"
_CODE_PAGES = {
    "AL BA CZ HR HU MD ME PL RO RS SI SK": ("cp1250", "iso8859-2"),
    "BA BG BY KG KZ MD ME MK MN RS RU TJ UA UZ": ("cp1251",),
    "CY GR": ("cp1253",),
    "AZ TR": ("cp1254",),
    "IL": ("cp1255",),
    "AE AF BH DZ EG IQ IR JO KW LB LY MA OM QA SA SD SY TN YE": ("cp1256",),
    "EE LT LV": ("cp1257",),
    "VN": ("cp1258",),
    "TH": ("cp874",),
    "JP": ("cp932", "euc-jp"),
    "CN": ("gb18030",),
    "HK MO TW": ("big5hkscs",),
    "KR": ("cp949",),
}
_MONTH_FIRST = frozenset({"US", "CA", "PH", "PR", "GU", "AS", "VI", "MP", "PA", "BZ"})
_YEAR_FIRST = frozenset({"CN", "JP", "KR", "TW", "HU", "LT", "MN"})


@dataclass(frozen=True)
class Region:
    countries: frozenset[str] = frozenset()

    @classmethod
    def of(cls, currency: str | None, time_zone: str = "UTC") -> Self:
        """A currency's code begins with its country's. The euro and the like leave it to the zone."""
        zone = get_global("zone_aliases").get(time_zone, time_zone)
        issuer = currency[:2] if currency and currency[:2] != "EU" and currency[0] != "X" else None
        return cls(frozenset(filter(None, [issuer, get_global("zone_territories").get(zone)])))

    @property
    def code_pages(self) -> list[str]:
        pages = (page for country in sorted(self.countries) for page in _code_pages_of(country))
        return list(dict.fromkeys(pages)) or [_WESTERN]

    @property
    def writes_month_first(self) -> bool:
        return bool(self.countries & _MONTH_FIRST)

    @property
    def writes_year_first(self) -> bool:
        return bool(self.countries & _YEAR_FIRST)


def _code_pages_of(country: str) -> list[str]:
    pages = [page for countries, some in _CODE_PAGES.items() if country in countries.split() for page in some]
    return pages or [_WESTERN]
