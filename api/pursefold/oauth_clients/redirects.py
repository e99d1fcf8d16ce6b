"""Where a person may be sent with an authorization code."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

_LOOPBACK = re.compile(r"(http://(?:localhost|127\.0\.0\.1|\[::1\]))(?::[0-9]{1,5})?(?:/|(?=\?)|\Z)")
# Only what RFC 3986 allows, less the fragment, so that a browser reads the address as we do.
_URI = re.compile(r"[a-z][a-z0-9+.-]*:[\w.~:/?\[\]@!$&'()*+,;=%-]{1,2000}", re.ASCII)
# A browser handles these itself. Any other scheme opens an app.
_BROWSER_SCHEMES = frozenset(
    {"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"}
)


def is_usable(uri: str) -> bool:
    """HTTPS, plain HTTP on loopback, or an app's own scheme."""
    try:
        parts = urlsplit(uri)
        parts.port  # noqa: B018  Raises on a port that is no number.
    except ValueError:
        return False
    if not _URI.fullmatch(uri) or "@" in parts.netloc:
        return False
    if parts.scheme == "https":
        return bool(parts.hostname) and "%" not in parts.netloc
    return bool(_LOOPBACK.match(uri)) if parts.scheme == "http" else parts.scheme not in _BROWSER_SCHEMES


def is_registered(uri: str, registered: Sequence[str]) -> bool:
    """An exact match, but for the port on loopback: a program takes whichever is free."""
    return is_usable(uri) and _without_loopback_port(uri) in map(_without_loopback_port, registered)


def is_on_device(uri: str) -> bool:
    """Whether it leads to a program on the person's own device, where any program can claim it."""
    return not uri.startswith("https:")


def destination(uri: str) -> str:
    """The part that tells a person who gets the code."""
    parts = urlsplit(uri)
    return parts.netloc.lower() if parts.scheme in ("http", "https") else f"{parts.scheme}://{parts.netloc}"


def _without_loopback_port(uri: str) -> str:
    found = _LOOPBACK.match(uri)
    return f"{found[1]}/{uri[found.end() :]}" if found else uri
