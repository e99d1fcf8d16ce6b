"""Routes for bank sync."""

from pursefold.bank_sync.service import run_bank_sync
from pursefold.bank_sync.views import list_bank_links
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/bank-links", list_bank_links),
    Route("POST", B + "/bank-sync", run_bank_sync),
]
