"""The REST API under /api/v1."""

import json
from collections.abc import Awaitable, Callable, Coroutine
from decimal import Decimal
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from pursefold.rest.endpoints import Route, endpoint_for
from pursefold.rest.problems import MEDIA_TYPE, Problem
from pursefold.rest.routes import ROUTES, downloads, imports, statements
from pursefold.services.core.caller import Caller
from pursefold.services.core.operation import Kind
from pursefold.services.running.proposals import ProposalView

PREFIX = "/api/v1"

_DOCUMENTED_TOKEN = Depends(HTTPBearer(scheme_name="token", auto_error=False))
_REFUSED = {
    "description": "Refused; nothing was written",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}
_UNREADABLE = {
    UnicodeDecodeError: "it is not UTF-8",
    RecursionError: "it is nested too deeply",
    ArithmeticError: "a number is too large",
    ValueError: "a number is too long",
}


class _ExactRequest(Request):
    async def json(self) -> Any:
        """No float touches an amount."""
        body = await self.body()
        try:
            return json.loads(body, parse_float=Decimal)
        except json.JSONDecodeError:
            raise
        except (RecursionError, ArithmeticError, ValueError) as error:  # FastAPI's own 400 names no cause.
            cause = next(words for kind, words in _UNREADABLE.items() if isinstance(error, kind))
            raise json.JSONDecodeError(cause, "", 0) from None


def build_router(authenticate: Callable[[Request], Awaitable[Caller]]) -> APIRouter:
    class AuthenticatedRoute(APIRoute):
        """Checks the token before the body is read. A dependency would run after."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def authenticate_then_handle(request: Request) -> Response:
                request.state.caller = await authenticate(request)
                return await handle(_ExactRequest(request.scope, request.receive))

            return authenticate_then_handle

    router = APIRouter(
        prefix=PREFIX, route_class=AuthenticatedRoute, dependencies=[_DOCUMENTED_TOKEN], responses={"4XX": _REFUSED}
    )
    for tag, routes in ROUTES.items():
        for route in routes:
            _add(router, tag, route, endpoint_for(route))
    _add(router, imports.TAG, imports.IMPORT_BUDGET, imports.upload_budget, openapi_extra=imports.upload_body())
    statements.add_upload(router)
    downloads.add_downloads(router)
    return router


def _add(router: APIRouter, tag: str, route: Route, endpoint: Callable[..., Any], **more: Any) -> None:
    operation = route.operation
    router.add_api_route(
        route.path,
        endpoint,
        methods=[route.method],
        status_code=route.status,
        response_model=operation.result_type,
        name=operation.name,
        operation_id=operation.name,
        description=f"{operation.description}\n\nNeeds `{operation.access}` access.",
        tags=[tag],
        responses=_write_responses(route) if operation.kind is Kind.WRITE else None,
        **more,
    )


def _write_responses(route: Route) -> dict[int | str, dict[str, Any]]:
    change = {"description": "The id to undo it by, if anything changed.", "schema": {"type": "string"}}
    responses: dict[int | str, dict[str, Any]] = {
        200: {"model": route.operation.result_type, "description": "A dry run"},
        202: {"model": ProposalView, "description": "Under `propose` access: it waits for approval"},
    }
    return responses | {route.status: {"description": "Done", "headers": {"Pursefold-Change": change}}}
