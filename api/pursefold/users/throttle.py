"""The limit on guessing passwords. It is kept in the database, so it holds across workers and restarts."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from ipaddress import IPv4Address, IPv6Network, ip_address

from sqlalchemy import Connection, delete, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.errors import TooOften
from pursefold.domain.ids import new_id
from pursefold.domain.messages import counted, message
from pursefold.store.sql import Condition, insert_row
from pursefold.store.tables.signing_in import SignInAttempt
from pursefold.users.secrets import hash_of
from pursefold.users.service import email_key

WINDOW = timedelta(minutes=15)
FAILURES_PER_EMAIL_AND_NETWORK = 10
FAILURES_PER_NETWORK = 50
# Far above the first, so that a stranger at one address cannot lock a user out.
FAILURES_PER_EMAIL = 100


@contextmanager
def counted_attempt(site: Site, email: str, address: str) -> Iterator[None]:
    """It counts as a failure from before the block until the block has passed, so parallel guesses gain nothing."""
    now = clock.now()
    attempt = SignInAttempt(id=new_id("sa"), email_hash=_hash_of(email), network=network_of(address), made_at=now)
    same_email = col(SignInAttempt.email_hash) == attempt.email_hash
    same_network = col(SignInAttempt.network) == attempt.network
    with site.database.write_alone("sign-in attempts") as connection:
        connection.execute(delete(SignInAttempt).where(col(SignInAttempt.made_at) <= now - WINDOW))
        wait = max(
            _wait(connection, now, same_email & same_network, FAILURES_PER_EMAIL_AND_NETWORK),
            _wait(connection, now, same_network, FAILURES_PER_NETWORK),
            _wait(connection, now, same_email, FAILURES_PER_EMAIL),
        )
        if wait:
            minutes = counted(math.ceil(wait / 60), "minute")
            raise TooOften(message("Too many wrong passwords. Try again in {minutes}.", minutes=minutes), wait)
        insert_row(connection, attempt)
    yield
    with site.database.write_alone("sign-in attempts") as connection:
        connection.execute(delete(SignInAttempt).where(same_email, same_network))


def forget_failures(connection: Connection, email: str) -> None:
    connection.execute(delete(SignInAttempt).where(col(SignInAttempt.email_hash) == _hash_of(email)))


def network_of(address: str) -> str:
    """One IPv6 customer has a whole /64 to send from."""
    try:
        parsed = ip_address(address)
    except ValueError:  # A proxy may pass on any text.
        return "unknown"
    if isinstance(parsed, IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))


def _wait(connection: Connection, now: datetime, which: Condition, allowed: int) -> int:
    """Seconds until fewer than `allowed` of these attempts are left in the window."""
    newest_first = select(col(SignInAttempt.made_at)).where(which).order_by(col(SignInAttempt.made_at).desc())
    made_at = connection.scalar(newest_first.offset(allowed - 1).limit(1))
    return math.ceil((made_at + WINDOW - now).total_seconds()) if made_at else 0


def _hash_of(email: str) -> str:
    return hash_of(email_key(email))
