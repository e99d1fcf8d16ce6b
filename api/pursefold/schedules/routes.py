"""Routes for schedules."""

from pursefold.core.routes import B, Route
from pursefold.schedules.by_name import set_schedule
from pursefold.schedules.due_dates import link_schedule, post_schedule, skip_schedule
from pursefold.schedules.service import create_schedule, delete_schedule, update_schedule
from pursefold.schedules.subscriptions import find_repeating_charges
from pursefold.schedules.views import get_schedule, list_due_dates, list_schedules

ROUTES = [
    Route("GET", B + "/schedules", list_schedules),
    Route("POST", B + "/schedules", create_schedule, 201),
    Route("POST", B + "/schedules/set", set_schedule),
    Route("GET", B + "/schedules/{schedule}", get_schedule),
    Route("PATCH", B + "/schedules/{schedule}", update_schedule),
    Route("DELETE", B + "/schedules/{schedule}", delete_schedule),
    Route("POST", B + "/schedules/{schedule}/skip", skip_schedule),
    Route("POST", B + "/schedules/{schedule}/post", post_schedule, 201),
    Route("GET", B + "/due-dates", list_due_dates),
    Route("PUT", B + "/transactions/{transaction_id}/schedule", link_schedule),
    Route("GET", B + "/repeating-charges", find_repeating_charges),
]
