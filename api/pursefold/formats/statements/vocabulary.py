"""Looking words up in `vocabulary.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, get_args

from pursefold.domain.text import name_key

SummaryKind = Literal["opening", "closing", "total"]
AccountKind = Literal["savings", "checking", "credit_card"]

_LONGEST = 100
_STEM_LETTERS = 5
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_WORDS = re.compile(r"[^\W\d_]+")
_ONE_SCRIPT = re.compile(r"[a-z]+|[^a-z ]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(?<=\w )[A-Z]{3}$")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")


def key_of(text: str) -> str:
    """Its words alone, without case or accents."""
    return " ".join(_WORDS.findall(name_key(text[:_LONGEST])))


@lru_cache(maxsize=2_000)
def header_kinds(header: str) -> frozenset[str]:
    """All that a header might mean. What the column holds decides among them."""
    spelled = {key_of(header), key_of(_CAMEL.sub(" ", header[:_LONGEST]))}
    whole = spelled | {key_of(_ASIDE.sub("", header[:_LONGEST]))}
    return frozenset(
        kind
        for kind, phrases in _phrases("headers").items()
        for phrase in phrases
        if (phrase[1:] in whole if phrase[0] == "=" else any(_occurs(phrase, key) for key in spelled))
    )


def is_one(kind: str, text: str) -> bool:
    """Whether a cell is just one of these phrases."""
    return key_of(text) in _phrases("cells")[kind]


def mentions(kind: str, text: str) -> bool:
    return _pattern(kind).search(f" {key_of(text)} ") is not None


def phrases_in(kind: str, text: str) -> list[str]:
    """Those that stand in it as whole words."""
    key = f" {key_of(text)} "
    return [one for one in _phrases("mentions")[kind] if (one if _UNSPACED.match(one) else f" {one} ") in key]


def has_phrase(kind: str, text: str) -> bool:
    return bool(phrases_in(kind, text))


def account_kind(text: str) -> AccountKind | None:
    spaced = _CAMEL.sub(" ", text)
    return next((kind for kind in get_args(AccountKind) if mentions(kind, spaced)), None)


def direction_of(text: str) -> int | None:
    """-1 for a word that means money out, and 1 for money in."""
    if text in ("+", "-", "\N{MINUS SIGN}"):
        return 1 if text == "+" else -1
    if any(letter.isdigit() for letter in text):
        return None
    if direction := _direction_of_phrase(text):
        return direction
    # It may say the same twice, in two languages or as a letter and its meaning.
    directions = set(map(_direction_of_phrase, _ONE_SCRIPT.findall(key_of(text))))
    return directions.pop() if len(directions) == 1 else None


def may_be_a_payee(text: str) -> bool:
    """Whether the name of a balance is a bare word, which a shop or a gym may have too."""
    return is_one("bare_summary", text) and not any(map(str.isdigit, text))


def is_kind_of_payment(text: str) -> bool:
    """Whether it tells only how money moved, as "Debit card purchase" does."""
    words, generic = key_of(text).split(), _phrases("cells")["kind_of_payment"]
    return bool(words) and all(word in generic for word in words)


def summary_kind(text: str) -> SummaryKind | None:
    """Of a cell that names a balance or a total and nothing else, a date aside."""
    words, fillers = key_of(text).split(), _phrases("cells")["filler"]
    while len(words) > 2 and words[0] in fillers:
        del words[0]
    while len(words) > 1 and words[-1] in fillers and " ".join(words) not in _summaries():
        del words[-1]
    return _summaries().get(" ".join(words))


def _direction_of_phrase(text: str) -> int | None:
    return -1 if is_one("out", text) else 1 if is_one("in", text) else None


def _occurs(phrase: str, key: str) -> bool:
    """As whole words or, if it is long enough to be no accident, as the start or end of a compound."""
    if phrase not in key:
        return False
    if _UNSPACED.match(phrase):
        return True
    starts, ends = f" {phrase}" in f" {key}", f"{phrase} " in f"{key} "
    return (starts or ends) if len(phrase) >= _STEM_LETTERS else f" {phrase} " in f" {key} "


@cache
def _summaries() -> dict[str, SummaryKind]:
    kinds: tuple[SummaryKind, ...] = ("opening", "closing", "total")
    return {phrase: kind for kind in kinds for phrase in _phrases("cells")[kind]}


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    phrases = _phrases("mentions")[kind]
    short = [phrase for phrase in phrases if len(phrase) < _STEM_LETTERS and not _UNSPACED.match(phrase)]
    return re.compile("|".join(f" {phrase} " if phrase in short else phrase for phrase in sorted(phrases)))


@cache
def _phrases(section: str) -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))[section]
    return {
        kind: frozenset("=" * phrase.strip().startswith("=") + key_of(phrase) for phrase in text.split(","))
        for kind, text in lists.items()
    }
