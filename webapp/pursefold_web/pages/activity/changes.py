"""The activity: who changed what, and undoing it."""

from functools import partial

from fastapi import Request, Response

from pursefold.activity.actors import list_actors
from pursefold.activity.erasure import erase_history, require_may_erase
from pursefold.activity.feed import activity_feed
from pursefold.activity.service import ChangeQuery, ChangeRows, ChangeView, OneChange, get_change
from pursefold.activity.undo import ChangesSince, undo_change, undo_since
from pursefold.core.caller import Caller, require_access
from pursefold.core.context import reading
from pursefold.core.models import NoInput, parse_request
from pursefold.domain.errors import Conflict, InvalidInput, Outdated
from pursefold.execution.runner import run
from pursefold_web.ui.date_fields import typed_date, typed_range
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.writes import back, save

router = page_router("/budgets/{budget}")

_FILTERS = {"actor": "actor", "start_date": "start_date", "end_date": "end_date", "transaction": "transaction_id"}


@router.get("/activity")
def activity_page(request: Request, caller: SignedIn, budget: str) -> Response:
    filters = {name: value for name in _FILTERS if (value := request.query_params.get(name))}
    fields, form = {_FILTERS[name]: value for name, value in filters.items()}, Form(filters)
    try:
        typed_range(form)
    except InvalidInput as error:
        form.refused(error)
        fields = {name: value for name, value in fields.items() if not name.endswith("_date")}
    query = parse_request(ChangeQuery, fields | {"cursor": request.query_params.get("cursor") or None})
    with reading(caller, budget) as context:
        page = activity_feed(context, query)
        of_transaction = partial(ChangeRows, transaction_id=query.transaction_id)
        details = {
            one.id: get_change.within(context, of_transaction(change_id=one.id))
            for one in page.items
            if query.transaction_id and isinstance(one, ChangeView)
        }
        actors = list_actors.within(context, NoInput()).items
        values = {"page": page, "details": details, "actors": actors, "filters": filters, "form": form}
        return render_in_budget(request, context, "activity/list.html", form.status, **values)


@router.get("/activity/undo-all", tags=[PREVIEW])
def undo_all_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _undo_all_form(request, caller, budget, Form(request.query_params))


@router.post("/activity/undo-all")
def undo_all(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    try:
        done = save(undo_since, caller, _changes_since(form, form["seen"] or None), budget)
    except (Conflict, InvalidInput) as error:
        return _undo_all_form(request, caller, budget, form.refused(error))
    if not done.undone:
        return _undo_all_form(request, caller, budget, form)
    return redirect(f"/budgets/{budget}/activity/{done.id}")


@router.get("/activity/erase")
def erase_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _erase_form(request, caller, budget, Form())


@router.post("/activity/erase")
def erase(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    try:
        with blaming("date", InvalidInput), once(caller.site):
            erase_history(caller, budget, typed_date(form))
    except InvalidInput as error:
        return _erase_form(request, caller, budget, form.refused(error))
    return redirect(f"/budgets/{budget}/activity")


@router.get("/activity/{change}")
def change_page(request: Request, caller: SignedIn, budget: str, change: str) -> Response:
    return _change_page(request, caller, budget, change, Form())


@router.post("/changes/{change}/undo")
def undo(request: Request, caller: SignedIn, budget: str, change: str) -> Response:
    try:
        save(undo_change, caller, parse_request(OneChange, {"change_id": change}), budget)
    except Conflict as error:
        if "HX-Request" in request.headers:
            raise
        return _change_page(request, caller, budget, change, Form().refused(error))
    return back(request, budget)


def _change_page(request: Request, caller: Caller, budget: str, change_id: str, form: Form) -> Response:
    wanted = parse_request(ChangeRows, {"change_id": change_id, "cursor": request.query_params.get("cursor") or None})
    with reading(caller, budget) as context:
        change = get_change.within(context, wanted)
        return render_in_budget(request, context, "activity/change.html", form.status, change=change, form=form)


def _changes_since(form: Form, preview_id: str | None = None) -> ChangesSince:
    since = f"{typed_date(form, 'since')}T{form['time'] or '00:00'}"
    return form.parse(ChangesSince, "actor", since=since, confirm=True, skip_conflicts=True, preview_id=preview_id)


def _undo_all_form(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    preview = None
    with reading(caller, budget) as context:
        require_access(context.access, undo_since.access)
        if form["actor"] and form["since"] and (not form.error or isinstance(form.error, Outdated)):
            try:
                preview = run(undo_since, caller, _changes_since(form), budget, dry_run=True)
            except (Conflict, InvalidInput) as error:
                form.refused(error)
        actors = list_actors.within(context, NoInput()).items
        values = {"form": form, "actors": actors, "preview": preview}
        return render_in_budget(request, context, "activity/undo_all.html", form.status, **values)


def _erase_form(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    with reading(caller, budget) as context:
        require_may_erase(context)
        return render_in_budget(request, context, "activity/erase.html", form.status, form=form)
