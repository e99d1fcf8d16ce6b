"""Routes for what the register does beyond single transactions."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.reconciling import adjusting
from pursefold.services.transactions import bulk, register, revising, saved_filters

ROUTES: dict[str, list[Route]] = {
    "Register": [
        Route("GET", B + "/register", register.get_register),
        Route("POST", B + "/transactions/update", bulk.update_transactions),
        Route("POST", B + "/transactions/delete", bulk.delete_transactions),
        Route("POST", B + "/transactions/{transaction_id}/revision", revising.revise_transaction),
        Route("POST", B + "/accounts/{account}/adjustment", adjusting.adjust_and_lock),
        Route("GET", B + "/saved-filters", saved_filters.list_saved_filters),
        Route("POST", B + "/saved-filters", saved_filters.create_saved_filter, 201),
        Route("DELETE", B + "/saved-filters/{saved_filter}", saved_filters.delete_saved_filter),
    ]
}
