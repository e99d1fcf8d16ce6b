"""Every route and its operation, by the heading that it has in the API's docs.

A name in braces fills the request field of that name. The other fields come from the JSON body or, for GET and
DELETE, from the query.
"""

from pursefold.accounts import routes as accounts
from pursefold.activity import routes as activity
from pursefold.admin import routes as admin
from pursefold.attachments import routes as attachments
from pursefold.bank_sync import routes as bank_sync
from pursefold.budget_import import routes as budget_import
from pursefold.budgeting import routes as budgeting
from pursefold.budgets import routes as budgets
from pursefold.categories import routes as categories
from pursefold.core.routes import Route
from pursefold.execution import routes as execution
from pursefold.investments import routes as investments
from pursefold.loans import routes as loans
from pursefold.onboarding import routes as onboarding
from pursefold.payees import routes as payees
from pursefold.rates import routes as rates
from pursefold.reconciliation import routes as reconciliation
from pursefold.reports import routes as reports
from pursefold.rules import routes as rules
from pursefold.schedules import routes as schedules
from pursefold.statements import routes as statements
from pursefold.tags import routes as tags
from pursefold.tracker import routes as tracker
from pursefold.transactions import routes as transactions

ROUTES: dict[str, list[Route]] = {
    "Budgets": budgets.ROUTES,
    "Accounts": accounts.ROUTES,
    "Exchange rates": rates.ROUTES,
    "Loans": loans.ROUTES,
    "Investments and property": investments.ROUTES,
    "Categories": categories.ROUTES,
    "Payees": payees.ROUTES,
    "Tags": tags.ROUTES,
    "Transactions": transactions.ROUTES,
    "Attachments": attachments.ROUTES,
    "Reconciliation": reconciliation.ROUTES,
    "Months and targets": budgeting.ROUTES,
    "Rules": rules.ROUTES,
    "Schedules": schedules.ROUTES,
    "Reports": reports.ROUTES,
    "Statements": statements.ROUTES,
    "First budget": onboarding.ROUTES,
    "Bank sync": bank_sync.ROUTES,
    "Imports": budget_import.ROUTES,
    "Activity": activity.ROUTES,
    "Proposals and batches": execution.ROUTES,
    "Expense tracker": tracker.ROUTES,
    "Repair": admin.ROUTES,
}
