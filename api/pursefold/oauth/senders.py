"""Whose share of the server a request is taken from, at any door."""

from contextlib import AbstractAsyncContextManager

from starlette.requests import Request

from pursefold.core.caller import Caller
from pursefold.core.shares import Load, Shares
from pursefold.domain import limits
from pursefold.users.throttle import network_of


def turn_for(request: Request, caller: Caller | None, load: Load) -> AbstractAsyncContextManager[None]:
    """A file or a large body makes any of a user's requests heavy."""
    if caller is None:
        return _shares(request).turn(_address(request), Load.READ if load is Load.READ else Load.WRITE)
    is_upload = request.headers.get("Content-Type", "").lower().startswith("multipart/")
    is_large = int(request.headers.get("Content-Length", 0)) > limits.LIGHT_BODY_BYTES
    return _shares(request).turn(caller.user_id, Load.HEAVY if is_upload or is_large else load)


def turn_to_look_up(request: Request, secret: str) -> AbstractAsyncContextManager[None]:
    return _shares(request).look_up(_address(request), secret)


def _shares(request: Request) -> Shares:
    shares: Shares = request.app.state.shares
    return shares


def _address(request: Request) -> str:
    return network_of(request.client.host if request.client else "")
