"""What whoever runs the server watches: probes, request ids, a log line for each request, and metrics."""

import asyncio
import logging
import os
import re
import secrets
import time
from collections.abc import Sequence
from hmac import compare_digest

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import Headers, MutableHeaders
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pursefold.core.site import Site
from pursefold.core.threads import in_own_thread
from pursefold.settings import SHARED_METRICS_VARIABLE
from pursefold_web import logs
from pursefold_web.ui.guards import site_of

_log = logging.getLogger(__name__)

_ID_HEADER = "X-Request-ID"
_SAFE_ID = re.compile(r"[\w.=-]{8,64}", re.ASCII)
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_REQUESTS = Counter("pursefold_requests", "Requests answered", ["method", "route", "status"])
_SECONDS = Histogram("pursefold_request_seconds", "Time to answer a request", ["method", "route"])

router = APIRouter(include_in_schema=False)


class Readiness:
    """It has a thread and a connection of its own. Probes that arrive together get one answer."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._ping: asyncio.Task[None] | None = None

    async def check(self) -> None:
        if self._ping is None or self._ping.done():
            self._ping = asyncio.create_task(in_own_thread(self._site.database.ping))
        await asyncio.shield(self._ping)


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    await request.app.state.readiness.check()
    return {"status": "ok"}


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    token = site_of(request).settings.metrics_token
    if token is None:
        raise HTTPException(403, "Metrics are off. Set PURSEFOLD_METRICS_TOKEN to turn them on.")
    if not compare_digest(
        request.headers.get("Authorization", "").encode(), f"Bearer {token.get_secret_value()}".encode()
    ):
        raise HTTPException(401, "Send PURSEFOLD_METRICS_TOKEN as a bearer token.")
    registry = REGISTRY
    if SHARED_METRICS_VARIABLE in os.environ:
        MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return Response(await in_own_thread(lambda: generate_latest(registry)), media_type=CONTENT_TYPE_LATEST)


class Monitored:
    """It records a route's pattern and never the address, which can hold a payee, an amount or a secret."""

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self.app = app
        # FastAPI tells which route answered only if it is one of its own kind.
        self._patterns: dict[object, str] = {route.endpoint: route.path for route in routes if isinstance(route, Route)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        sent_id = Headers(scope=scope).get(_ID_HEADER, "")
        request_id = sent_id if _SAFE_ID.fullmatch(sent_id) else secrets.token_hex(8)
        logs.request_id.set(request_id)  # Each request runs in a task, and so a context, of its own.
        status, start = 500, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[_ID_HEADER] = request_id
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        finally:
            route = scope["route"].path if "route" in scope else self._patterns.get(scope.get("endpoint"), "other")
            _record(scope["method"], route, status, time.perf_counter() - start)


def _record(method: str, route: str, status: int, seconds: float) -> None:
    method = method if method in _METHODS else "other"
    _REQUESTS.labels(method, route, status).inc()
    _SECONDS.labels(method, route).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    _log.log(logging.ERROR if status == 500 else logging.INFO, "Answered a request", extra={"fields": fields})
