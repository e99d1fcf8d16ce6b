"""Routes for budgets."""

from pursefold.budgets.service import create_budget, get_budget, list_budgets, update_budget
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", "/budgets", list_budgets),
    Route("POST", "/budgets", create_budget, 201),
    Route("GET", B, get_budget),
    Route("PATCH", B, update_budget),
]
