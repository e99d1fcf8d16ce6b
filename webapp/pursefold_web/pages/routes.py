"""All the dashboard's pages."""

from typing import Any

from fastapi import APIRouter

from pursefold_web.pages import api_docs, investments, loans, manual, onboarding, payees, rates, reconciliation, tags
from pursefold_web.pages.accounts import cards as accounts_cards
from pursefold_web.pages.accounts import editor as accounts_editor
from pursefold_web.pages.accounts import new as accounts_new
from pursefold_web.pages.activity import changes, proposals
from pursefold_web.pages.bank_sync import consent as bank_sync_consent
from pursefold_web.pages.bank_sync import linked_accounts, links
from pursefold_web.pages.bank_sync import overview as bank_sync_overview
from pursefold_web.pages.budget_import import upload as budget_import_upload
from pursefold_web.pages.budgeting import amounts, cover, month, structure, targets
from pursefold_web.pages.budgets import month_start, settings
from pursefold_web.pages.budgets import overview as budgets_overview
from pursefold_web.pages.categories import editor as categories_editor
from pursefold_web.pages.categories import groups
from pursefold_web.pages.frame import home, news, palette, preferences
from pursefold_web.pages.notifications import inbox, webhooks
from pursefold_web.pages.notifications import settings as notifications_settings
from pursefold_web.pages.oauth_clients import connections
from pursefold_web.pages.oauth_clients import consent as oauth_clients_consent
from pursefold_web.pages.offline import last_seen, worker
from pursefold_web.pages.reports import (
    age_of_money,
    ahead,
    all_reports,
    calendar,
    custom,
    debts,
    income,
    kinds,
    over_time,
    saved,
    spending,
    years,
)
from pursefold_web.pages.rules import editor as rules_editor
from pursefold_web.pages.schedules import editor as schedules_editor
from pursefold_web.pages.statements import several as statements_several
from pursefold_web.pages.statements import upload as statements_upload
from pursefold_web.pages.transactions import attachments, choices, downloads, entry, phone, register, review, selection
from pursefold_web.pages.users import (
    administration,
    calendar_feed,
    factors,
    members,
    own_account,
    password_reset,
    provider_sign_in,
    sign_in,
    sign_up,
)

MODULES = [
    accounts_cards,
    accounts_editor,
    accounts_new,
    changes,
    proposals,
    api_docs,
    bank_sync_consent,
    linked_accounts,
    links,
    bank_sync_overview,
    budget_import_upload,
    amounts,
    cover,
    month,
    structure,
    targets,
    budgets_overview,
    settings,
    month_start,
    categories_editor,
    groups,
    home,
    news,
    palette,
    preferences,
    inbox,
    notifications_settings,
    webhooks,
    connections,
    oauth_clients_consent,
    investments,
    loans,
    manual,
    last_seen,
    worker,
    onboarding,
    payees,
    rates,
    reconciliation,
    age_of_money,
    ahead,
    all_reports,
    custom,
    saved,
    calendar,
    debts,
    income,
    kinds,
    over_time,
    spending,
    years,
    rules_editor,
    schedules_editor,
    statements_several,
    statements_upload,
    tags,
    attachments,
    choices,
    downloads,
    entry,
    phone,
    register,
    review,
    selection,
    administration,
    calendar_feed,
    members,
    factors,
    own_account,
    password_reset,
    sign_in,
    provider_sign_in,  # After sign_in, since it takes any other path under /login for a provider's.
    sign_up,
]
_ROUTES: list[Any] = [route for module in MODULES for route in module.router.routes]

# A fixed path such as /budgets/new must come before /budgets/{budget}.
_ROUTES.sort(key=lambda route: route.path.count("{"))
PAGES = APIRouter(routes=_ROUTES)
