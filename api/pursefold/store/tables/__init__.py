"""Every table. They hold columns and constraints only; what a write does is in the service layer."""

from importlib import import_module
from pkgutil import iter_modules

# Migrations and the deletion of a budget walk the metadata, so no table may be missing from it.
for subject in iter_modules(__path__, f"{__name__}."):
    import_module(subject.name)
