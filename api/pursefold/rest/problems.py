"""Errors as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus

from pydantic import BaseModel
from starlette.responses import JSONResponse

from pursefold.domain import errors

MEDIA_TYPE = "application/problem+json"

_STATUSES: dict[type[errors.Refusal], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.TooOften: 429,
    errors.Unavailable: 503,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def status_of(error: errors.Refusal) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def headers_of(error: errors.Refusal) -> dict[str, str]:
    return {"Retry-After": str(error.wait_seconds)} if isinstance(error, errors.TooOften) else {}


def problem_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JSONResponse(problem.model_dump(), status, {**challenge, **(headers or {})}, MEDIA_TYPE)
