"""Routes that only sum. One under a month is of that month, or of the months that end with it."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.planning import affording, cards, forecast, net_worth, overview
from pursefold.services.reports import against_budget, breakdowns, over_time, pace, spending, summaries, trends
from pursefold.services.upkeep import exporting, repeating

ROUTES: dict[str, list[Route]] = {
    "Reports by month": [
        Route("GET", B + "/months/{month}/summary", summaries.get_budget_summary),
        Route("GET", B + "/months/{month}/projection", pace.spending_projection),
        Route("GET", B + "/months/{month}/budget-vs-actual", pace.budget_vs_actual),
        Route("GET", B + "/months/{month}/trends", trends.category_trends),
        Route("GET", B + "/months/{month}/cash-flow", summaries.monthly_summary),
        Route("GET", B + "/months/{month}/net-worth", net_worth.get_net_worth),
    ],
    "Reports between dates": [
        Route("GET", B + "/reports/spending", spending.spending_by_category),
        Route("GET", B + "/reports/breakdown", breakdowns.break_down_spending),
        Route("GET", B + "/reports/budget-vs-actual", against_budget.compare_with_budget),
        Route("GET", B + "/reports/trends", over_time.spending_over_time),
        Route("GET", B + "/reports/cash-flow", over_time.cash_flow_over_time),
        Route("GET", B + "/reports/net-worth", net_worth.net_worth_over_time),
        Route("GET", B + "/reports/register", exporting.export_transactions),
    ],
    "Outlook": [
        Route("GET", B + "/overview", overview.get_overview),
        Route("GET", B + "/forecast", forecast.forecast_balance),
        Route("GET", B + "/card-coverage", cards.get_card_coverage),
        Route("GET", B + "/repeating-charges", repeating.find_repeating_charges),
        Route("GET", B + "/categories/{category}/affordability", affording.can_afford),
    ],
}
