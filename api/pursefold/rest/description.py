"""The OpenAPI description. It is made when first asked for, since it needs every model built."""

import inspect
import warnings
from functools import cache
from typing import Annotated, Any

from fastapi import Body, Path, Query
from fastapi.openapi.utils import get_openapi
from pydantic import create_model
from pydantic.warnings import UnsupportedFieldAttributeWarning

from pursefold import __version__
from pursefold.core.models import NoInput, Request
from pursefold.core.routes import Route
from pursefold.rest.endpoints import IdempotencyKey, WriteOptions
from pursefold.rest.router import add_file_routes, add_route, api_router
from pursefold.rest.routes import ROUTES


@cache
def openapi() -> dict[str, Any]:
    router = api_router()
    # FastAPI silences this warning about its own fields, but not for models whose building was deferred.
    with warnings.catch_warnings(action="ignore", category=UnsupportedFieldAttributeWarning):
        for tag, routes in ROUTES.items():
            for route in routes:
                add_route(router, tag, route, _Parameters(route))
        add_file_routes(router)
        return get_openapi(title="Pursefold", version=__version__, routes=router.routes)


class _Parameters:
    """Stands for a route's endpoint, with the signature from which FastAPI describes it."""

    def __init__(self, route: Route) -> None:
        rest = _without(route.operation.request_type, route.path_fields)
        in_query = ([] if route.has_body else [rest]) + ([WriteOptions] if route.operation.writes else [])
        parameters = [_parameter(name, Annotated[str, Path()]) for name in route.path_fields]
        parameters.append(_parameter("query", Annotated[_query_model(*in_query), Query()]))
        if route.has_body:
            is_required = any(field.is_required() for field in rest.model_fields.values())
            parameters.append(_parameter("body", Annotated[rest, Body()], **({} if is_required else {"default": None})))
        if route.operation.writes:
            parameters.append(_parameter("idempotency_key", IdempotencyKey, default=None))
        self.__signature__ = inspect.Signature(parameters)

    def __call__(self) -> None:
        raise NotImplementedError


def _parameter(name: str, annotation: Any, **default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, **default)


@cache
def _query_model(*parts: type[Request]) -> type[Request]:
    """Routes share theirs: FastAPI cannot describe more than 128 such models."""
    return create_model("Query", __base__=(*parts, Request))


def _without(model: type[Request], names: list[str]) -> type[Request]:
    kept: dict[str, Any] = {
        name: (field.annotation, field) for name, field in model.model_fields.items() if name not in names
    }
    if not kept:
        return NoInput
    return model if len(kept) == len(model.model_fields) else create_model(model.__name__, __base__=Request, **kept)
