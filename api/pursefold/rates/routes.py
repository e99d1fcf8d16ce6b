"""Routes for exchange rates."""

from pursefold.core.routes import B, Route
from pursefold.rates.service import set_rate

ROUTES = [
    Route("PUT", B + "/rates/{currency}/{date}", set_rate),
]
