"""Routes for a first budget."""

from pursefold.core.routes import B, Route
from pursefold.onboarding.first_budget import accept_first_budget, plan_first_budget

ROUTES = [
    Route("GET", B + "/first-budget", plan_first_budget),
    Route("POST", B + "/first-budget", accept_first_budget),
]
