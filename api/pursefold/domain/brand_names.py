"""Which brand a bank's text names, if it surely names one."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from pursefold.domain.bank_words import BEFORE_BRANDS, BRANCH_WORDS, NO_PURCHASE, names_a_trade, says_nothing, word_set
from pursefold.domain.brands import Brand, brand_at, is_service, sorted_spellings, words_of
from pursefold.domain.places import is_place

_SHORTEST_SURE_BRAND = 4
_SHORTEST_FOREIGN_BRAND = 7
_SHORTEST_GLUED_BRAND = 7
_SHORTEST_CUT_BRAND = 11
_UMLAUT = re.compile(r"(?<=[aou])e(?=\w)", re.IGNORECASE)  # as in Mueller
_ALSO_A_SHOP_OF_ITS_OWN = ("cafe", "coffee", "restaurant", "market", "shop", "city", "services")
# Brands that are words or people's names too, so that Paul Martin and Target Range are not taken for them.
_ORDINARY_WORDS = word_set("""
    action adam adler admiral advantage aldo alex alice alliance alpine altitude amber andre andrea ange apex apple
    arriva arthur atmosphere attendant augustin aussie avanti avec avenue avril away barnes bart bash beacon bell bench
    benefit bentley bertrand best beta better bills birds bite blacks blink blizzard bolt bonds bonita bonjour bosch
    bosco bravo browns bruna budget bund burton busch byron camara caravan cargo carroll casino castle caviar central
    certified challenge champion change chapters chase chloe christ clark classic claudio clipper coach coco coin
    columbia comma connor conrad cook coral costa courtyard crawford crisis crown crust cultures curves daniels delta
    diego diesel digi dignity dirk discord discovery dish dodge dome douglas dreams drei drogas duchess eclipse edition
    edwin elders element emma empire energia enterprise ergo evans evolve expert familia farmers ferguson fischer flink
    flyers ford fortuna frame fratelli free freedom freelance frontier gala galeria game gate genesis george giant
    giordano global globo goals graduate grid grind guardian gulf habitat halifax hammer hampton hell hero hofer holden
    holiday home hope hudson hunters indigo intact iris irving islands jared joey jules junge justice karma kings konrad
    laura lawson leaders lemonade leon liberty lifestyle lifetime lime lincoln live logo loop lotto lotus luciano lucky
    luna magenta magnet majestic mango marathon marks marta martin match medicine mega melissa mercato merchants messer
    meta millennium mind molotov more morgan moss munich mustang national natura next norma normal notes notion nova
    oasis ocaso oda office oficina ola olympia omega once only opal optimum orange orchestra oriental origins otto pablo
    pace pacifica paul peacock perkins picnic picture pilot pink pioneer plus points pomodoro popular porta practical
    praxis premier presto primera progressive proton public pumpkin pure purple quick rainbow rapido raymond rebel
    renaissance reserva revolution rhodes rise rivers rocket rogers roma roman roommate roots roses ross sale salsa
    sandro schmidt schneider scope seamless seat select sense shakes shell shelter sierra simmons sinclair sky slack
    smart smiths sofia sonic spaces spark spirit spotlight sprint stadium stagecoach star steam stella stokes stone
    story suez sumo tafel target tempo three tidal titan tommy tony tops toscana total travelers trek trends tribe
    triumph union united valentine valentino ventra verdi vidal vila village vince vision vito viva voisin wash waves
    welcome windsor wish woodland zero zoom
""")


class _Found(NamedTuple):
    brand: str
    word_count: int
    is_service: bool  # in services.toml


def brand_name(text: str, name: str, currency: str | None, *, is_personal: bool = False) -> str | None:
    """`name` is what is left of the text without its place and numbers, of which a brand may need some."""
    words, named = words_of(text), words_of(name)
    found = _brand_beginning(words, currency)
    if found and _is_meant(found, words, named, "*" in text, is_personal):
        return found.brand
    if is_personal:
        return None
    if len(named) > 1 and named[0] in BEFORE_BRANDS:
        return brand_name(" ".join(words[1:]), " ".join(named[1:]), currency)
    if not found and _UMLAUT.search(name):
        words, dotless = ([_UMLAUT.sub("", word) for word in some] for some in (words, named))
        found = _brand_beginning(words, currency)
        if found and not found.brand.isascii() and _is_meant(found, words, dotless, False, False):
            return found.brand
    return None if says_nothing(named) else _foreign_brand(named) or _cut_brand(named, currency)


def _is_meant(found: _Found, words: Sequence[str], named: Sequence[str], has_star: bool, is_personal: bool) -> bool:
    """Whether the words after the brand leave it the brand's, as a branch or a town does and another trade does not."""
    spelling, rest = words[: found.word_count], [word for word in named[found.word_count :] if not word.isdigit()]
    if says_nothing(spelling) and not found.is_service:
        return False
    if not rest:
        return True
    if not NO_PURCHASE.isdisjoint(rest):
        return False
    key = "".join(spelling)
    is_too_short = len(key) < _SHORTEST_SURE_BRAND and not found.brand.isupper()
    is_a_word = key in _ORDINARY_WORDS or (not found.is_service and (is_too_short or is_place([key])))
    if is_a_word and (is_personal or rest[0] in _ALSO_A_SHOP_OF_ITS_OWN):
        return False
    if rest[0] in BRANCH_WORDS and not names_a_trade(rest):
        return True
    if is_a_word:
        return has_star or (is_place(rest) and (is_too_short or len(named) < len(words)))
    is_sure = found.is_service and len(key) >= _SHORTEST_SURE_BRAND
    return is_sure or not (is_personal or (found.word_count == 1 and names_a_trade(rest)))


def _brand_beginning(words: Sequence[str], currency: str | None) -> _Found | None:
    shop = brand_at(words, currency=currency)
    if shop is None:
        starts = ([word[:end]] for word in words[:1] for end in range(_SHORTEST_GLUED_BRAND, len(word)))
        glued = (brand_at(start, currency=currency) for start in starts if is_service(start))
        return next((_Found(service.name, 1, True) for service in glued if service), None)
    for count in range(shop.word_count, 0, -1):
        is_own_name = count == shop.word_count or "".join(words[:count]) not in _ORDINARY_WORDS
        if is_own_name and is_service(words[:count]) and (service := brand_at(words[:count], currency=currency)):
            return _Found(service.name, shop.word_count, True)
    return _Found(_chain_of(shop, currency).name, shop.word_count, False)


def _chain_of(shop: Brand, currency: str | None) -> Brand:
    """A chain's kinds of branch are one payee, though its kinds of hotel are not."""
    words = words_of(shop.name)
    chain = brand_at(words[:-1], currency=currency)
    if chain is None or "hotel" in shop.trades:
        return shop
    spelling, rest = words[: chain.word_count], words[chain.word_count :]
    is_alike = BRANCH_WORDS.issuperset(rest) or not set(chain.trades).isdisjoint(shop.trades)
    return chain if is_alike and "".join(spelling) not in _ORDINARY_WORDS and not says_nothing(spelling) else shop


def _foreign_brand(named: Sequence[str]) -> str | None:
    shop = brand_at(named) if len("".join(named)) >= _SHORTEST_FOREIGN_BRAND else None
    return shop.name if shop and shop.word_count == len(named) else None


def _cut_brand(named: Sequence[str], currency: str | None) -> str | None:
    """The brand whose last word the bank had no room for."""
    key = "".join(named)
    if len(key) < _SHORTEST_CUT_BRAND or says_nothing(named[-1:]):
        return None
    at = bisect_left(sorted_spellings(), key)
    for whole in sorted_spellings()[at : at + 1]:
        if whole.startswith(key) and (found := _brand_beginning([whole], currency)):
            return found.brand if named[-1] not in words_of(found.brand) else None
    return None
