"""A payee's aliases: the bank texts and former names that mean it."""

from collections.abc import Collection, Iterable

from sqlmodel import col

from pursefold.domain.text import name_key
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.core.resolve import payees_meant
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.ledger import Payee


def payees_by_key(context: Context, names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The id and the name of each payee that one of these names means, by the key of that name."""
    return {key: (payee.id, payee.name) for key, payee in payees_meant(context, names).items()}


def keep_alias(change: Change, name: str, payee_id: str, payee_name: str) -> None:
    """Let a name mean this payee, whichever it meant before."""
    if name_key(name) != name_key(payee_name):
        release_alias(change, name)
        change.insert(PayeeAlias(name=name, payee_id=payee_id, stood_for=payee_name))


def release_alias(change: Change, name: str) -> None:
    """For a name that a payee is about to have as its own."""
    change.delete_where(PayeeAlias, col(PayeeAlias.key) == name_key(name))


def inherit_names(change: Change, heir: Payee, merged: Collection[Payee]) -> None:
    change.update_where(PayeeAlias, col(PayeeAlias.payee_id).in_([one.id for one in merged]), payee_id=heir.id)
    for payee in merged:
        keep_alias(change, payee.name, heir.id, heir.name)
