"""Routes for transactions."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.statements import unmatching
from pursefold.services.transactions import (
    batches,
    bulk,
    changesets,
    editing,
    entry,
    revising,
    saved_filters,
    search,
    splits,
    transfers,
)
from pursefold.services.upkeep import reviewing, splitting

ROUTES: dict[str, list[Route]] = {
    "Transactions": [
        Route("GET", B + "/transactions", search.list_transactions),
        Route("POST", B + "/transactions", entry.create_transaction, 201),
        Route("POST", B + "/splits", splits.create_split_transaction, 201),
        Route("POST", B + "/transfers", transfers.create_transfer, 201),
        Route("GET", B + "/transactions/{transaction_id}", search.get_transaction),
        Route("PATCH", B + "/transactions/{transaction_id}", editing.update_transaction),
        Route("DELETE", B + "/transactions/{transaction_id}", editing.delete_transaction),
        Route("POST", B + "/transactions/{transaction_id}/split", splitting.split_transaction),
        Route("POST", B + "/transactions/{transaction_id}/revision", revising.revise_transaction),
        Route("POST", B + "/transactions/bulk", batches.create_transactions, 201),
        Route("POST", B + "/transactions/bulk-update", bulk.update_transactions),
        Route("POST", B + "/transactions/bulk-split", splitting.split_transactions),
        Route("POST", B + "/transactions/bulk-delete", bulk.delete_transactions),
    ],
    "Review": [
        Route("GET", B + "/suggestions", reviewing.suggest_categories),
        Route("POST", B + "/changesets", changesets.apply_changeset),
        Route("POST", B + "/transactions/accept", reviewing.accept_transactions),
        Route("POST", B + "/transactions/{transaction_id}/unmatch", unmatching.unmatch_transaction),
    ],
    "Saved filters": [
        Route("GET", B + "/saved-filters", saved_filters.list_saved_filters),
        Route("POST", B + "/saved-filters", saved_filters.create_saved_filter, 201),
        Route("DELETE", B + "/saved-filters/{saved_filter}", saved_filters.delete_saved_filter),
    ],
}
