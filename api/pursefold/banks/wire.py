"""How every provider calls out: through the guarded fetcher, within a quota and a deadline."""

import json
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from pursefold.banks.errors import BankError, SyncError
from pursefold.domain.messages import message
from pursefold.outbound import Fetched, Fetcher, FetchFailed

DEADLINE = timedelta(minutes=10)  # for all the requests of one sync of one link
REPLY_BYTES = 20 * 1024**2

_REPLY_SECONDS = 60


class Quota(NamedTuple):
    of: str  # whose it is: requests that name the same one share it
    requests: int
    period: timedelta
    error: SyncError = SyncError.RATE_LIMIT  # when it is used up


class Browser(NamedTuple):
    """That of a person who asked for a sync and is waiting for it."""

    address: str
    headers: Mapping[str, str]  # by their names in lower case


class Wire:
    """`spend` counts one request against a quota, and raises BankError if none is left."""

    def __init__(
        self, fetcher: Fetcher, now: datetime, spend: Callable[[Quota], None], browser: Browser | None = None
    ) -> None:
        self.now, self.today, self.spend, self.browser = now, now.date(), spend, browser
        self._fetcher = fetcher
        self._ends = time.monotonic() + DEADLINE.total_seconds()

    def send(
        self, method: str, url: str, headers: Mapping[str, str], query: Mapping[str, Any] | None, body: Any = None
    ) -> Fetched:
        """Fields of the query that are None are left out. A body goes as JSON."""
        seconds = min(_REPLY_SECONDS, int(self._ends - time.monotonic()))
        if seconds <= 0:
            raise BankError(SyncError.UNAVAILABLE, message("The provider took too long."))
        if fields := {name: value for name, value in (query or {}).items() if value is not None}:
            url = f"{url}?{urlencode(fields, doseq=True)}"
        content = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/json", **headers, **({"Content-Type": "application/json"} if content else {})}
        try:
            return self._fetcher.fetch(
                url, method=method, headers=headers, content=content, max_bytes=REPLY_BYTES, seconds=seconds
            )
        except FetchFailed as failure:
            raise BankError(
                SyncError.UNAVAILABLE, message("The provider could not be reached: {cause}.", cause=failure.args[0])
            ) from None
