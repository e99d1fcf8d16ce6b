"""Routes for the ledger itself."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import (
    accounts,
    budgeting,
    budgets,
    categories,
    checking,
    group_members,
    groups,
    months,
    payee_search,
    payees,
    tags,
)
from pursefold.services.reconciling import gaps, residuals
from pursefold.services.reports import balance_history, pace, spending, summaries, trends
from pursefold.services.tracker import entries, reading
from pursefold.services.transactions import batches, changesets, editing, entry, search, splits, transfers

ROUTES: dict[str, list[Route]] = {
    "Budgets": [
        Route("GET", "/budgets", budgets.list_budgets),
        Route("POST", "/budgets", budgets.create_budget, 201),
        Route("GET", B, budgets.get_budget),
        Route("PATCH", B, budgets.update_budget),
        Route("POST", B + "/repair", checking.repair_totals),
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
        Route("GET", B + "/accounts/{account}/balances", balance_history.balance_history),
        Route("GET", B + "/accounts/{account}/reconciliation", gaps.reconcile_account),
        Route("POST", B + "/accounts/{account}/residual", residuals.reconcile_currency_residual),
    ],
    "Transactions": [
        Route("GET", B + "/transactions", search.list_transactions),
        Route("POST", B + "/transactions", entry.create_transaction, 201),
        Route("GET", B + "/transactions/{transaction_id}", search.get_transaction),
        Route("PATCH", B + "/transactions/{transaction_id}", editing.update_transaction),
        Route("DELETE", B + "/transactions/{transaction_id}", editing.delete_transaction),
        Route("POST", B + "/transactions/bulk", batches.create_transactions, 201),
        Route("POST", B + "/splits", splits.create_split_transaction, 201),
        Route("POST", B + "/transfers", transfers.create_transfer, 201),
        Route("POST", B + "/changesets", changesets.apply_changeset),
    ],
    "Categories": [
        Route("GET", B + "/categories", categories.list_categories),
        Route("POST", B + "/categories", categories.create_category, 201),
        Route("GET", B + "/categories/{category}", categories.get_category),
        Route("PATCH", B + "/categories/{category}", categories.update_category),
        Route("DELETE", B + "/categories/{category}", categories.delete_category),
        Route("GET", B + "/categories/{category}/months", trends.get_category_balance),
        Route("GET", B + "/groups", groups.list_groups),
        Route("POST", B + "/groups", groups.create_group, 201),
        Route("GET", B + "/groups/{group}", groups.get_group),
        Route("PATCH", B + "/groups/{group}", groups.update_group),
        Route("DELETE", B + "/groups/{group}", groups.delete_group),
        Route("POST", B + "/groups/{group}/categories", group_members.add_category_to_group, 201),
    ],
    "Payees": [
        Route("GET", B + "/payees", payees.list_payees),
        Route("POST", B + "/payees", payees.create_payee, 201),
        Route("GET", B + "/payees/{payee}", payees.get_payee),
        Route("PATCH", B + "/payees/{payee}", payees.update_payee),
        Route("DELETE", B + "/payees/{payee}", payees.delete_payee),
        Route("GET", B + "/search/payees", payee_search.search_payees),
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
        Route("GET", B + "/reports/summary", summaries.get_budget_summary),
        Route("GET", B + "/reports/cash-flow", summaries.monthly_summary),
        Route("GET", B + "/reports/budget-vs-actual", pace.budget_vs_actual),
        Route("GET", B + "/reports/projection", pace.spending_projection),
        Route("GET", B + "/reports/trends", trends.category_trends),
    ],
    "Expense tracker": [
        Route("GET", B + "/tracker/expenses", reading.list_expenses),
        Route("POST", B + "/tracker/expenses", entries.add_expense, 201),
        Route("PATCH", B + "/tracker/expenses/{id}", entries.update_expense),
        Route("DELETE", B + "/tracker/expenses/{id}", entries.delete_expense),
        Route("GET", B + "/tracker/credits", reading.list_credits),
        Route("POST", B + "/tracker/credits", entries.add_credit, 201),
        Route("GET", B + "/tracker/summary", reading.summarize_expenses),
        Route("GET", B + "/tracker/balance", reading.get_balance),
        Route("GET", B + "/tracker/categories", reading.get_category_map),
    ],
}
