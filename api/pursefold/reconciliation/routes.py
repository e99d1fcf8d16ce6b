"""Routes for reconciliation."""

from pursefold.core.routes import B, Route
from pursefold.reconciliation.adjustments import adjust_and_lock
from pursefold.reconciliation.differences import reconcile_account
from pursefold.reconciliation.residuals import reconcile_currency_residual
from pursefold.reconciliation.service import lock_reconciliation

ROUTES = [
    Route("GET", B + "/accounts/{account}/reconciliation", reconcile_account),
    Route("POST", B + "/accounts/{account}/reconciliation", lock_reconciliation),
    Route("POST", B + "/accounts/{account}/adjustment", adjust_and_lock),
    Route("POST", B + "/accounts/{account}/residual", reconcile_currency_residual),
]
