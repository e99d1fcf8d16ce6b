"""Routes for transactions."""

from pursefold.core.routes import B, Route
from pursefold.transactions.bulk_edits import delete_transactions, update_transactions
from pursefold.transactions.bulk_entry import create_transactions
from pursefold.transactions.changesets import apply_changeset
from pursefold.transactions.edits import delete_transaction, update_transaction
from pursefold.transactions.entry import create_transaction
from pursefold.transactions.export import export_transactions
from pursefold.transactions.queued_entry import create_queued_transaction
from pursefold.transactions.review import accept_transactions, suggest_categories
from pursefold.transactions.revisions import revise_transaction
from pursefold.transactions.saved_filters import create_saved_filter, delete_saved_filter, list_saved_filters
from pursefold.transactions.search import get_transaction, list_transactions
from pursefold.transactions.splits import create_split_transaction, split_transaction, split_transactions
from pursefold.transactions.transfers import create_transfer, review_transfer

ROUTES = [
    Route("GET", B + "/reports/register", export_transactions),
    Route("GET", B + "/transactions", list_transactions),
    Route("POST", B + "/transactions", create_transaction, 201),
    Route("POST", B + "/transactions/queued", create_queued_transaction, 201),
    Route("POST", B + "/splits", create_split_transaction, 201),
    Route("POST", B + "/transfers", create_transfer, 201),
    Route("GET", B + "/transactions/{transaction_id}", get_transaction),
    Route("PATCH", B + "/transactions/{transaction_id}", update_transaction),
    Route("DELETE", B + "/transactions/{transaction_id}", delete_transaction),
    Route("POST", B + "/transactions/{transaction_id}/split", split_transaction),
    Route("POST", B + "/transactions/{transaction_id}/revision", revise_transaction),
    Route("POST", B + "/transactions/bulk", create_transactions, 201),
    Route("POST", B + "/transactions/bulk-update", update_transactions),
    Route("POST", B + "/transactions/bulk-split", split_transactions),
    Route("POST", B + "/transactions/bulk-delete", delete_transactions),
    Route("GET", B + "/suggestions", suggest_categories),
    Route("POST", B + "/changesets", apply_changeset),
    Route("POST", B + "/transactions/accept", accept_transactions),
    Route("POST", B + "/transactions/{transaction_id}/transfer", review_transfer),
    Route("GET", B + "/saved-filters", list_saved_filters),
    Route("POST", B + "/saved-filters", create_saved_filter, 201),
    Route("DELETE", B + "/saved-filters/{saved_filter}", delete_saved_filter),
]
