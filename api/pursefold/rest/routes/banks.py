"""Routes for bank links. Making and removing one is left to the dashboard, so that no token reaches credentials."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.banks import requested, views

ROUTES: dict[str, list[Route]] = {
    "Banks": [
        Route("GET", B + "/bank-links", views.list_bank_links),
        Route("POST", B + "/bank-sync", requested.run_bank_sync),
    ]
}
