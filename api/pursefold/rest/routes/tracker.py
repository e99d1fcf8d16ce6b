"""Routes for the ledger as a simple expense tracker."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.tracker import entries, reading

ROUTES: dict[str, list[Route]] = {
    "Expense tracker": [
        Route("GET", B + "/tracker/expenses", reading.list_expenses),
        Route("POST", B + "/tracker/expenses", entries.add_expense, 201),
        Route("PATCH", B + "/tracker/expenses/{id}", entries.update_expense),
        Route("DELETE", B + "/tracker/expenses/{id}", entries.delete_expense),
        Route("GET", B + "/tracker/credits", reading.list_credits),
        Route("POST", B + "/tracker/credits", entries.add_credit, 201),
        Route("GET", B + "/tracker/summary", reading.summarize_expenses),
        Route("GET", B + "/tracker/balance", reading.get_balance),
        Route("GET", B + "/tracker/categories", reading.get_category_map),
    ],
}
