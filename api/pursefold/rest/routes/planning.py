"""Routes for targets, forecasts and overviews."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
