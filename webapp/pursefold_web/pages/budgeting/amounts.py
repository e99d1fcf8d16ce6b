"""The forms that give a month's money its jobs."""

from fastapi import Request, Response

from pursefold.budgeting.funding import Envelopes, Filling, fill_budget, fund_targets
from pursefold.budgeting.months import budgeted_in
from pursefold.budgeting.service import (
    BudgetAmount,
    Carryover,
    HoldAmount,
    MonthEdit,
    Move,
    get_month,
    hold_for_next_month,
    move_money,
    set_budgeted,
    set_carryover,
    update_month,
)
from pursefold.domain.messages import counted
from pursefold_web.pages.budgeting.forms import replace_value, tell_of_note
from pursefold_web.ui.forms import FieldError, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money
from pursefold_web.ui.visits import say
from pursefold_web.ui.writes import ONLY_WRITERS, WriterCurrency, back, typed_amount, typed_notes, write

router = page_router("/budgets/{budget}/months/{month}")
router.dependencies.append(ONLY_WRITERS)


@router.post("/categories/{category}")
async def budget_amount(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, month: str, category: str
) -> Response:
    amount = typed_amount(form, "amount", currency)
    return await replace_value(
        request,
        caller,
        form,
        set_budgeted,
        form.parse(BudgetAmount, month=month, category=category, amount=amount),
        read=lambda context: budgeted_in(context, context.month(month), category),
        tell=lambda theirs: (
            f"Someone else set this to {money(theirs)} while you typed. "
            "In this field, Enter saves yours instead and Esc keeps theirs."
        ),
    )


@router.post("/categories/{category}/carryover")
async def carry_over(
    request: Request, caller: SignedIn, form: Posted, budget: str, month: str, category: str
) -> Response:
    wanted = form.parse(Carryover, month=month, category=category, enabled=bool(form["enabled"]))
    await write(set_carryover, caller, wanted, budget)
    return back(request, budget)


@router.post("/moves")
async def move(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, month: str
) -> Response:
    """A side that is blank is To Budget."""
    amount = typed_amount(form, "amount", currency)
    wanted = form.parse(Move, month=month, source=form["from"] or None, to=form["to"] or None, amount=amount)
    await write(move_money, caller, wanted, budget)
    return back(request, budget)


@router.post("/hold")
async def hold(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, month: str
) -> Response:
    amount = typed_amount(form, "amount", currency)
    if amount <= 0 and "release" not in form:
        raise FieldError("amount", "Give an amount above zero.")
    held = await write(hold_for_next_month, caller, form.parse(HoldAmount, month=month, amount=amount), budget)
    if held.added < held.asked:
        say(f"Held {money(held.added)}, which is all that was left to budget.")
    return back(request, budget)


@router.post("/funding")
async def fund(request: Request, caller: SignedIn, form: Posted, budget: str, month: str) -> Response:
    wanted = form.parse(Envelopes, month=month, categories=form.all("category") or None)
    funded = await write(fund_targets, caller, wanted, budget)
    given = counted(sum(bool(share.added) for share in funded.items), "target")
    left = f" {money(funded.short_by)} is still short." if funded.short_by else ""
    say(f"Gave {money(funded.added)} to {given}.{left}" if funded.added else f"Nothing was funded.{left}")
    return back(request, budget)


@router.post("/fill")
async def fill(request: Request, caller: SignedIn, form: Posted, budget: str, month: str) -> Response:
    """With a number of months it takes their average, and otherwise last month's amounts."""
    source = {"source": "average", "months": form["months"]} if form["months"] else {"source": "last_month"}
    filled = await write(fill_budget, caller, form.parse(Filling, month=month, **source), budget)
    what = f"the average of {counted(len(filled.source_months), 'month')}" if form["months"] else "last month's amount"
    say(f"Set {counted(len(filled.items), 'envelope')} to {what}." if filled.items else f"Each already has {what}.")
    return back(request, budget)


@router.post("/note")
async def note_month(request: Request, caller: SignedIn, form: Posted, budget: str, month: str) -> Response:
    edit = form.parse(MonthEdit, month=month, notes=typed_notes(form))
    return await replace_value(
        request,
        caller,
        form,
        update_month,
        edit,
        read=lambda context: get_month.within(context, edit).notes,
        tell=tell_of_note,
    )
