"""Making, fixing and removing links. These are for an owner in person, so no route or tool leads here."""

from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import Connection, delete, update
from sqlmodel import col

from pursefold.bank_sync.queries import (
    as_invalid_input,
    balance_in,
    banks_currency,
    credentials_for_owner,
    currency_obstacle,
    currency_of_source,
    message_fields,
    owned_link,
    read_owned_link,
    require_owner,
    set_fields,
    writing,
)
from pursefold.bank_sync.quotas import wire_of
from pursefold.bank_sync.vault import seal, unseal, without_secrets
from pursefold.banks.errors import BankError
from pursefold.banks.protocol import About, Credentials, Provider, RemoteAccount
from pursefold.banks.providers import CONSENT_PROVIDERS, PROVIDERS
from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, NotFound
from pursefold.domain.ids import new_id
from pursefold.domain.money import Currency
from pursefold.store.sql import Condition, fetch_all, fetch_one, insert_row
from pursefold.store.tables.banks import BankAccount, BankLink

MOST_LINKS = 50
MOST_ACCOUNTS = 200  # of one link

_ENTRY_CHARACTERS = 10_000


def providers() -> list[About]:
    return [provider.about for provider in PROVIDERS.values()]


def about_provider(key: str) -> About:
    if key not in PROVIDERS:
        raise NotFound("There is no provider {key:q}.", key=key[:100])
    return PROVIDERS[key].about


def create_link(caller: Caller, budget: str, provider_key: str, entered: Mapping[str, str]) -> str:
    """Returns the link's id. The credentials are stored before the accounts are listed, which may fail."""
    with reading(caller, budget) as context:
        require_owner(context)
        if len(context.all(BankLink)) >= MOST_LINKS:
            raise InvalidInput("A budget has at most {most} bank links. Remove one first.", most=MOST_LINKS)
    credentials = _connect(caller, PROVIDERS[about_provider(provider_key).key], entered)
    link_id = new_id(BankLink.id_prefix)
    sealed = seal(caller.site, link_id, credentials)
    link = BankLink(
        budget_id=context.budget.id,
        id=link_id,
        provider=provider_key,
        sealed_credentials=sealed,
        created_at=clock.now(),
    )
    with writing(caller.site, link.budget_id) as connection:
        insert_row(connection, link)
    find_accounts(caller, link.budget_id, link_id)
    return link_id


def copy_link(caller: Caller, budget: str, link_id: str) -> str:
    """A link with the same keys, for another bank."""
    link = read_owned_link(caller, budget, link_id)
    if link.provider not in CONSENT_PROVIDERS:
        raise InvalidInput("This link already reaches all your banks at its provider.")
    return create_link(caller, budget, link.provider, credentials_for_owner(caller.site, link))


def replace_credentials(caller: Caller, budget: str, link_id: str, entered: Mapping[str, str]) -> None:
    """The accounts stay mapped, and a consent stays if it can still be read."""
    link = read_owned_link(caller, budget, link_id)
    credentials = _connect(caller, PROVIDERS[link.provider], entered)
    consent_ends_at = None
    with suppress(BankError):
        credentials, consent_ends_at = {**unseal(caller.site, link), **credentials}, link.consent_ends_at
    with writing(caller.site, link.budget_id) as connection:
        sealed = seal(caller.site, link.id, credentials)
        consent = {"consent_ends_at": consent_ends_at, "consent_state_hash": None}
        set_fields(connection, BankLink, link, sealed_credentials=sealed, **consent)
        start_afresh(connection, link)
    find_accounts(caller, budget, link_id)


def start_afresh(connection: Connection, link: BankLink) -> None:
    """After a link was fixed, its accounts are due at once."""
    healthy = {"trouble": None, "failures": 0, "due_at": clock.now(), **message_fields(None)}
    connection.execute(update(BankAccount).where(_accounts_of(link)).values(healthy))


def find_accounts(caller: Caller, budget: str, link_id: str) -> None:
    """Ask the provider which accounts the link reaches. A failure shows as the link's sync error."""
    with reading(caller, budget) as context:
        link = owned_link(context, link_id)
    if awaits_consent(link):
        return
    credentials: Credentials = {}
    try:
        credentials = unseal(caller.site, link)
        found = PROVIDERS[link.provider].accounts(wire_of(caller.site), credentials)
    except BankError as error:
        with writing(caller.site, link.budget_id) as connection:
            said = message_fields(without_secrets(error.message, credentials))
            set_fields(connection, BankLink, link, trouble=error.kind, **said)
        return
    with reading(caller, budget) as context:
        currencies = {one.key: banks_currency(context, one.currency) for one in found}
        linked = context.all(BankAccount, _accounts_of(link), col(BankAccount.account_id).is_not(None))
        currencies |= {one.remote_key: currency_of_source(context, one) for one in linked}
    with writing(caller.site, link.budget_id) as connection:
        if fetch_one(connection, BankLink, context.owns(BankLink), col(BankLink.id) == link.id):
            set_fields(connection, BankLink, link, trouble=None, **message_fields(None))
            _keep_accounts(connection, link, currencies, found[:MOST_ACCOUNTS])


def remove_link(caller: Caller, budget: str, link_id: str) -> None:
    """Erases the credentials. The accounts and their transactions stay."""
    link = read_owned_link(caller, budget, link_id)
    with writing(caller.site, link.budget_id) as connection:
        connection.execute(delete(BankAccount).where(_accounts_of(link)))
        connection.execute(
            delete(BankLink).where(col(BankLink.budget_id) == link.budget_id, col(BankLink.id) == link.id)
        )
    if provider := CONSENT_PROVIDERS.get(link.provider):
        with suppress(BankError):  # Then it ends when its time is up.
            provider.end_consent(wire_of(caller.site), unseal(caller.site, link))


def awaits_consent(link: BankLink) -> bool:
    return link.provider in CONSENT_PROVIDERS and link.consent_ends_at is None


def _accounts_of(link: BankLink) -> Condition:
    return (col(BankAccount.budget_id) == link.budget_id) & (col(BankAccount.link_id) == link.id)


def _connect(caller: Caller, provider: Provider, entered: Mapping[str, str]) -> Credentials:
    entries = {}
    for entry in provider.about.entries:
        text = entries[entry.name] = entered.get(entry.name, "").strip()
        if not text:
            raise InvalidInput('Fill in "{label}".', label=entry.label)
        letters = "".join(text.split()) if entry.multiline else text
        if len(text) > _ENTRY_CHARACTERS or not (letters.isascii() and letters.isprintable()):
            raise InvalidInput(
                '"{label}" is not as {title} gives it. Copy it again.', label=entry.label, title=provider.about.title
            )
    with as_invalid_input(entries):
        return provider.connect(wire_of(caller.site), entries)


def _keep_accounts(
    connection: Connection, link: BankLink, currencies: Mapping[str, Currency], found: list[RemoteAccount]
) -> None:
    """One that is mapped stays even if it is no longer listed, so that its owner is told."""
    stored = {one.remote_key: one for one in fetch_all(connection, BankAccount, _accounts_of(link))}
    listed = {remote.key: remote for remote in found}
    for key, remote in listed.items():
        if key not in stored:
            stored[key] = BankAccount(
                budget_id=link.budget_id, id=new_id(BankAccount.id_prefix), link_id=link.id, remote_key=key, name=""
            )
            insert_row(connection, stored[key])
        name = remote.name[: limits.NAME_CHARACTERS]
        institution = remote.institution and remote.institution[: limits.NAME_CHARACTERS]
        described = {"institution": institution, "currency": remote.currency, "kind": remote.kind and remote.kind.value}
        set_fields(connection, BankAccount, stored[key], name=name, **described)
        # A synced account's balance belongs with the transactions that were fetched with it.
        if stored[key].synced_at is None and not currency_obstacle(currencies[key], remote.currency):
            set_fields(connection, BankAccount, stored[key], balance=balance_in(currencies[key], remote.balance))
    unlisted = col(BankAccount.remote_key).not_in(listed)
    connection.execute(delete(BankAccount).where(_accounts_of(link), unlisted, col(BankAccount.account_id).is_(None)))
