"""The tools, by subject. Importing a module puts its tools in the table."""

from importlib import import_module
from pkgutil import iter_modules

for subject in iter_modules(__path__, f"{__name__}."):
    import_module(subject.name)
