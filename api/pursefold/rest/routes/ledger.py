"""Routes for budgets, and for the things in them that have names."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import accounts, arranging, budgets, categories, checking, groups, payees, tags
from pursefold.services.reconciling import adjusting, gaps, residuals
from pursefold.services.reports import balance_history, trends
from pursefold.services.upkeep import merging, settling

ROUTES: dict[str, list[Route]] = {
    "Budgets": [
        Route("GET", "/budgets", budgets.list_budgets),
        Route("POST", "/budgets", budgets.create_budget, 201),
        Route("GET", B, budgets.get_budget),
        Route("PATCH", B, budgets.update_budget),
        Route("POST", B + "/repair", checking.repair_totals),
    ],
    "Accounts": [
        Route("GET", B + "/accounts", accounts.list_accounts),
        Route("POST", B + "/accounts", accounts.create_account, 201),
        Route("GET", B + "/accounts/{account}", accounts.get_account),
        Route("PATCH", B + "/accounts/{account}", accounts.update_account),
        Route("DELETE", B + "/accounts/{account}", accounts.delete_account),
        Route("POST", B + "/accounts/{account}/close", settling.close_account),
        Route("GET", B + "/accounts/{account}/balances", balance_history.balance_history),
        Route("GET", B + "/accounts/{account}/reconciliation", gaps.reconcile_account),
        Route("POST", B + "/accounts/{account}/reconciliation", settling.lock_reconciliation),
        Route("POST", B + "/accounts/{account}/adjustment", adjusting.adjust_and_lock),
        Route("POST", B + "/accounts/{account}/residual", residuals.reconcile_currency_residual),
    ],
    "Categories": [
        Route("GET", B + "/categories", categories.list_categories),
        Route("POST", B + "/categories", categories.create_category, 201),
        Route("GET", B + "/categories/{category}", categories.get_category),
        Route("PATCH", B + "/categories/{category}", categories.update_category),
        Route("DELETE", B + "/categories/{category}", categories.delete_category),
        Route("POST", B + "/categories/{category}/merge", merging.merge_categories),
        Route("PUT", B + "/categories/{category}/place", arranging.place_category),
        Route("GET", B + "/categories/{category}/months", trends.get_category_balance),
    ],
    "Groups": [
        Route("GET", B + "/groups", groups.list_groups),
        Route("POST", B + "/groups", groups.create_group, 201),
        Route("GET", B + "/groups/{group}", groups.get_group),
        Route("PATCH", B + "/groups/{group}", groups.update_group),
        Route("DELETE", B + "/groups/{group}", groups.delete_group),
        Route("PUT", B + "/groups/{group}/place", arranging.place_group),
        Route("POST", B + "/groups/{group}/categories", categories.add_category_to_group, 201),
    ],
    "Payees": [
        Route("GET", B + "/payees", payees.list_payees),
        Route("POST", B + "/payees", payees.create_payee, 201),
        Route("GET", B + "/payees/{payee}", payees.get_payee),
        Route("PATCH", B + "/payees/{payee}", payees.update_payee),
        Route("DELETE", B + "/payees/{payee}", payees.delete_payee),
        Route("POST", B + "/payees/merge", merging.merge_payees),
    ],
    "Tags": [
        Route("GET", B + "/tags", tags.list_tags),
        Route("POST", B + "/tags", tags.create_tag, 201),
        Route("GET", B + "/tags/{tag}", tags.get_tag),
        Route("PATCH", B + "/tags/{tag}", tags.update_tag),
        Route("DELETE", B + "/tags/{tag}", tags.delete_tag),
        Route("POST", B + "/tags/{tag}/merge", merging.merge_tags),
    ],
}
