"""All the dashboard's pages: those of each module in this package that has a `router`."""

from importlib import import_module
from pkgutil import walk_packages
from typing import Any

from fastapi import APIRouter

from pursefold_web import pages

_MODULES = [import_module(found.name) for found in walk_packages(pages.__path__, f"{pages.__name__}.")]
_ROUTES: list[Any] = [route for module in _MODULES if hasattr(module, "router") for route in module.router.routes]

# A fixed path such as /budgets/new must come before /budgets/{budget}.
_ROUTES.sort(key=lambda route: route.path.count("{"))
PAGES = APIRouter(routes=_ROUTES)
