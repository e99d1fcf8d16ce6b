"""Counting requests in the database, where every replica sees them."""

import hashlib
from functools import partial

from sqlalchemy import delete, select
from sqlmodel import col

from pursefold import outbound
from pursefold.banks.errors import BankError
from pursefold.banks.wire import Browser, Quota, Wire
from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.ids import new_id
from pursefold.domain.messages import message
from pursefold.store.database import Database
from pursefold.store.sql import insert_row
from pursefold.store.tables.banks import BankRequest


def wire_of(site: Site, browser: Browser | None = None) -> Wire:
    return Wire(outbound.internet, clock.now(), partial(spend, site.database), browser)


def spend(database: Database, quota: Quota) -> None:
    """Counted before it is sent, since a request that times out may still have arrived."""
    now, quota_hash = clock.now(), hashlib.sha256(quota.of.encode()).hexdigest()
    until = col(BankRequest.counts_until)
    with database.write_alone("bank requests") as connection:
        connection.execute(delete(BankRequest).where(until <= now))
        counting = connection.scalars(select(until).where(col(BankRequest.quota_hash) == quota_hash)).all()
        if len(counting) >= quota.requests:
            raise BankError(quota.error, message("The provider's quota of requests is used up."), min(counting) - now)
        insert_row(connection, BankRequest(id=new_id("rq"), quota_hash=quota_hash, counts_until=now + quota.period))
