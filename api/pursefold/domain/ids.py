"""Ids: a short prefix that tells the kind of row, then 60 random bits."""

import re
import secrets

_ALPHABET = b"0123456789abcdefghjkmnpqrstvwxyz"
_BYTE_TO_LETTER = _ALPHABET * (256 // len(_ALPHABET))
_LENGTH = 12
_SHAPE = re.compile(rf"[a-z]{{1,2}}_[{_ALPHABET.decode()}]{{{_LENGTH}}}")


def new_id(prefix: str) -> str:
    return new_ids(prefix, 1)[0]


def new_ids(prefix: str, count: int) -> list[str]:
    """Sorted, so that a bulk insert fills an index from left to right."""
    letters = secrets.token_bytes(count * _LENGTH).translate(_BYTE_TO_LETTER).decode()
    return sorted(f"{prefix}_{letters[start : start + _LENGTH]}" for start in range(0, len(letters), _LENGTH))


def looks_like_id(text: str) -> bool:
    return _SHAPE.fullmatch(text) is not None
