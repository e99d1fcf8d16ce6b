"""Which of a payee's aliases a rule looks at, and which aliases a ledger's history implies."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from pursefold.domain import limits
from pursefold.domain.bank_references import without_references
from pursefold.domain.ids import looks_like_id
from pursefold.domain.payee_names import names_for
from pursefold.domain.rules.conditions import lowered_choices, text_test
from pursefold.domain.rules.model import Rule
from pursefold.domain.text import name_key


class Alias(NamedTuple):
    name: str
    renamed_to: str | None  # None for a bank's text that was never a payee's name


def earlier_names(aliases: Mapping[str, Alias], came_as: str | None, currency: str) -> list[str]:
    """What a transaction's payee would be called but for renames and merges. `aliases` are that payee's, by key.

    One that came under a former name gets only that name and its successors. So a rule for one of a shop's
    merged spellings does not catch the others.
    """
    if not aliases:
        return []
    alias = next(filter(None, (aliases.get(name_key(name)) for name in names_for(came_as or "", currency))), None)
    if alias is None or alias.renamed_to is None:
        return [one.name for one in aliases.values() if one.renamed_to or one is alias]
    names: list[str] = []
    while alias and alias.name not in names:
        names.append(alias.name)
        alias = aliases.get(name_key(alias.renamed_to or ""))
    return names


def implied_aliases(
    imported: Iterable[tuple[str, str | None]], payee_keys: Collection[str], rules: Iterable[Rule]
) -> list[tuple[str, str]]:
    """From each transaction's bank text and payee, the texts that always went to one payee of another name.

    A text for which a rule sets the payee is left to that rule, which may also ask about the amount or the account.
    """
    is_ruled = _asked_for_by(rules)
    payees: dict[str, set[str | None]] = defaultdict(set)
    unclaimed: list[tuple[str, str, str]] = []
    for text, payee_id in imported:
        whole, short = _as_name(text), _as_name(without_references(text))
        if name_key(whole) in payee_keys or is_ruled(text):
            payee_id = None
        for name in (whole, short):
            payees[name_key(name)].add(payee_id)
        if payee_id:
            unclaimed.append((short, whole, payee_id))

    def is_free(name: str) -> bool:
        key = name_key(name)
        return bool(key) and len(payees[key]) == 1 and key not in payee_keys and not looks_like_id(name)

    # Without its dates and references, a text also stands for the next purchase.
    found = {name_key(free): (free, id_) for *names, id_ in unclaimed if (free := next(filter(is_free, names), None))}
    return list(found.values())


def _as_name(text: str) -> str:
    return " ".join(text.split())[: limits.NAME_CHARACTERS].rstrip()


def _asked_for_by(rules: Iterable[Rule]) -> Callable[[str], bool]:
    conditions = [
        condition
        for rule in rules
        if any(action.field in ("payee", "payee_name") and not action.not_run for action in rule.actions)
        for condition in rule.conditions
        if condition.field in ("imported_payee", "payee_name", "payee") and condition.value
    ]
    whole = {text for one in conditions if one.op in ("is", "oneOf") for text in lowered_choices(one.value)}
    searches = [text_test(one.op, one.value) for one in conditions if one.op in ("contains", "matches")]
    return lambda text: text.lower() in whole or any(finds(text) for finds in searches)
