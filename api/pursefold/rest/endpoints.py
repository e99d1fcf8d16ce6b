"""Turning a line of the route table into a FastAPI endpoint."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import Body, Path, Query, Response
from fastapi import Request as HttpRequest
from pydantic import create_model

from pursefold.services.core.models import NoInput, Request, parse_request
from pursefold.services.core.operation import Operation
from pursefold.services.core.threads import in_worker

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


def endpoint_for(route: Route) -> Callable[..., Awaitable[Response]]:
    operation = route.operation

    async def endpoint(http: HttpRequest, query: Request, body: Request | None = None, **path: str) -> Response:
        budget = path.pop("budget", None)
        sent = body if route.has_body else query
        fields = {name: getattr(sent, name) for name in sent.model_fields_set} if sent else {}
        request = parse_request(operation.request_type, fields | path)
        work = partial(operation, http.state.caller, request, budget)
        content = await in_worker(lambda: work().model_dump_json(), writes=operation.writes)
        return Response(content, route.status, media_type="application/json")

    rest = _without(operation.request_type, route.path_fields)
    annotations: dict[str, Any] = {"http": HttpRequest} | {name: Annotated[str, Path()] for name in route.path_fields}
    # A query model refuses unknown parameters, so a write never ignores an option that it does not know.
    annotations["query"] = Annotated[NoInput if route.has_body else rest, Query()]
    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=a) for name, a in annotations.items()
    ]
    if route.has_body:
        required = any(field.is_required() for field in rest.model_fields.values())
        default = inspect.Parameter.empty if required else None
        body = Annotated[rest, Body()]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter("body", inspect.Parameter.KEYWORD_ONLY, annotation=body, default=default))
    vars(endpoint)["__signature__"] = inspect.Signature(parameters)
    return endpoint


def _without(model: type[Request], names: list[str]) -> type[Request]:
    kept: dict[str, Any] = {
        name: (field.annotation, field) for name, field in model.model_fields.items() if name not in names
    }
    return model if len(kept) == len(model.model_fields) else create_model(model.__name__, __base__=Request, **kept)
