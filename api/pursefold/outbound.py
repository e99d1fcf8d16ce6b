"""Requests to addresses that someone else chose. The server may sit in a home network, which must stay out of reach."""

import logging
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio import to_thread

from pursefold import __version__
from pursefold.domain.messages import message

Resolver = Callable[[str], Sequence[str]]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_CONNECT_SECONDS = 3

# It logs each address at the level INFO, and an address may hold a secret.
logging.getLogger("httpx2").setLevel(logging.WARNING)


class FetchFailed(Exception):
    """The message names the cause for the log. Show it to no stranger: it tells what the network holds."""


@dataclass(frozen=True)
class Fetched:
    status: int
    headers: httpx2.Headers
    body: bytes


@dataclass(frozen=True)
class Fetcher:
    resolver: Resolver
    transport: httpx2.AsyncBaseTransport | None
    """None opens real connections."""

    def fetch(
        self,
        url: str,
        *,
        max_bytes: int,
        seconds: float,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        may_be_local: bool = False,
    ) -> Fetched:
        """One HTTPS request to a public address, from a worker thread. It follows no redirect.

        With `max_bytes` of 0, the reply's body is left unread.
        `may_be_local` also allows plain HTTP and the home network. It is only for an address in the server's settings.
        """
        try:
            request = httpx2.Request(method, url, headers=headers, content=content)
            # On a loop of its own, since only cancelling bounds a reply that trickles in.
            return anyio.run(self._fetch, request, max_bytes, seconds, may_be_local)
        except TimeoutError:
            raise FetchFailed(message("no whole reply came within {seconds} seconds", seconds=f"{seconds:g}")) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise FetchFailed(message("the request failed with {error}", error=type(error).__name__)) from None

    async def _fetch(self, request: httpx2.Request, max_bytes: int, seconds: float, may_be_local: bool) -> Fetched:
        url = request.url
        if not _is_plain(url, may_be_local):
            raise FetchFailed(message("the address must be https, with a host and no user or password"))
        name = url.raw_host.decode()
        request.headers.update({"Accept-Encoding": "identity", "User-Agent": f"Pursefold/{__version__}"})
        request.extensions = {"sni_hostname": name, "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS).as_dict()}
        with anyio.fail_after(seconds):
            addresses = await to_thread.run_sync(self.resolver, name, abandon_on_cancel=True)
            if not addresses or not all(may_be_local or is_public(ip_address(address)) for address in addresses):
                raise FetchFailed(message("the host has an address that is not public"))
            async with httpx2.AsyncClient(transport=self.transport, trust_env=False) as client:
                for address in addresses:
                    # The very address that was checked, so that a second lookup cannot swap it. Host keeps the name.
                    request.url = url.copy_with(host=address)
                    with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                        return await _read(await client.send(request, stream=True), max_bytes)
        raise FetchFailed(message("no secure connection to the host could be made"))


def could_be_fetched(url: str, *, may_be_local: bool = False) -> bool:
    """As far as the address itself shows. A name is looked up, and judged, only at each fetch."""
    try:
        parsed = httpx2.URL(url)
        if not _is_plain(parsed, may_be_local) or urlsplit(url).hostname is None:
            return False
    except (httpx2.InvalidURL, ValueError):
        return False
    try:
        return may_be_local or is_public(ip_address(parsed.host))
    except ValueError:
        return parsed.host != "localhost"


def _is_plain(url: httpx2.URL, may_be_local: bool) -> bool:
    schemes = ("https", "http") if may_be_local else ("https",)
    return url.scheme in schemes and bool(url.host) and not url.userinfo and 0 < (url.port or 443) < 2**16


async def _read(response: httpx2.Response, max_bytes: int) -> Fetched:
    try:
        if not max_bytes:
            return Fetched(response.status_code, response.headers, b"")
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise FetchFailed(message("the reply is compressed, which was not asked for"))
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise FetchFailed(message("the reply is larger than {most:,} bytes", most=max_bytes))
        return Fetched(response.status_code, response.headers, bytes(body))
    finally:
        await response.aclose()


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """`is_global` alone passes multicast, site-local IPv6, and private IPv4 that is wrapped in IPv6."""
    if isinstance(address, IPv6Address):
        wrapped = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        return is_public(wrapped) if wrapped else address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast


def _look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


internet = Fetcher(_look_up, transport=None)
