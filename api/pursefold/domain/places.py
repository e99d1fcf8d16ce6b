"""The town, state and country that a card terminal prints after a shop's name."""

import gzip
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pursefold.domain.bank_words import JOINING_WORDS, ends_a_name, letters_of, says_nothing, word_set

CITY_MARK = "!"

_MOST_WORDS = 4
_SHORTEST_CUT_TOWN = 8
_SHORTEST_GLUED_CITY = 6
_SHORT_FORMS = {"st": "saint", "ste": "sainte", "ft": "fort", "mt": "mount", "bch": "beach", "cedex": ""}
_REGIONS = word_set("""
    AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV NY OH OK OR PA
    PR RI SC SD TN TX UT VA VI VT WA WI WV WY AB BC MB NB NL NS ON PE QC SK NSW NT QLD SA TAS VIC ACT RJ SP MG DF RS
    AT AU BE BR CH CZ DK ES EU FI FR GB GR HK IE IT JP LU MX NO NZ PL PT SE SG UK US ZA
    AUS AUT BEL BRA CAN CHE DEU DNK ESP FIN FRA GBR IND IRL ITA JPN LND ENG LUX MEX NLD NOR NZL POL PRT SGP SWE USA
""")
_REGIONS_THAT_ARE_WORDS = word_set(
    "ACT AL AT BE BEL BRA CAN CO DE FIN HI ID IN IT LA LUX MA ME MEX NO OH OK ON OR US VIC"
)
_CITIES_THAT_ARE_NAMES = word_set("""
    adelaide alexandria arlington aurora austin buffalo carolina charlotte chandler cleveland columbus cordoba durham
    florence garland gilbert guadalupe hamilton henderson houston irving juarez kingston laval leon lima lincoln madison
    medina mesa natal nice norfolk orlando phoenix preston reading reno richmond salvador santiago santos serra surrey
    sydney toledo valencia victoria vitoria washington wellington windsor
""")


def without_place(words: Sequence[str], *, is_purchase: bool) -> Sequence[str]:
    """Many a town is a word or a surname too, so a small one goes only before a state or in a card purchase."""
    end = len(words)
    while end > 1 and _is_region(words[end - 1]):
        end -= 1
    has_region = end < len(words)
    named = end - 1 if end > 2 and words[end - 1].isdigit() else end  # A district or a postcode.
    for start in range(max(1, named - _MOST_WORDS), named):
        key = _town_key(words[start:named])
        may_be_town = has_region or (
            start > 1 and (is_purchase or (words[start].isupper() and ends_a_name(words[start - 1])))
        )
        is_town = may_be_town and key in _towns() and not says_nothing([key])
        if (is_town or _is_city(key) or (has_region and _begins_a_town(key))) and _can_stand_alone(words[:start]):
            return words[:start]
    if has_region and (is_purchase or words[end] not in _REGIONS_THAT_ARE_WORDS) and _can_stand_alone(words[:end]):
        is_village = end > 2 and words[end] not in _REGIONS_THAT_ARE_WORDS and not says_nothing([words[end - 1]])
        return words[: end - 1] if is_village and _can_stand_alone(words[: end - 1]) else words[:end]
    return [*words[:-1], _without_glued_city(words[-1])]


def is_place(words: Sequence[str]) -> bool:
    key = _town_key(words)
    return key in _towns() or key.upper() in _REGIONS


def _town_key(words: Sequence[str]) -> str:
    keys = [letters_of(word) for word in words]
    whole = "".join(_SHORT_FORMS.get(key, key) for key in keys)
    return whole if whole in _towns() else "".join(keys)


def _is_region(word: str) -> bool:
    """A state and its country may be printed as one word."""
    word = word.strip(",.")
    return word in _REGIONS or (word[-2:] in ("US", "AU") and word[:-2] in _REGIONS - _REGIONS_THAT_ARE_WORDS | {"VIC"})


def _is_city(key: str) -> bool:
    return _towns().get(key, False) and key not in _CITIES_THAT_ARE_NAMES


def _begins_a_town(key: str) -> bool:
    if len(key) < _SHORTEST_CUT_TOWN:
        return False
    at = bisect_left(_sorted_towns(), key)
    return any(town.startswith(key) for town in _sorted_towns()[at : at + 1])


def _can_stand_alone(words: Sequence[str]) -> bool:
    """Hotel Berlin and Taste of Paris need their towns."""
    return letters_of(words[-1]) not in JOINING_WORDS and not says_nothing(words)


def _without_glued_city(word: str) -> str:
    """A name that fills its field runs into the town."""
    cuts = range(4, len(word) - _SHORTEST_GLUED_CITY + 1) if word.isupper() and not is_place([word]) else ()
    return next((word[:cut] for cut in cuts if _is_city(word[cut:].lower())), word)


@cache
def _towns() -> dict[str, bool]:
    """Whether each is a city."""
    lines = gzip.decompress((files(__package__) / "data/towns.txt.gz").read_bytes()).decode().split()
    return {line.removesuffix(CITY_MARK): line.endswith(CITY_MARK) for line in lines}


@cache
def _sorted_towns() -> list[str]:
    return sorted(_towns())
