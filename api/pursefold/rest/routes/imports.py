"""Routes for files that come in."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
