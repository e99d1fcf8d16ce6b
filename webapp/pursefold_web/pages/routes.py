"""All the dashboard's pages. A fixed path such as /budgets/new must come before /budgets/{budget}."""

from pursefold_web.pages import budgets, signing_in

PAGE_ROUTERS = [signing_in.router, budgets.router]
