"""Routes for bank links."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
