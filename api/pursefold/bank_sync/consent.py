"""Sending an owner to the bank's own site, to give or renew a consent, and taking them back."""

import hashlib
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from sqlmodel import col

from pursefold.bank_sync.links import find_accounts, start_afresh
from pursefold.bank_sync.queries import as_invalid_input, credentials_for_owner, read_owned_link, set_fields, writing
from pursefold.bank_sync.quotas import wire_of
from pursefold.bank_sync.vault import seal
from pursefold.banks.protocol import Bank, ConsentProvider
from pursefold.banks.providers import CONSENT_PROVIDERS
from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.domain.errors import InvalidInput, NotFound
from pursefold.domain.text import name_key
from pursefold.store.sql import fetch_one
from pursefold.store.tables.banks import BankLink

RETURN_PATH = "/banks/return"


def return_url(site: Site, provider_key: str) -> str | None:
    """The same for every budget and link, since a provider may want it registered."""
    return site.settings.public_url + RETURN_PATH if provider_key in CONSENT_PROVIDERS else None


def countries_of(provider_key: str) -> tuple[str, ...]:
    return CONSENT_PROVIDERS[provider_key].countries if provider_key in CONSENT_PROVIDERS else ()


def list_banks(caller: Caller, budget: str, link_id: str, country: str) -> list[Bank]:
    link = read_owned_link(caller, budget, link_id)
    provider, credentials = _provider_of(link), credentials_for_owner(caller.site, link)
    if country not in provider.countries:
        raise InvalidInput("Choose one of the countries.")
    with as_invalid_input(credentials):
        banks = provider.banks(wire_of(caller.site), credentials, country)
    return sorted(banks, key=lambda bank: name_key(bank.name))


def begin_consent(caller: Caller, budget: str, link_id: str, country: str, bank_id: str) -> str:
    """Returns the address to which the owner goes next."""
    link = read_owned_link(caller, budget, link_id)
    bank = next((one for one in list_banks(caller, budget, link_id, country) if one.id == bank_id), None)
    if bank is None:
        raise InvalidInput("The provider has no such bank in that country.")
    site, state = caller.site, secrets.token_urlsafe(32)
    credentials = credentials_for_owner(site, link)
    with as_invalid_input(credentials):
        url, credentials = _provider_of(link).begin_consent(
            wire_of(site), credentials, country, bank, site.settings.public_url + RETURN_PATH, state
        )
    if not _is_https(url):
        raise InvalidInput("The provider gave no https address for the bank's page.")
    sealed = seal(site, link.id, {**credentials, "next_country": country, "next_bank": bank.name})
    with writing(site, link.budget_id) as connection:
        set_fields(connection, BankLink, link, sealed_credentials=sealed, consent_state_hash=_hash(caller, state))
    return url


def link_awaiting(caller: Caller, returned: Mapping[str, str]) -> tuple[str, str]:
    """The ids of the budget and the link whose consent this very user began with this state."""
    state = returned.get("state") or returned.get("ref") or ""
    with caller.site.database.read() as connection:
        link = fetch_one(connection, BankLink, col(BankLink.consent_state_hash) == _hash(caller, state))
    if link is None:
        raise NotFound("No bank link is waiting for this answer. Open Banks in your budget, and choose the bank again.")
    return link.budget_id, link.id


def finish_consent(caller: Caller, returned: Mapping[str, str]) -> None:
    """The state works until a consent is stored, so that the page can be loaded again after a passing fault."""
    site, link = caller.site, read_owned_link(caller, *link_awaiting(caller, returned))
    credentials = credentials_for_owner(site, link)
    with as_invalid_input(credentials):
        credentials, ends_at = _provider_of(link).finish_consent(wire_of(site), credentials, returned)
    given = {"country": credentials["next_country"], "bank": credentials["next_bank"], "consent_ends_at": ends_at}
    with writing(site, link.budget_id) as connection:
        sealed = seal(site, link.id, credentials)
        set_fields(connection, BankLink, link, sealed_credentials=sealed, consent_state_hash=None, **given)
        start_afresh(connection, link)
    find_accounts(caller, link.budget_id, link.id)


def _provider_of(link: BankLink) -> ConsentProvider:
    if link.provider not in CONSENT_PROVIDERS:
        raise InvalidInput("With this provider, you connect banks on its own site.")
    return CONSENT_PROVIDERS[link.provider]


def _hash(caller: Caller, state: str) -> str:
    return hashlib.sha256(f"{caller.user_id} {state}".encode()).hexdigest()


def _is_https(url: str) -> bool:
    try:
        return url.isascii() and url.isprintable() and url.startswith("https://") and bool(urlsplit(url).hostname)
    except ValueError:
        return False
