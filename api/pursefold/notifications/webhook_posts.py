"""An event as the Standard Webhooks specification signs it."""

import base64
import hmac
import json
import secrets
from urllib.parse import urlsplit

from sqlalchemy import Connection

from pursefold.core import clock
from pursefold.core.sealing import unseal_fields
from pursefold.core.site import Site
from pursefold.notifications.posts import Post
from pursefold.store.sql import fetch_by
from pursefold.store.tables.notifications import Delivery, Webhook

PURPOSE = "webhooks"
_SECRET_PREFIX = "whsec_"  # noqa: S105
_SECRET_BYTES = 32


def new_signing_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(_SECRET_BYTES)).decode()


def signature(secret: str, event_id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    return "v1," + base64.b64encode(hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")).decode()


def is_allowed_locally(site: Site, url: str) -> bool:
    """Whether the operator has named its host, alone or with this port."""
    try:
        address = urlsplit(url)
        port = address.port or (80 if address.scheme == "http" else 443)
    except ValueError:
        return False
    named = (urlsplit(f"//{host}") for host in site.settings.webhook_hosts)
    return any(one.hostname == address.hostname and one.port in (None, port) for one in named)


def webhook_post(site: Site, connection: Connection, delivery: Delivery) -> Post | None:
    """None if the webhook cannot be read, because the server has another secret key."""
    (webhook,) = fetch_by(connection, Webhook, budget_id=delivery.budget_id, id=delivery.webhook_id)
    if (opened := unseal_fields(site, PURPOSE, webhook.id, webhook.sealed)) is None:
        return None
    body, timestamp = json.dumps(delivery.event, separators=(",", ":")).encode(), int(clock.now().timestamp())
    headers = {
        "Content-Type": "application/json",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(opened["secret"], delivery.id, timestamp, body),
    }
    return Post(opened["url"], headers, body, is_allowed_locally(site, opened["url"]))
