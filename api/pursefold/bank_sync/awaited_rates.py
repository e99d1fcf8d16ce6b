"""Syncs that wait for a rate. Each is due again as soon as the budget has it."""

from sqlalchemy import Connection
from sqlmodel import col

from pursefold.bank_sync.queries import set_fields, stored_message
from pursefold.banks.errors import SyncError
from pursefold.core import clock
from pursefold.core.rates import OLDEST_RATE, MissingRate
from pursefold.core.site import Site
from pursefold.domain.messages import Message, message
from pursefold.store.sql import fetch_all, fetch_one
from pursefold.store.tables.banks import BankAccount
from pursefold.store.tables.rates import ExchangeRate


def waiting_for(error: MissingRate) -> Message:
    """It is stored with the bank account, and its parameters say what is awaited."""
    return message("Its transactions wait for a rate for {code} on {day}.", code=error.code, day=error.days[0])


def resume_syncs(site: Site) -> None:
    """With none to resume, it only reads."""
    now = clock.now()
    waits = (col(BankAccount.trouble) == SyncError.MISSING_RATE, col(BankAccount.due_at) > now)
    with site.database.read() as connection:
        ready = [one for one in fetch_all(connection, BankAccount, *waits) if _has_its_rate(connection, one)]
    for source in ready:
        with site.database.write() as connection:
            set_fields(connection, BankAccount, source, due_at=now)


def _has_its_rate(connection: Connection, source: BankAccount) -> bool:
    awaited = stored_message(source).params
    its_own = (col(ExchangeRate.budget_id) == source.budget_id, col(ExchangeRate.currency) == awaited["code"])
    in_time = col(ExchangeRate.date).between(awaited["day"] - OLDEST_RATE, awaited["day"])
    return fetch_one(connection, ExchangeRate, *its_own, in_time) is not None
