"""Routes for accounts."""

from pursefold.accounts.closure import close_account
from pursefold.accounts.revaluation import revalue_account
from pursefold.accounts.service import create_account, delete_account, get_account, list_accounts, update_account
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/accounts", list_accounts),
    Route("POST", B + "/accounts", create_account, 201),
    Route("GET", B + "/accounts/{account}", get_account),
    Route("PATCH", B + "/accounts/{account}", update_account),
    Route("DELETE", B + "/accounts/{account}", delete_account),
    Route("POST", B + "/accounts/{account}/revalue", revalue_account),
    Route("POST", B + "/accounts/{account}/close", close_account),
]
