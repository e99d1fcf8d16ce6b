"""Showing the transactions of one account, or of all."""

from collections import Counter
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from pursefold.domain.errors import NotFound
from pursefold.domain.text import name_key, quoted
from pursefold.services.accounts import AccountView, OneAccount, get_account, list_accounts
from pursefold.services.categories import OneCategory, get_category, list_categories
from pursefold.services.core.context import Context, reading
from pursefold.services.core.models import NoInput, Page, parse_request
from pursefold.services.months import OneMonth, get_month
from pursefold.services.payees import OnePayee, list_payees
from pursefold.services.transactions.habits import get_usual_category
from pursefold.services.transactions.search import TransactionQuery, list_transactions
from pursefold.services.transactions.views import TransactionView
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import day, render, render_in_budget

router = page_router("/budgets/{budget}")

# By their names in a register's address. All but the first two are named as in the query.
_FILTERS = ("search", "in", "category", "start_date", "end_date", "uncategorized")
_SEARCHABLE = {"payee": "Payee", "category": "Category", "notes_contains": "Notes"}
_ENDS = {"start_date": "from", "end_date": "to"}


@router.get("/transactions")
def all_accounts(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        return _register(request, context, None)


@router.get("/accounts/{account}")
def one_account(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading(caller, budget) as context:
        return _register(request, context, get_account.within(context, parse_request(OneAccount, {"account": account})))


@router.get("/choices")
def choices(request: Request, caller: SignedIn, budget: str) -> Response:
    """What the payee and category fields offer. It can be long, so a page asks for it when it is first needed."""
    with reading(caller, budget) as context:
        return render(
            request,
            "register/choices.html",
            payees=list_payees.within(context, NoInput()).items,
            accounts=list_accounts.within(context, NoInput()).items,
            groups=get_month.within(context, OneMonth()).groups,
            labels=_category_labels(context),
        )


@router.get("/usual-category")
def usual_category(caller: SignedIn, budget: str, payee: str = "") -> Response:
    with reading(caller, budget) as context:
        usual = get_usual_category.within(context, parse_request(OnePayee, {"payee": payee}))
        return PlainTextResponse(_category_labels(context).get(usual.category_id, ""))


def _register(request: Request, context: Context, account: AccountView | None) -> Response:
    asked = request.query_params
    filters = {name: text for name in _FILTERS if (text := asked.get(name, "").strip())}
    cursor, editing = asked.get("cursor"), asked.get("edit")
    if "search" not in filters:
        filters.pop("in", None)

    def address(**changes: str | None) -> str:
        kept = {name: text for name, text in (filters | {"cursor": cursor} | changes).items() if text}
        return request.url.path + (f"?{urlencode(kept)}" if kept else "")

    return render_in_budget(
        request,
        context,
        "register/page.html",
        account=account,
        page=_rows(context, filters, account=account.id if account else None, cursor=cursor),
        searchable=_SEARCHABLE,
        filters=filters,
        filter_names=_filter_names(context, filters),
        cursor=cursor,
        editing=editing,
        category_labels=_category_labels(context) if editing else {},
        address=address,
    )


def _rows(context: Context, filters: dict[str, str], **place: str | None) -> Page[TransactionView]:
    fields = dict(filters)
    searched = fields.pop("in", "")
    if text := fields.pop("search", None):
        fields[searched if searched in _SEARCHABLE else "payee"] = text
    try:
        return list_transactions.within(context, parse_request(TransactionQuery, fields | place))
    except NotFound:  # No payee or category has the text in its name.
        return Page(items=[])


def _filter_names(context: Context, filters: dict[str, str]) -> list[str]:
    names = [quoted(filters["search"])] if "search" in filters else []
    if "category" in filters:
        names.append(get_category.within(context, OneCategory(category=filters["category"])).name)
    if "uncategorized" in filters:
        names.append("Uncategorized")
    if dates := " ".join(f"{word} {day(context.day(filters[end]))}" for end, word in _ENDS.items() if end in filters):
        names.append(dates)
    return names


def _category_labels(context: Context) -> dict[str | None, str]:
    """By id, the shortest text that names each category without doubt."""
    categories = list_categories.within(context, NoInput()).items
    uses = Counter(name_key(one.name) for one in categories)
    return {one.id: one.name if uses[name_key(one.name)] == 1 else f"{one.group}: {one.name}" for one in categories}
