"""Routes for months, envelopes and targets."""

from pursefold.budgeting.affordability import can_afford
from pursefold.budgeting.card_payments import pay_card
from pursefold.budgeting.cards import get_card_coverage
from pursefold.budgeting.cover import cover_overspending, preview_cover
from pursefold.budgeting.funding import fill_budget, fund_targets, preview_funding
from pursefold.budgeting.service import (
    get_month,
    hold_for_next_month,
    move_money,
    set_budgeted,
    set_carryover,
    update_month,
)
from pursefold.budgeting.target_progress import list_targets
from pursefold.budgeting.targets import remove_target, set_target, snooze_target
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/months/{month}", get_month),
    Route("PATCH", B + "/months/{month}", update_month),
    Route("PUT", B + "/months/{month}/categories/{category}/budgeted", set_budgeted),
    Route("PUT", B + "/months/{month}/categories/{category}/carryover", set_carryover),
    Route("POST", B + "/months/{month}/moves", move_money),
    Route("POST", B + "/months/{month}/hold", hold_for_next_month),
    Route("POST", B + "/months/{month}/fill", fill_budget),
    Route("PUT", B + "/categories/{category}/target", set_target),
    Route("DELETE", B + "/categories/{category}/target", remove_target),
    Route("PUT", B + "/months/{month}/categories/{category}/snooze", snooze_target),
    Route("GET", B + "/months/{month}/targets", list_targets),
    Route("GET", B + "/months/{month}/funding", preview_funding),
    Route("POST", B + "/months/{month}/funding", fund_targets),
    Route("GET", B + "/months/{month}/cover", preview_cover),
    Route("POST", B + "/months/{month}/cover", cover_overspending),
    Route("GET", B + "/categories/{category}/affordability", can_afford),
    Route("GET", B + "/card-coverage", get_card_coverage),
    Route("POST", B + "/accounts/{account}/payments", pay_card, 201),
]
