"""Routes for the simple expense tracker."""

from pursefold.core.routes import B, Route
from pursefold.tracker.reports import get_balance, get_category_map, list_credits, list_expenses, summarize_expenses
from pursefold.tracker.service import add_credit, add_expense, delete_expense, update_expense

ROUTES = [
    Route("GET", B + "/tracker/expenses", list_expenses),
    Route("POST", B + "/tracker/expenses", add_expense, 201),
    Route("PATCH", B + "/tracker/expenses/{id}", update_expense),
    Route("DELETE", B + "/tracker/expenses/{id}", delete_expense),
    Route("GET", B + "/tracker/credits", list_credits),
    Route("POST", B + "/tracker/credits", add_credit, 201),
    Route("GET", B + "/tracker/summary", summarize_expenses),
    Route("GET", B + "/tracker/balance", get_balance),
    Route("GET", B + "/tracker/categories", get_category_map),
]
