"""Routes for suggestions, repeating charges, tidying up and exports."""

from pursefold.rest.endpoints import Route

ROUTES: dict[str, list[Route]] = {}
