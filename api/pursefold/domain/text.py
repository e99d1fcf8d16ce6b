"""Comparing names, and putting users' text into a sentence."""

import json
import re
import unicodedata
from collections.abc import Collection
from itertools import count

# Only this block holds accents. Marks in other scripts, such as Japanese voicing, make another word.
_ACCENTS = re.compile(r"[\u0300-\u036f]")


def name_key(name: str) -> str:
    """What two spellings of one name share: case, accents and runs of spaces do not count."""
    if not name.isascii():
        name = _ACCENTS.sub("", unicodedata.normalize("NFKD", name))
    return " ".join(name.casefold().split())


def quoted(text: str) -> str:
    """One line in double quotes, so that a name or a memo cannot pass for the words around it."""
    escaped = json.dumps(text, ensure_ascii=False)
    if escaped.isprintable():
        return escaped
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in escaped)


def free_name(name: str, taken: Collection[str]) -> str:
    keys = set(map(name_key, taken))
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(one for one in names if name_key(one) not in keys)
