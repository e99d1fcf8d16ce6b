"""Keeping a reply that holds a secret, such as a new token or a session's cookie, for a form that is sent twice.

It is encrypted under the form's own key, which only the browser has. So the database alone gives no secret away.
"""

import base64
import hmac
import json
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from fastapi import Response

from pursefold.core import clock
from pursefold.core.site import Site

_SHOWN_AGAIN_FOR = timedelta(minutes=10)


def seal_reply(site: Site, form_key: str, response: Response) -> str:
    reply = json.dumps([bytes(response.body).decode(), response.status_code, response.headers.items()])
    return _cipher(site, form_key).encrypt_at_time(reply.encode(), _now()).decode()


def open_reply(site: Site, form_key: str, sealed: str) -> Response | None:
    """None once it is too old."""
    try:
        reply = _cipher(site, form_key).decrypt_at_time(sealed, _SHOWN_AGAIN_FOR.seconds, _now())
    except InvalidToken:
        return None
    body, status, headers = json.loads(reply)
    response = Response(body, status)
    response.raw_headers = [
        (name.encode(), value.encode("latin-1")) for name, value in headers
    ]  # Cookies repeat a name.
    return response


def _cipher(site: Site, form_key: str) -> Fernet:
    digest = hmac.digest(site.settings.secret.encode(), f"reply {form_key}".encode(), "sha256")
    return Fernet(base64.urlsafe_b64encode(digest))


def _now() -> int:
    return int(clock.now().timestamp())
