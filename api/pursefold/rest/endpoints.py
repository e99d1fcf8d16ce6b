"""Turning a line of the route table into an endpoint."""

import json
import re
from collections.abc import Awaitable, Callable
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Header, Response
from fastapi import Request as HttpRequest
from pydantic_core import to_json

from pursefold.core.caller import Caller
from pursefold.core.models import Request, parse_request
from pursefold.core.routes import Route
from pursefold.core.threads import in_worker
from pursefold.domain.errors import InvalidInput
from pursefold.execution.runner import Outcome, run

Authenticate = Callable[[HttpRequest], Awaitable[Caller]]
IdempotencyKey = Annotated[
    str | None, Header(description="Send a write again with the same key, and it runs once and gets the same reply.")
]

_JSON_TYPE = re.compile(r"application/(.+\+)?json\s*(;.*)?", re.IGNORECASE)
_UNREADABLE = {
    UnicodeDecodeError: "it is not UTF-8",
    RecursionError: "it is nested too deeply",
    ArithmeticError: "a number is too large",
    ValueError: "a number is too long",
}


class WriteOptions(Request, defer_build=False):
    dry_run: bool = False
    """Check it and give its reply, but change nothing."""


def endpoint_for(route: Route, authenticate: Authenticate) -> Callable[[HttpRequest], Awaitable[Response]]:
    """The operation's own request type parses it, once, and only after the token has been checked."""

    async def endpoint(http: HttpRequest) -> Response:
        caller = await authenticate(http)
        body = await http.body() if route.method != "GET" else b""
        return await in_worker(lambda: _answer(route, caller, http, body), writes=route.operation.writes)

    return endpoint


def response_for(outcome: Outcome[Any], status: int) -> Response:
    headers = {"Pursefold-Change": outcome.change_id} if outcome.change_id else {}
    status = 202 if outcome.proposal else 200 if outcome.effect else status
    return Response(to_json(outcome.reply), status, headers, "application/json")


def _answer(route: Route, caller: Caller, http: HttpRequest, body: bytes) -> Response:
    operation, path, query = route.operation, dict(http.path_params), _query_of(http)
    dry_run = operation.writes and parse_request(WriteOptions, {"dry_run": query.pop("dry_run", False)}).dry_run
    in_body = _fields_in(body, http.headers.get("Content-Type", ""))
    fields, misplaced = (in_body, query) if route.has_body else (query, in_body)
    for name in misplaced:  # So that a write never ignores an option.
        place = "body" if route.has_body else "query"
        raise InvalidInput(
            "{name:q} is not a known field there. This route takes its fields in the {place}.", name=name, place=place
        )
    for name in path.keys() & fields.keys():
        raise InvalidInput("{name:q} is not a known field. The path gives it.", name=name)
    budget = path.pop("budget", None)
    request = parse_request(operation.request_type, fields | path)
    key = http.headers.get("Idempotency-Key")
    return response_for(run(operation, caller, request, budget, dry_run=dry_run, idempotency_key=key), route.status)


def _query_of(http: HttpRequest) -> dict[str, str]:
    query: dict[str, str] = {}
    for name, value in http.query_params.multi_items():
        if query.setdefault(name, value) != value:
            raise InvalidInput("{name:q} takes one value, and the query has several.", name=name)
    return query


def _fields_in(body: bytes, content_type: str) -> dict[str, Any]:
    if not body:
        return {}
    if not _JSON_TYPE.fullmatch(content_type):
        raise InvalidInput("Send the body as JSON, with the header 'Content-Type: application/json'.")
    try:
        fields = json.loads(body, parse_float=Decimal)  # No float touches an amount.
    except json.JSONDecodeError as error:
        raise InvalidInput("The body is not valid JSON: {msg}.", msg=error.msg) from None
    except (RecursionError, ArithmeticError, ValueError) as error:
        cause = next(words for kind, words in _UNREADABLE.items() if isinstance(error, kind))
        raise InvalidInput("The body is not valid JSON: {cause}.", cause=cause) from None
    if not isinstance(fields, dict | None):
        raise InvalidInput("The body must be a JSON object.")
    return fields or {}
