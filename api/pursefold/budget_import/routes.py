"""Routes for imported budgets."""

from pursefold.budget_import.report import list_imports
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/import-reports", list_imports),
]
