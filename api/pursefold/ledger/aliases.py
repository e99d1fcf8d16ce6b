"""A payee's aliases: the bank texts and former names that mean it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.resolve import payees_meant
from pursefold.domain.aliases import one_for_each_spelling, spelling_in
from pursefold.domain.errors import Conflict, NotFound
from pursefold.domain.ids import new_ids
from pursefold.domain.payee_names import names_for, names_nobody, read_bank_text
from pursefold.domain.text import name_key
from pursefold.ledger.bank_transactions import as_a_name, payees_of_bank_texts
from pursefold.store.sql import chunks
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.ledger import Payee
from pursefold.store.tables.log import LoggedRow

_MOST_SPELLINGS = 10


class AliasTaken(Conflict):
    """The text means another payee."""


def payees_by_key(context: Context, names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The id and the name of each payee that one of these names means, by the key of that name."""
    return {key: (payee.id, payee.name) for key, payee in payees_meant(context, names).items()}


def aliases_of(context: Context, payee_ids: Iterable[str]) -> defaultdict[str, list[str]]:
    """By payee, in alphabetical order."""
    found = defaultdict(list)
    for ids in chunks(payee_ids):
        for alias in sorted(context.having(PayeeAlias, payee_id=ids), key=lambda one: one.key):
            found[alias.payee_id].append(alias.name)
    return found


def add_alias(change: Change, name: str, payee_id: str) -> bool:
    """False if the name means this payee already."""
    for key, other in payees_meant(change, [name]).items():
        if other.id == payee_id:
            return False
        if other.key == key:
            raise AliasTaken("{payee:q} is a payee of its own. Merge the two instead.", payee=other.name)
        raise AliasTaken("{name:q} is an alias of {payee:q}. Remove it there first.", name=name, payee=other.name)
    change.insert(PayeeAlias(name=name, payee_id=payee_id))
    return True


def learn_aliases(change: Change, payee_ids: Mapping[str, str]) -> list[str]:
    """Let each bank text that means no payee yet mean the one given. Returns the new aliases."""
    learnt = []
    for text, (known_id, _) in payees_of_bank_texts(change, payee_ids).items():
        name = _alias_for(change, text)
        if not (known_id or names_nobody(name) or payees_meant(change, [name])):
            learnt.append(change.insert(PayeeAlias(name=name, payee_id=payee_ids[text])).name)
    return learnt


def forget_alias(change: Change, text: str, transaction_id: str) -> None:
    """Only one that was learnt from this transaction."""
    for alias in change.having(PayeeAlias, key=name_key(_alias_for(change, text))):
        changes = {one.change_id for one in change.having(LoggedRow, row_id=alias.id)}
        if not alias.renamed_to and change.having(LoggedRow, change_id=list(changes), row_id=transaction_id):
            change.delete(PayeeAlias, alias.id)


def _alias_for(context: Context, text: str) -> str:
    return as_a_name(read_bank_text(text, context.currency.code).own_words)


def keep_spellings(change: Change, payees: Mapping[str, tuple[str, str]]) -> None:
    """Make aliases of the bank texts that a clean-up has joined. `payees` has the id and name that each text got."""
    currency = change.currency.code
    payee_ids = {text: payees[text][0] for text in one_for_each_spelling(payees, currency)}
    spellings = {text: spelling for text in payee_ids if (spelling := spelling_in(text, currency))}
    taken = set(payees_meant(change, spellings.values()))
    if not (spellings := {text: one for text, one in spellings.items() if name_key(one) not in taken}):
        return
    stored = aliases_of(change, {payee_ids[text] for text in spellings})
    keys = {name_key(name) for names in stored.values() for name in names}
    new = []
    for text, spelling in spellings.items():
        key, payee_id = name_key(spelling), payee_ids[text]
        # What an alias has led there must part from that payee again when the alias does, as when a merge is undone.
        is_by_alias = bool(stored[payee_id]) and not keys.isdisjoint(map(name_key, names_for(text, currency)))
        if key not in taken and not is_by_alias and len(stored[payee_id]) < _MOST_SPELLINGS:
            taken.add(key)
            stored[payee_id].append(spelling)
            new.append({"name": spelling, "key": key, "payee_id": payee_id, "renamed_to": None})
    ids = new_ids(PayeeAlias.id_prefix, len(new))
    change.insert_all({PayeeAlias: [{"id": id_, **one} for id_, one in zip(ids, new, strict=True)]})


def remove_alias(change: Change, name: str, payee_id: str) -> None:
    if not change.delete_where(PayeeAlias, col(PayeeAlias.key) == name_key(name), col(PayeeAlias.payee_id) == payee_id):
        raise NotFound("The payee has no alias {name:q}.", name=name)


def rename_payee(change: Change, payee: Payee, name: str) -> None:
    release_alias(change, name)
    change.update(Payee, payee.id, name=name)
    keep_former_name(change, payee.name, payee.id, name)


def keep_former_name(change: Change, name: str, payee_id: str, payee_name: str) -> None:
    if name_key(name) != name_key(payee_name):
        release_alias(change, name)
        change.insert(PayeeAlias(name=name, payee_id=payee_id, renamed_to=payee_name))


def release_alias(change: Change, name: str) -> None:
    """For a name that a payee is about to have as its own."""
    change.delete_where(PayeeAlias, col(PayeeAlias.key) == name_key(name))


def inherit_names(change: Change, kept: Payee, merged: Collection[Payee]) -> None:
    change.update_where(PayeeAlias, col(PayeeAlias.payee_id).in_([one.id for one in merged]), payee_id=kept.id)
    for payee in merged:
        keep_former_name(change, payee.name, kept.id, kept.name)
