"""The guarded fetcher, with an injected resolver and a mock transport. Nothing here opens a connection."""

import socket

import anyio
import httpx2
import pytest

from pursefold.outbound import Fetcher, FetchFailed
from tests.support.oauth import PUBLIC_ADDRESS, MockInternet

URL = "https://app.example/client.json"
PUBLIC_V6 = "2606:2800:220:1::1"
NOT_PUBLIC = {
    "private": ["10.0.0.5", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "fec0::1"],
    "loopback": ["127.0.0.1", "127.8.9.10", "::1", "0.0.0.0", "::"],
    "link-local": ["169.254.10.10", "fe80::1", "fe80::1%eth0"],
    "many at once": ["224.0.0.1", "255.255.255.255", "ff02::1", "ff0e::1"],
    "wrapped": ["::ffff:10.0.0.5", "2002:c0a8:101::1", "64:ff9b::a00:5", "64:ff9b:1::1", "::10.0.0.5", "2001::1"],
}


def fetch(internet, url=URL, **options):
    return internet.fetcher.fetch(url, **{"max_bytes": 100, "seconds": 60} | options)


@pytest.mark.parametrize("address", [address for kind in NOT_PUBLIC.values() for address in kind])
@pytest.mark.parametrize("beside", [[], [PUBLIC_ADDRESS]])
def test_one_address_that_is_not_public_stops_the_fetch(address, beside):
    internet = MockInternet({URL: {}}, [*beside, address])
    with pytest.raises(FetchFailed, match="not public"):
        fetch(internet)
    assert internet.requests == []


@pytest.mark.parametrize("address", [PUBLIC_ADDRESS, PUBLIC_V6, "64:ff9b::5db8:d822"])
def test_the_request_goes_to_the_address_that_was_checked_under_the_hosts_name(address):
    internet = MockInternet({"https://app.example:8443/a": {"b": 1}}, [address])
    reply = fetch(internet, "https://app.example:8443/a?c=d", method="POST", content=b"hi", headers={"X-Key": "k"})
    (request,) = internet.requests
    assert (reply.status, reply.body) == (200, b'{"b":1}')
    assert internet.looked_up == ["app.example"]
    assert (request.url.host, request.url.port, request.url.query) == (address, 8443, b"c=d")
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("app.example:8443", "app.example")
    assert (request.method, request.content, request.headers["X-Key"]) == ("POST", b"hi", "k")


@pytest.mark.parametrize(
    "url",
    [
        "http://app.example/a",
        "https://me:pw@app.example/a",
        "https:///a",
        "https://app.example:99999/",
        "a\0",
        "",
        "/a",
    ],
)
def test_only_a_plain_https_address_is_looked_up(url):
    internet = MockInternet()
    with pytest.raises(FetchFailed):
        fetch(internet, url)
    assert internet.looked_up == []


def test_a_redirect_is_not_followed():
    internet = MockInternet({URL: httpx2.Response(302, headers={"Location": "https://other.example/"})})
    assert fetch(internet).status == 302
    assert len(internet.requests) == 1


def test_the_next_address_is_tried_when_one_cannot_be_reached():
    def only_over_ipv4(request):
        if request.url.host == PUBLIC_V6:
            raise httpx2.ConnectError("unreachable")
        return httpx2.Response(200)

    assert fetch(MockInternet({URL: only_over_ipv4}, [PUBLIC_V6, PUBLIC_ADDRESS])).status == 200
    with pytest.raises(FetchFailed, match="no secure connection"):
        fetch(MockInternet({URL: only_over_ipv4}, [PUBLIC_V6]))


def test_a_reply_is_read_up_to_the_cap_and_no_further():
    async def endless():
        while True:
            yield b"x" * 10

    assert len(fetch(MockInternet({URL: httpx2.Response(200, content=b"x" * 100)})).body) == 100
    with pytest.raises(FetchFailed, match="larger than 100 bytes"):
        fetch(MockInternet({URL: httpx2.Response(200, content=endless())}))
    with pytest.raises(FetchFailed, match="compressed"):
        fetch(MockInternet({URL: httpx2.Response(200, content=endless(), headers={"Content-Encoding": "gzip"})}))


def test_a_reply_that_never_ends_meets_the_deadline():
    async def stalling():
        yield b"{"
        await anyio.sleep_forever()

    with pytest.raises(FetchFailed, match="within"):
        fetch(MockInternet({URL: httpx2.Response(200, content=stalling())}), seconds=0.05)


def test_an_unknown_name_is_a_failed_fetch():
    def unknown(_):
        raise socket.gaierror

    with pytest.raises(FetchFailed, match="gaierror"):
        Fetcher(unknown, MockInternet().fetcher.transport).fetch(URL, max_bytes=100, seconds=60)
