"""Exchange rates: seeing them, and typing one's own."""

from decimal import Decimal

from fastapi import Request, Response

from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.domain.money import Currency
from pursefold.rates.service import NewRate, OneRate, RateQuery, delete_rate, list_rates, set_rate
from pursefold_web.ui.date_fields import typed_date
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, read_rate, save

router = page_router("/budgets/{budget}/rates")


@router.get("")
def rates_page(request: Request, caller: SignedIn, budget: str, currency: str = "", cursor: str = "") -> Response:
    with reading(caller, budget) as context:
        codes = sorted({one.code for one in context.foreign_accounts.values()})
        code = Currency.from_code(currency).code if currency else next(iter(codes), None)
        page = list_rates.within(context, parse_request(RateQuery, {"currency": code, "cursor": cursor or None}))
        return render_in_budget(
            request,
            context,
            "rates/list.html",
            codes=codes,
            code=code,
            rates=[(one, Decimal(one.rate)) for one in page.items],
            next_cursor=page.next_cursor,
            is_first_page=not cursor,
            are_fetched=bool(caller.site.settings.rates_url),
            form=Form({"date": str(context.today)}),
        )


@router.post("/new")
def save_rate(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    def typed(_: object) -> NewRate:
        return form.parse(NewRate, "currency", date=typed_date(form), rate=read_rate(form["rate"]))

    save(set_rate, caller, typed, budget)
    return back(request, budget)


@router.post("/delete")
def remove_rate(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    save(delete_rate, caller, lambda _: form.parse(OneRate, "currency", "date"), budget)
    return back(request, budget)
