"""Routes for exchange rates."""

from pursefold.core.routes import B, Route
from pursefold.rates.service import delete_rate, list_rates, set_rate

ROUTES = [
    Route("GET", B + "/rates", list_rates),
    Route("PUT", B + "/rates/{currency}/{date}", set_rate),
    Route("DELETE", B + "/rates/{currency}/{date}", delete_rate),
]
