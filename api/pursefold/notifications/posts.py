"""The one request by which a push or a webhook's event leaves the server."""

from typing import Annotated, NamedTuple

from pydantic import StringConstraints

from pursefold import outbound

Address = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]

_SECONDS = 15


class Post(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes
    may_be_local: bool = False

    def send(self) -> int | None:
        """The status of the reply. Why none came is not told, since that would show what the network holds."""
        try:
            return outbound.internet.fetch(
                self.url,
                method="POST",
                headers=self.headers,
                content=self.body,
                max_bytes=0,
                seconds=_SECONDS,
                may_be_local=self.may_be_local,
            ).status
        except outbound.FetchFailed:
            return None


def is_accepted(status: int | None) -> bool:
    return status is not None and 200 <= status < 300
