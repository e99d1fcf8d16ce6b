"""Routes for investments and property."""

from pursefold.core.routes import B, Route
from pursefold.investments.service import get_account_gains, update_account_value

ROUTES = [
    Route("POST", B + "/accounts/{account}/value", update_account_value, 201),
    Route("GET", B + "/accounts/{account}/gains", get_account_gains),
]
