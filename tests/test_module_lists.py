"""Routes, tools, tables and pages are listed by hand, so a new module could be forgotten."""

import ast
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pursefold
from pursefold.mcp import toolsets
from pursefold.rest.routes import ROUTES
from pursefold.store import tables
from pursefold_web import pages
from pursefold_web.pages.routes import MODULES


def modules_in(package):
    return {found.name for found in walk_packages(package.__path__, f"{package.__name__}.")}


def declaring(file_name):
    """In core and rest, a file of such a name is the mechanism itself."""
    packages = {path.parent.name for path in Path(pursefold.__file__).parent.glob(f"*/{file_name}.py")}
    return {f"pursefold.{package}.{file_name}" for package in packages - {"core", "rest"}}


def imported_by(module):
    """Read from its source, since another module may happen to import one that it lacks."""
    statements = ast.parse(Path(module.__file__).read_text()).body
    return {
        f"{statement.module}.{alias.name}" if isinstance(statement, ast.ImportFrom) else alias.name
        for statement in statements
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    }


def test_no_module_of_routes_tools_tables_or_pages_is_missing_from_its_list():
    routes, tools = declaring("routes"), declaring("tools")
    assert {name for name in routes if import_module(name).ROUTES in ROUTES.values()} == routes != set()
    assert {name for name in imported_by(toolsets) if name.endswith(".tools")} == tools
    assert imported_by(tables) | {"pursefold.store.tables.base"} == modules_in(tables)
    with_pages = {name for name in modules_in(pages) if hasattr(import_module(name), "router")}
    assert {module.__name__ for module in MODULES} == with_pages
