"""Well-known brands, found by the words of a payee's name or a bank's text. data/README.md says where they are from."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from babel.core import get_global

from pursefold.domain.text import name_key

EVERYWHERE = "*"

_MOST_WORDS = 6
_WORD = re.compile(r"[^\W_]+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d"} | dict.fromkeys("'`\u2019"))


class Brand(NamedTuple):
    name: str
    trades: tuple[str, ...]  # In OpenStreetMap's words, such as "fast_food", or for a service its kind.
    word_count: int  # How many of the text's words spell it.


def words_of(text: str) -> list[str]:
    """Without case, accents, apostrophes or punctuation."""
    return _WORD.findall(name_key(text).translate(_PLAIN_LETTERS))


def brand_at(words: Sequence[str], start: int = 0, currency: str | None = None) -> Brand | None:
    """The longest brand that begins at `words[start]`, however its words are spaced.

    Many a brand is an ordinary word or a surname elsewhere, so with `currency` only those count that trade where it
    is money.
    """
    for end in range(min(len(words), start + _MOST_WORDS), start, -1):
        key = "".join(words[start:end])
        for line in filter(None, (_services_by_key().get(key), _shops_by_key().get(key))):
            shops = [shop.split("|") for shop in line.split("\t")]
            if currency:
                shops = [shop for shop in shops if not _countries_with(currency).isdisjoint(shop[2].split())]
            if shops:
                return Brand(shops[0][0], tuple(dict.fromkeys(shop[1] for shop in shops)), end - start)
    return None


def is_service(words: Sequence[str]) -> bool:
    """Whether they spell one of the few brands in services.toml, which were chosen for being well known."""
    return "".join(words) in _services_by_key()


@cache
def sorted_spellings() -> list[str]:
    """Of every brand, without spaces."""
    return sorted({*_shops_by_key(), *_services_by_key()})


def read_table(file_name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(_read(file_name))


def listed(text: str) -> list[str]:
    return [one.strip() for one in text.split(",") if one]


def _read(file_name: str) -> str:
    return (files(__package__) / "data" / file_name).read_text(encoding="utf-8")


@cache
def _shops_by_key() -> dict[str, str]:
    """A line is taken apart only when it is found, which keeps the first look-up quick."""
    _credit, *lines = _read("brands.tsv").splitlines()
    return dict(line.split("\t", 1) for line in lines)


@cache
def _services_by_key() -> dict[str, str]:
    """As lines like the shops'."""
    found = defaultdict(list)
    for kind, by_countries in read_table("services.toml").items():
        for countries, services in by_countries.items():
            for spellings in (service.split("=") for service in listed(services)):
                for key in {"".join(words_of(spelling)) for spelling in spellings}:
                    found[key].append(f"{spellings[0]}|{kind}|{countries}")
    return {key: "\t".join(shops) for key, shops in found.items()}


@cache
def _countries_with(currency: str) -> frozenset[str]:
    in_use = {
        country
        for country, currencies in get_global("territory_currencies").items()
        if any(code == currency and not until for code, _, until, _ in currencies)
    }
    return frozenset({EVERYWHERE, *in_use})
