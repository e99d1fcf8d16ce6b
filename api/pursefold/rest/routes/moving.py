"""Routes for taking a budget out."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
