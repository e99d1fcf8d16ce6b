"""Leases, which keep several processes from running one background job at once."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import delete
from sqlmodel import col

from pursefold.core import clock
from pursefold.store.database import Database
from pursefold.store.sql import insert_or_update
from pursefold.store.tables.automation import Lease
from pursefold.store.tables.base import table_of


@contextmanager
def leased(database: Database, job: str, duration: timedelta) -> Iterator[bool]:
    """Whether this process holds the lease for the block. That of a process that died runs out after `duration`."""
    now = clock.now()
    claim = {"holder": secrets.token_hex(8), "expires_at": now + duration}
    with database.write() as connection:
        take = insert_or_update(connection, table_of(Lease)).values(job=job, **claim)
        take = take.on_conflict_do_update(index_elements=["job"], set_=claim, where=col(Lease.expires_at) <= now)
        is_held = connection.scalar(take.returning(col(Lease.job))) is not None
    try:
        yield is_held
    finally:
        if is_held:
            with database.write() as connection:
                connection.execute(delete(Lease).where(col(Lease.job) == job, col(Lease.holder) == claim["holder"]))
