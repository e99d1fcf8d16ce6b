"""Routes for rules and schedules."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
