"""Routes for bank statements."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
