"""Routes for the ledger itself."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import accounts, budgeting, budgets, categories, groups, months, payees, tags
from pursefold.services.reports import spending
from pursefold.services.transactions import editing, entry, search

ROUTES: dict[str, list[Route]] = {
    "Budgets": [
        Route("GET", "/budgets", budgets.list_budgets),
        Route("POST", "/budgets", budgets.create_budget, 201),
        Route("GET", B, budgets.get_budget),
        Route("PATCH", B, budgets.update_budget),
    ],
    "Months": [
        Route("GET", B + "/months/{month}", months.get_month),
        Route("PATCH", B + "/months/{month}", budgeting.update_month),
        Route("PUT", B + "/months/{month}/categories/{category}/budgeted", budgeting.set_budgeted),
        Route("PUT", B + "/months/{month}/categories/{category}/carryover", budgeting.set_carryover),
        Route("POST", B + "/months/{month}/moves", budgeting.move_money),
        Route("POST", B + "/months/{month}/hold", budgeting.hold_for_next_month),
    ],
    "Accounts": [
        Route("GET", B + "/accounts", accounts.list_accounts),
        Route("POST", B + "/accounts", accounts.create_account, 201),
        Route("GET", B + "/accounts/{account}", accounts.get_account),
        Route("PATCH", B + "/accounts/{account}", accounts.update_account),
        Route("DELETE", B + "/accounts/{account}", accounts.delete_account),
    ],
    "Transactions": [
        Route("GET", B + "/transactions", search.list_transactions),
        Route("POST", B + "/transactions", entry.create_transaction, 201),
        Route("GET", B + "/transactions/{transaction_id}", search.get_transaction),
        Route("PATCH", B + "/transactions/{transaction_id}", editing.update_transaction),
        Route("DELETE", B + "/transactions/{transaction_id}", editing.delete_transaction),
    ],
    "Categories": [
        Route("GET", B + "/categories", categories.list_categories),
        Route("POST", B + "/categories", categories.create_category, 201),
        Route("GET", B + "/categories/{category}", categories.get_category),
        Route("PATCH", B + "/categories/{category}", categories.update_category),
        Route("DELETE", B + "/categories/{category}", categories.delete_category),
        Route("GET", B + "/groups", groups.list_groups),
        Route("POST", B + "/groups", groups.create_group, 201),
        Route("GET", B + "/groups/{group}", groups.get_group),
        Route("PATCH", B + "/groups/{group}", groups.update_group),
        Route("DELETE", B + "/groups/{group}", groups.delete_group),
    ],
    "Payees": [
        Route("GET", B + "/payees", payees.list_payees),
        Route("POST", B + "/payees", payees.create_payee, 201),
        Route("GET", B + "/payees/{payee}", payees.get_payee),
        Route("PATCH", B + "/payees/{payee}", payees.update_payee),
        Route("DELETE", B + "/payees/{payee}", payees.delete_payee),
    ],
    "Tags": [
        Route("GET", B + "/tags", tags.list_tags),
        Route("POST", B + "/tags", tags.create_tag, 201),
        Route("GET", B + "/tags/{tag}", tags.get_tag),
        Route("PATCH", B + "/tags/{tag}", tags.update_tag),
        Route("DELETE", B + "/tags/{tag}", tags.delete_tag),
    ],
    "Reports": [
        Route("GET", B + "/reports/spending", spending.spending_by_category),
    ],
}
