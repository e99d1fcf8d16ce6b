"""The REST API under /api/v1."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette import routing

from pursefold.core.operation import Kind
from pursefold.core.routes import Route
from pursefold.execution.proposals import ProposalView
from pursefold.rest import budget_upload, downloads, statement_upload
from pursefold.rest.endpoints import Authenticate, endpoint_for
from pursefold.rest.problems import MEDIA_TYPE, Problem
from pursefold.rest.routes import ROUTES

PREFIX = "/api/v1"

_DOCUMENTED_TOKEN = Depends(HTTPBearer(scheme_name="token", auto_error=False))
_REFUSED = {
    "description": "Refused; nothing was written",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def build_routes(authenticate: Authenticate) -> list[routing.BaseRoute]:
    class AuthenticatedRoute(APIRoute):
        """Checks the token before the body is read. A dependency would run after."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def authenticate_then_handle(request: Request) -> Response:
                request.state.caller = await authenticate(request)
                return await handle(request)

            return authenticate_then_handle

    files = api_router(AuthenticatedRoute)
    add_file_routes(files)
    return [
        *(
            routing.Route(PREFIX + route.path, endpoint_for(route, authenticate), methods=[route.method])
            for routes in ROUTES.values()
            for route in routes
        ),
        *files.routes,
    ]


def api_router(route_class: type[APIRoute] = APIRoute) -> APIRouter:
    return APIRouter(
        prefix=PREFIX, route_class=route_class, dependencies=[_DOCUMENTED_TOKEN], responses={"4XX": _REFUSED}
    )


def add_file_routes(router: APIRouter) -> None:
    add_route(
        router,
        budget_upload.TAG,
        budget_upload.IMPORT_BUDGET,
        budget_upload.upload_budget,
        openapi_extra=budget_upload.upload_body(),
    )
    statement_upload.add_upload(router)
    downloads.add_downloads(router)


def add_route(router: APIRouter, tag: str, route: Route, endpoint: Callable[..., Any], **more: Any) -> None:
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
