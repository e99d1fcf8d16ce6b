"""Pieces of the text in tool results."""

from collections.abc import Iterable


def flags(**states: bool) -> str:
    """' (off budget, closed)', or nothing."""
    shown = [name.replace("_", " ") for name, is_so in states.items() if is_so]
    return f" ({', '.join(shown)})" if shown else ""


def lines(rows: Iterable[str], if_none: str) -> str:
    return "\n".join(rows) or if_none
