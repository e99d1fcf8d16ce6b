"""All the dashboard's pages. A fixed path such as /budgets/new must come before /budgets/{budget}."""

from pursefold_web.pages import accounts, api_docs, budgets, connections, entry, importing, month, register, signing_in

PAGE_ROUTERS = [
    module.router
    for module in (signing_in, budgets, importing, month, accounts, register, entry, connections, api_docs)
]
