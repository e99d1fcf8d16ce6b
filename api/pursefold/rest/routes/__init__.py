"""Every route and its operation: the `ROUTES` of each module in this package.

A name in braces fills the request field of that name. The other fields come from the JSON body or, for GET and
DELETE, from the query.
"""

from importlib import import_module
from pkgutil import iter_modules

from pursefold.rest.endpoints import Route

_FIRST = ["ledger", "register", "automation", "planning", "upkeep"]  # as the API docs list them
_AREAS = sorted((one.name for one in iter_modules(__path__)), key=lambda name: [*_FIRST, name].index(name))

ROUTES: dict[str, list[Route]] = {
    tag: routes for area in _AREAS for tag, routes in import_module(f"{__name__}.{area}").ROUTES.items()
}
