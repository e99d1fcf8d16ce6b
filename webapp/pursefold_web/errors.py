"""Rendering what went wrong."""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from pursefold.domain.errors import Refusal
from pursefold.rest.problems import problem_response, status_of
from pursefold.services.core.models import describe_faults


def error_response(request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return problem_response(status, detail, headers)


async def _refused(request: Request, refusal: Refusal) -> Response:
    return error_response(request, status_of(refusal), str(refusal))


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    faults = error.errors()
    if faults[0]["type"] == "json_invalid":
        return error_response(request, 422, f"The body is not valid JSON: {faults[0]['ctx']['error']}.")
    if isinstance(error.body, bytes):
        return error_response(request, 422, "Send the body as JSON, with the header 'Content-Type: application/json'.")
    # The first part of each location is "body" or "query", which the sender knows.
    return error_response(request, 422, describe_faults(fault | {"loc": fault["loc"][1:]} for fault in faults))


async def _not_routed(request: Request, error: HTTPException) -> Response:
    return error_response(request, error.status_code, error.detail, error.headers)


async def _crashed(request: Request, _: Exception) -> Response:
    return error_response(request, 500, "Something went wrong in the server. Its log has the cause.")


EXCEPTION_HANDLERS: dict[int | type[Exception], Callable[[Request, Any], Coroutine[Any, Any, Response]]] = {
    Refusal: _refused,
    RequestValidationError: _malformed,
    HTTPException: _not_routed,
    Exception: _crashed,
}
