"""Schedules: the list, one schedule's dates, its editor, and posting and skipping."""

from contextlib import suppress

from fastapi import Request, Response

from pursefold.accounts.service import get_account
from pursefold.categories.service import OneCategory, get_category
from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput, parse_request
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
    ScheduleEdit,
    ScheduleFields,
    ScheduleToDelete,
    create_schedule,
    delete_schedule,
    update_schedule,
)
from pursefold.schedules.views import OneSchedule, ScheduleView, dates_around_today, get_schedule, list_schedules
from pursefold_web.pages.schedules.form import fields_from, pattern_options, values_of
from pursefold_web.ui.choices import all_groups, payee_names
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.editors import filled, go_to, reading_to_edit, require_unchanged, takes_the_lock
from pursefold_web.ui.forms import Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, render_in_budget
from pursefold_web.ui.writes import back, saving, typed_amount

router = page_router("/budgets/{budget}/schedules")

_DATES_EACH_WAY = 6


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
                size = context.money(abs(context.currency.to_minor(amount)))
                values |= {"amount": money(size), "direction": "in" if amount > 0 else "out"}
        return _editor(request, context, None, filled(values))


@router.post("/new")
@takes_the_lock
def add_schedule(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with saving(create_schedule, caller, budget) as change, blaming("name", Conflict):
        create_schedule.within(change, form.parse(NewSchedule, **fields_from(change, form)))
    return go_to(request, budget, "/schedules")


@router.get("/{schedule}")
def schedule_page(request: Request, caller: SignedIn, budget: str, schedule: str) -> Response:
    with reading(caller, budget) as context:
        one = _schedule(context, schedule)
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
        one = _schedule(context, schedule)
        return _editor(request, context, one, filled(values_of(context, one)))


@router.post("/{schedule}/edit")
@takes_the_lock
def save_schedule(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    with saving(update_schedule, caller, budget) as change:
        one = _schedule(change, schedule)
        require_unchanged(form, values_of(change, one))
        fields = fields_from(change, form)
        with blaming("name", Conflict):
            update_schedule.within(change, form.parse(ScheduleEdit, schedule=one.id, **fields))
    return go_to(request, budget, f"/schedules/{one.id}")


@router.post("/{schedule}/post")
@takes_the_lock
def post(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    with saving(post_schedule, caller, budget) as change:
        one = _schedule(change, schedule)
        due = change.day(form.parse(OneDate, "due_date", schedule=one.id).due_date)
        size = abs(typed_amount(form, "amount", change.currency) if form["amount"].strip() else one.amount)
        posting = form.parse(
            Posting,
            schedule=one.id,
            due_date=due,
            date=optional_date(form, "date") or min(due, change.today),
            amount=size if one.amount > 0 else -size,
            allow_duplicate="allow_duplicate" in form,
        )
        try:
            post_schedule.within(change, posting)
        except Duplicate:
            advice = "On the schedule's page, link that one, or use “Post with changes” and tick its box."
            raise Conflict(
                "The account has a transaction of this date and amount already. {advice}", advice=advice
            ) from None
    return back(request, budget)


@router.post("/{schedule}/link")
@takes_the_lock
def link(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    with saving(link_schedule, caller, budget) as change:
        one = _schedule(change, schedule)
        link_schedule.within(change, form.parse(Link, "transaction_id", "due_date", schedule=one.id))
    return back(request, budget)


@router.post("/{schedule}/skip")
@takes_the_lock
def skip(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    with saving(skip_schedule, caller, budget) as change:
        dates = {"all_missed": True} if "all_missed" in form else {"due_date": form["due_date"]}
        skip_schedule.within(change, form.parse(Skip, schedule=_schedule(change, schedule).id, **dates))
    return back(request, budget)


@router.post("/{schedule}/end")
@takes_the_lock
def end_or_resume(request: Request, caller: SignedIn, form: Posted, budget: str, schedule: str) -> Response:
    with saving(update_schedule, caller, budget) as change:
        update_schedule.within(
            change, ScheduleEdit(schedule=_schedule(change, schedule).id, ended="resume" not in form)
        )
    return back(request, budget)


@router.post("/{schedule}/delete")
@takes_the_lock
def delete(request: Request, caller: SignedIn, budget: str, schedule: str) -> Response:
    with saving(delete_schedule, caller, budget) as change:
        one = _schedule(change, schedule)
        delete_schedule.within(change, ScheduleToDelete(schedule=one.id, confirm=True, confirm_name=one.name))
    return go_to(request, budget, "/schedules")


def _schedule(context: Context, reference: str) -> ScheduleView:
    return get_schedule.within(context, parse_request(OneSchedule, {"schedule": reference}))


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
