"""The Python API: the REST API's operations, for a script that runs beside the database and needs no server."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from pydantic_core import to_jsonable_python

from pursefold.core.models import parse_request
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, Forbidden, InvalidInput, NotFound, Refusal, Unauthenticated, Unavailable
from pursefold.execution.runner import run
from pursefold.rest.routes import ROUTES
from pursefold.settings import Settings
from pursefold.users.tokens import Resource, caller_for_token

__all__ = [
    "Client",
    "Conflict",
    "Forbidden",
    "InvalidInput",
    "NotFound",
    "Refusal",
    "Unauthenticated",
    "Unavailable",
    "connect",
]

_OPERATIONS = {route.operation.name: route.operation for routes in ROUTES.values() for route in routes}


class Client:
    """Made by `connect`."""

    def __init__(self, site: Site, token: str) -> None:
        self._site, self._token = site, token

    def call(
        self,
        operation: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        budget: str | None = None,
        dry_run: bool = False,
        idempotency_key: str | None = None,
    ) -> dict[str, Any]:
        """Run a route's operation, by its operationId, and return what the route would. Raises a `Refusal`."""
        caller = caller_for_token(self._site, self._token, Resource.REST)
        if operation not in _OPERATIONS:
            raise InvalidInput(
                "There is no operation {operation:q}. Use an operationId from /docs.", operation=operation
            )
        found = _OPERATIONS[operation]
        request = parse_request(found.request_type, arguments or {})
        outcome = run(found, caller, request, budget, dry_run=dry_run, idempotency_key=idempotency_key)
        if not found.writes:
            self._site.reads.count(caller.grant_id, operation)
        reply: dict[str, Any] = to_jsonable_python(outcome.reply)
        return reply


@contextmanager
def connect(token: str) -> Iterator[Client]:
    """Open the installation that the environment's settings name, with a personal token's access."""
    with closing(Site.open(Settings.from_environment())) as site:
        yield Client(site, token)
