"""Telling what an investment earns or costs from the money that is put in or taken out."""

import re

from pursefold.domain.text import name_key

_RETURNS = re.compile(
    r"dividend|interest|zinsen|ausschuttung|gebuhr|\b(fees?|frais|gains?|loss(es)?|growth|market (change|value))\b"
)


def is_return(text: str) -> bool:
    """For the payee of a transaction that is no transfer."""
    return _RETURNS.search(name_key(text)) is not None
