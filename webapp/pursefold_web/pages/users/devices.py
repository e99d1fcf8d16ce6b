"""Where a request comes from."""

from fastapi import Request

from pursefold.users.devices import Device
from pursefold_web.ui.guards import SESSION_COOKIE

DEVICE_COOKIE = "pursefold_device"
# The first match counts: Edge also calls itself Chrome, Chrome also Safari, and Android also Linux.
_BROWSERS = {"Edg": "Edge", "OPR/": "Opera", "Firefox/": "Firefox", "FxiOS/": "Firefox", "CriOS/": "Chrome"}
_BROWSERS |= {"Chrome/": "Chrome", "Safari/": "Safari"}
_SYSTEMS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "Windows": "Windows", "CrOS": "ChromeOS"}
_SYSTEMS |= {"Macintosh": "macOS", "Linux": "Linux"}


def address_of(request: Request) -> str:
    """Behind a trusted proxy, uvicorn has put the forwarded address here."""
    return request.client.host[:64] if request.client else ""


def device_of(request: Request) -> str:
    """Such as "Firefox on Android"."""
    agent = request.headers.get("User-Agent", "")
    browser = next((name for mark, name in _BROWSERS.items() if mark in agent), "A browser")
    system = next((name for mark, name in _SYSTEMS.items() if mark in agent), None)
    return f"{browser} on {system}" if system else browser


def session_secret(request: Request) -> str:
    return request.cookies.get(SESSION_COOKIE, "")


def sender_of(request: Request) -> Device:
    return Device(address_of(request), request.cookies.get(DEVICE_COOKIE, ""), session_secret(request))
