"""Routes for loans and other debts."""

from pursefold.core.routes import B, Route
from pursefold.loans.payoff import get_payoff
from pursefold.loans.plans import plan_debts, set_debt_targets
from pursefold.loans.service import get_loan, remove_loan_terms, set_loan_terms

ROUTES = [
    Route("GET", B + "/accounts/{account}/loan", get_loan),
    Route("POST", B + "/accounts/{account}/terms", set_loan_terms),
    Route("DELETE", B + "/accounts/{account}/terms/{date}", remove_loan_terms),
    Route("GET", B + "/accounts/{account}/payoff", get_payoff),
    Route("GET", B + "/debt-plan", plan_debts),
    Route("POST", B + "/debt-plan/targets", set_debt_targets),
]
