"""A receiver on loopback that stands in for every webhook's host and every push service."""

import base64
import json
import re
import secrets
import threading
from concurrent.futures import wait
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import http_ece
import httpx2
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from pursefold.core import clock
from pursefold.core.sealing import seal_fields
from pursefold.domain.ids import new_id
from pursefold.notifications.sending import Sender
from pursefold.outbound import Fetcher
from pursefold.store.sql import insert_row
from pursefold.store.tables.notifications import Webhook
from pursefold_web.locales.formats import preferred_locale
from tests.support.oauth import PUBLIC_ADDRESS
from tests.support.people import post_as, text_of


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def event(self):
        return json.loads(self.body)


class Receiver(httpx2.AsyncBaseTransport):
    """Whatever address a request is for, it is noted, and the only connection is to this receiver's own port."""

    def __init__(self):
        self.port, self.received, self.addressed = None, [], []
        self.addresses = {}  # by name; any other is public
        self.answer = lambda received: 204

    @property
    def fetcher(self):
        return Fetcher(lambda name: self.addresses.get(name, [PUBLIC_ADDRESS]), self)

    async def handle_async_request(self, request):
        self.addressed.append(f"{request.url.scheme}://{request.url.netloc.decode()}")
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self.port)
        async with httpx2.AsyncHTTPTransport(verify=False) as transport:
            reply = await transport.handle_async_request(request)
            return httpx2.Response(reply.status_code, headers=reply.headers, content=await reply.aread())


@contextmanager
def running_receiver():
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            headers = {name.lower(): value for name, value in self.headers.items()}
            received = Received(self.path, headers, self.rfile.read(int(headers["content-length"])))
            receiver.received.append(received)
            if (status := receiver.answer(received)) is not None:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        receiver.port = server.server_port
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            server.shutdown()


def deliver(site, replicas=1):
    """Sends all that is due. A receiver's turn ends at a failure, or after a while."""
    senders = [Sender(preferred_locale) for _ in range(replicas)]
    while True:
        for sender in senders:
            sender.start_due_deliveries(site)
        if not (turns := [turn for sender in senders for turn in sender.turns.values()]):
            break
        wait(turns)
    for sender in senders:
        sender.finish()


def add_webhook(home, url="https://hooks.example/budget", events=("changes", "proposals"), by=None):
    """Returns its secret."""
    reply = post_as(by or home.user, f"/budgets/{home.id}/settings/webhooks", url=url, event=list(events))
    assert reply.status_code == 200, text_of(reply)
    return re.search(r"whsec_[^<]+", reply.text)[0]


def add_unreadable_webhook(home):
    """Its address does not open, so that no page can call out with it."""
    site, id_ = home.server.site, new_id(Webhook.id_prefix)
    fields = {"host": "hooks.example", "sealed": seal_fields(site, "", "", {}), "created_at": clock.now()}
    events = {"for_changes": False, "for_proposals": True}
    with site.database.write() as connection:
        insert_row(connection, Webhook(budget_id=home.id, id=id_, user_id=home.user.caller.user_id, **fields, **events))
    return id_


def as_base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Device:
    """The keys that a browser keeps for its subscription."""

    def __init__(self):
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)
        self.path = f"/send/{secrets.token_hex(8)}"
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.subscription = {
            "endpoint": f"https://push.example{self.path}",
            "p256dh": as_base64url(point),
            "auth": as_base64url(self.auth),
        }

    def pushes(self, receiver):
        bodies = (one.body for one in receiver.received if one.path == self.path)
        return [json.loads(http_ece.decrypt(body, private_key=self.key, auth_secret=self.auth)) for body in bodies]
