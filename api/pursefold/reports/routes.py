"""Routes for reports."""

from pursefold.core.routes import B, Route
from pursefold.reports.age_of_money import get_age_of_money
from pursefold.reports.balance_history import balance_history
from pursefold.reports.budget_vs_actual import compare_with_budget
from pursefold.reports.daily import get_calendar
from pursefold.reports.forecast import forecast_balance
from pursefold.reports.money_flow import get_money_flow
from pursefold.reports.net_worth import get_net_worth, net_worth_over_time
from pursefold.reports.over_time import cash_flow_over_time, spending_over_time
from pursefold.reports.overview import get_overview
from pursefold.reports.pace import budget_vs_actual, spending_projection
from pursefold.reports.query import run_report
from pursefold.reports.saved import (
    create_saved_report,
    delete_saved_report,
    get_saved_report,
    list_saved_reports,
    update_saved_report,
)
from pursefold.reports.spending import break_down_spending, spending_by_category
from pursefold.reports.summaries import get_budget_summary, monthly_summary
from pursefold.reports.trends import category_trends, get_category_balance

ROUTES = [
    Route("GET", B + "/accounts/{account}/balances", balance_history),
    Route("GET", B + "/categories/{category}/months", get_category_balance),
    Route("GET", B + "/months/{month}/summary", get_budget_summary),
    Route("GET", B + "/months/{month}/projection", spending_projection),
    Route("GET", B + "/months/{month}/budget-vs-actual", budget_vs_actual),
    Route("GET", B + "/months/{month}/trends", category_trends),
    Route("GET", B + "/months/{month}/cash-flow", monthly_summary),
    Route("GET", B + "/months/{month}/calendar", get_calendar),
    Route("GET", B + "/months/{month}/net-worth", get_net_worth),
    Route("GET", B + "/reports/query", run_report),
    Route("GET", B + "/reports/spending", spending_by_category),
    Route("GET", B + "/reports/breakdown", break_down_spending),
    Route("GET", B + "/reports/budget-vs-actual", compare_with_budget),
    Route("GET", B + "/reports/trends", spending_over_time),
    Route("GET", B + "/reports/cash-flow", cash_flow_over_time),
    Route("GET", B + "/reports/net-worth", net_worth_over_time),
    Route("GET", B + "/reports/money-flow", get_money_flow),
    Route("GET", B + "/reports/age-of-money", get_age_of_money),
    Route("GET", B + "/overview", get_overview),
    Route("GET", B + "/forecast", forecast_balance),
    Route("GET", B + "/saved-reports", list_saved_reports),
    Route("POST", B + "/saved-reports", create_saved_report, 201),
    Route("GET", B + "/saved-reports/{saved_report}", get_saved_report),
    Route("PATCH", B + "/saved-reports/{saved_report}", update_saved_report),
    Route("DELETE", B + "/saved-reports/{saved_report}", delete_saved_report),
]
