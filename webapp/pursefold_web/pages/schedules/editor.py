"""Schedules: the list, one schedule's dates, its editor, and posting and skipping."""

from contextlib import suppress

from fastapi import Request, Response

from pursefold.accounts.service import get_account
from pursefold.categories.service import OneCategory, get_category
from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput
from pursefold.core.resolve import NameTaken
from pursefold.domain.errors import Conflict, Duplicate, InvalidInput, NotFound
from pursefold.ledger.requests import OneAccount
from pursefold.schedules.due_dates import (
    Link,
    OneDate,
    Posting,
    Skip,
    likely_payments,
    link_schedule,
    post_schedule,
    skip_schedule,
)
from pursefold.schedules.service import (
    NewSchedule,
    OutsideRange,
    ScheduleEdit,
    ScheduleFields,
    create_schedule,
    delete_schedule,
    update_schedule,
)
from pursefold.schedules.views import ScheduleView, dates_around_today, get_schedule, list_schedules
from pursefold_web.pages.schedules.form import fields_from, pattern_options, values_of
from pursefold_web.ui.choices import all_groups, payee_names
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.editors import Editor, filled, go_to, reading_to_edit
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, render_in_budget
from pursefold_web.ui.writes import back, save, typed_amount

router = page_router("/budgets/{budget}/schedules")

_DATES_EACH_WAY = 6
_EDITOR = Editor("schedule", "/schedules", get_schedule, values_of)


@router.get("")
def schedules_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        schedules = list_schedules.within(context, NoInput()).items
        return render_in_budget(request, context, "schedules/list.html", schedules=schedules)


@router.get("/new")
def new_schedule_page(request: Request, caller: SignedIn, budget: str) -> Response:
    """Other pages fill it in through the query, with names or ids and a signed amount."""
    asked = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        values = {"name": asked["payee"], "frequency": "monthly", "interval": 1, "start": context.today}
        values |= {name: asked[name] for name in (*values, "payee") if asked[name]}
        values["match"] = "about" if asked["approximate"] == "true" else "exact"
        with suppress(InvalidInput, NotFound):
            values["account"] = get_account.within(context, asked.parse(OneAccount, "account")).id
        with suppress(InvalidInput, NotFound):
            values["category"] = get_category.within(context, asked.parse(OneCategory, "category")).id
        with suppress(InvalidInput):
            if amount := asked.parse(ScheduleFields, "amount").amount:
                currency = context.currency_of(str(values.get("account")))
                size = currency.to_major(abs(currency.to_minor(amount)))
                values |= {"amount": money(size), "direction": "in" if amount > 0 else "out"}
        return _editor(request, context, None, filled(values))


@router.post("/new")
def add_schedule(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", NameTaken), blaming("amount", OutsideRange):
        save(create_schedule, caller, lambda context: form.parse(NewSchedule, **fields_from(context, form)), budget)
    return go_to(request, budget, "/schedules")


@router.get("/{schedule}")
def schedule_page(request: Request, caller: SignedIn, budget: str, schedule: str) -> Response:
    with reading(caller, budget) as context:
        one = _EDITOR.find(context, schedule)
        dates = dates_around_today(context, one.id, _DATES_EACH_WAY)
        paid_on = min(one.next_date or context.today, context.today)
        form = Form({"date": str(paid_on), "amount": money(abs(one.amount))})
        return render_in_budget(
            request,
            context,
            "schedules/page.html",
            schedule=one,
            dates=dates,
            likely=likely_payments(context, one),
            form=form,
        )


@router.get("/{schedule}/edit")
def schedule_editor(request: Request, caller: SignedIn, budget: str, schedule: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _EDITOR.find(context, schedule)
        return _editor(request, context, one, filled(values_of(context, one)))


@router.post("/{schedule}/edit")
def save_schedule(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    def edit(context: Context, one: ScheduleView) -> ScheduleEdit:
        wanted = form.parse(ScheduleEdit, schedule=one.id, **fields_from(context, form))
        code = context.currency_of(wanted.account).code
        if code != one.currency and form["amount"] == money(abs(one.amount)):  # It was not typed anew.
            raise FieldError(
                "amount", "This was in {former}. Type the amount in {code}.", former=one.currency, code=code
            )
        return wanted

    with blaming("name", NameTaken), blaming("amount", OutsideRange):
        saved = _EDITOR.save(caller, form, budget, schedule, update_schedule, edit)
    return go_to(request, budget, f"/schedules/{saved.id}")


@router.post("/{schedule}/post")
def post(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    def posting(context: Context) -> Posting:
        one = _EDITOR.find(context, schedule)
        due = context.day(form.parse(OneDate, "due_date", schedule=one.id).due_date)
        currency = context.currency_of(one.account_id)
        size = abs(typed_amount(form, "amount", currency) if form["amount"].strip() else one.amount)
        return form.parse(
            Posting,
            schedule=one.id,
            due_date=due,
            date=optional_date(form, "date") or min(due, context.today),
            amount=size if one.amount > 0 else -size,
            allow_duplicate="allow_duplicate" in form,
        )

    try:
        save(post_schedule, caller, posting, budget)
    except Duplicate:
        raise Conflict(
            "The account has a transaction of this date and amount already. "
            "On the schedule's page, link that one, or use “Post with changes” and tick its box."
        ) from None
    return back(request, budget)


@router.post("/{schedule}/link")
def link(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    def wanted(context: Context) -> Link:
        return form.parse(Link, "transaction_id", "due_date", schedule=_EDITOR.find(context, schedule).id)

    save(link_schedule, caller, wanted, budget)
    return back(request, budget)


@router.post("/{schedule}/skip")
def skip(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    dates = {"all_missed": True} if "all_missed" in form else {"due_date": form["due_date"]}
    save(skip_schedule, caller, form.parse(Skip, schedule=schedule, **dates), budget)
    return back(request, budget)


@router.post("/{schedule}/end")
def end_or_resume(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    save(update_schedule, caller, form.parse(ScheduleEdit, schedule=schedule, ended="resume" not in form), budget)
    return back(request, budget)


@router.post("/{schedule}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    return _EDITOR.delete(request, caller, form, budget, schedule, delete_schedule)


def _editor(request: Request, context: Context, schedule: ScheduleView | None, form: Form) -> Response:
    return render_in_budget(
        request,
        context,
        "schedules/editor.html",
        schedule=schedule,
        form=form,
        groups=all_groups(context),
        payees=payee_names(context),
        patterns=pattern_options(schedule),
    )
