"""Routes for targets, forecasts and overviews."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.planning import affording, cards, forecast, funding, net_worth, overview, progress, targets

ROUTES: dict[str, list[Route]] = {
    "Targets": [
        Route("PUT", B + "/categories/{category}/target", targets.set_target),
        Route("DELETE", B + "/categories/{category}/target", targets.remove_target),
        Route("GET", B + "/months/{month}/targets", progress.list_targets),
        Route("GET", B + "/months/{month}/funding", funding.preview_funding),
        Route("POST", B + "/months/{month}/funding", funding.fund_targets),
        Route("POST", B + "/months/{month}/fill", funding.fill_budget),
    ],
    "Outlook": [
        Route("GET", B + "/overview", overview.get_overview),
        Route("GET", B + "/forecast", forecast.forecast_balance),
        Route("GET", B + "/card-coverage", cards.get_card_coverage),
        Route("GET", B + "/categories/{category}/affordability", affording.check_purchase),
        Route("GET", B + "/reports/net-worth", net_worth.get_net_worth),
    ],
}
