"""Routes for budgeting a month, and for targets."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import budgeting, months
from pursefold.services.planning import funding, progress, targets

ROUTES: dict[str, list[Route]] = {
    "Months": [
        Route("GET", B + "/months/{month}", months.get_month),
        Route("PATCH", B + "/months/{month}", budgeting.update_month),
        Route("PUT", B + "/months/{month}/categories/{category}/budgeted", budgeting.set_budgeted),
        Route("PUT", B + "/months/{month}/categories/{category}/carryover", budgeting.set_carryover),
        Route("POST", B + "/months/{month}/moves", budgeting.move_money),
        Route("POST", B + "/months/{month}/hold", budgeting.hold_for_next_month),
        Route("POST", B + "/months/{month}/fill", funding.fill_budget),
    ],
    "Targets": [
        Route("PUT", B + "/categories/{category}/target", targets.set_target),
        Route("DELETE", B + "/categories/{category}/target", targets.remove_target),
        Route("GET", B + "/months/{month}/targets", progress.list_targets),
        Route("GET", B + "/months/{month}/funding", funding.preview_funding),
        Route("POST", B + "/months/{month}/funding", funding.fund_targets),
    ],
}
