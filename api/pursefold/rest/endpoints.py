"""Turning a line of the route table into a FastAPI endpoint."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from fastapi import Body, Header, Path, Query, Response
from fastapi import Request as HttpRequest
from pydantic import create_model
from pydantic_core import to_json

from pursefold.services.core.models import NoInput, Request, parse_request
from pursefold.services.core.operation import Operation
from pursefold.services.core.threads import in_worker
from pursefold.services.running.runner import Outcome, run

B = "/budgets/{budget}"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: Operation[Any, Any]
    status: int = 200

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")


class WriteOptions(Request):
    dry_run: bool = False
    """Check it and give its reply, but change nothing."""


IdempotencyKey = Annotated[
    str | None, Header(description="Send a write again with the same key, and it runs once and gets the same reply.")
]


def endpoint_for(route: Route) -> Callable[..., Awaitable[Response]]:
    operation = route.operation

    async def endpoint(
        http: HttpRequest, query: Request, body: Request | None = None, idempotency_key: str | None = None, **path: str
    ) -> Response:
        budget = path.pop("budget", None)
        fields = {name: getattr(part, name) for part in (query, body) if part for name in part.model_fields_set}
        dry_run = fields.pop("dry_run", False)

        def work() -> Response:
            request = parse_request(operation.request_type, fields | path)
            caller = http.state.caller
            outcome = run(operation, caller, request, budget, dry_run=dry_run, idempotency_key=idempotency_key)
            return response_for(outcome, route.status)

        return await in_worker(work, writes=operation.writes)

    vars(endpoint)["__signature__"] = _signature(route)
    return endpoint


def response_for(outcome: Outcome[Any], status: int) -> Response:
    headers = {"Pursefold-Change": outcome.change_id} if outcome.change_id else {}
    status = 202 if outcome.proposal else 200 if outcome.effect else status
    return Response(to_json(outcome.reply), status, headers, "application/json")


def _signature(route: Route) -> inspect.Signature:
    """What FastAPI parses and documents."""

    def parameter(name: str, kind: Any, source: Any = None, **default: Any) -> inspect.Parameter:
        annotation = Annotated[kind, source] if source else kind
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, **default)

    rest = _without(route.operation.request_type, route.path_fields)
    in_query = ([] if route.has_body else [rest]) + ([WriteOptions] if route.operation.writes else [])
    parameters = [parameter("http", HttpRequest), *(parameter(name, str, Path()) for name in route.path_fields)]
    parameters.append(parameter("query", _query_model(*in_query), Query()))
    if route.has_body:
        is_required = any(field.is_required() for field in rest.model_fields.values())
        parameters.append(parameter("body", rest, Body(), **({} if is_required else {"default": None})))
    if route.operation.writes:
        parameters.append(parameter("idempotency_key", IdempotencyKey, default=None))
    return inspect.Signature(parameters)


@cache
def _query_model(*parts: type[Request]) -> type[Request]:
    """It refuses unknown parameters. Routes share theirs: FastAPI cannot describe more than 128 such models."""
    return create_model("Query", __base__=(*parts, Request))


def _without(model: type[Request], names: list[str]) -> type[Request]:
    kept: dict[str, Any] = {
        name: (field.annotation, field) for name, field in model.model_fields.items() if name not in names
    }
    if not kept:
        return NoInput
    return model if len(kept) == len(model.model_fields) else create_model(model.__name__, __base__=Request, **kept)
