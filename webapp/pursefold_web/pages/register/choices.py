"""What the fields of a form offer. The lists can be long, so a page asks for them when they are first needed."""

from collections import Counter
from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse, PlainTextResponse

from pursefold.domain.text import name_key
from pursefold.services.accounts import list_accounts
from pursefold.services.categories import list_categories
from pursefold.services.core.context import Context, reading
from pursefold.services.core.models import NoInput, Request, parse_request
from pursefold.services.months import OneMonth, get_month
from pursefold.services.tags import list_tags
from pursefold.services.transactions.habits import payees_by_last_use, usual_category_id
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import money

router = page_router("/budgets/{budget}")


class _Entered(Request):
    account: str
    payee: str


@router.get("/choices")
def choices(caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        accounts = [one for one in list_accounts.within(context, NoInput()).items if not one.closed]
        return JSONResponse(
            {
                "payees": payees_by_last_use(context),
                "accounts": [{"id": one.id, "name": one.name, "offBudget": one.off_budget} for one in accounts],
                "categories": _categories(context),
                "tags": [tag.name for tag in list_tags.within(context, NoInput()).items],
            }
        )


@router.get("/usual-category")
def usual_category(caller: SignedIn, budget: str, account: str = "", payee: str = "") -> Response:
    with reading(caller, budget) as context:
        entered = parse_request(_Entered, {"account": account, "payee": payee})
        usual = usual_category_id(context, entered.account, entered.payee)
        return PlainTextResponse(category_labels(context).get(usual, ""))


def category_labels(context: Context) -> dict[str | None, str]:
    """By id, the shortest text that names each category without doubt."""

    def label() -> dict[str | None, str]:
        categories = list_categories.within(context, NoInput()).items
        uses = Counter(name_key(one.name) for one in categories)
        return {one.id: f"{one.group}: " * (uses[name_key(one.name)] > 1) + one.name for one in categories}

    return context.cached("category labels", label)


def _categories(context: Context) -> list[dict[str, Any]]:
    labels = category_labels(context)
    return [
        {
            "value": labels[one.id],
            "group": group.name,
            "balance": "" if group.income or one.balance is None else money(one.balance),
        }
        for group in get_month.within(context, OneMonth()).groups
        for one in group.categories
        if not (group.hidden or one.hidden)
    ]
