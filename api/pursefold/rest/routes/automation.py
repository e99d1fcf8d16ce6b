"""Routes for rules and schedules."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.rules import editing as rules
from pursefold.services.rules import running
from pursefold.services.schedules import editing as schedules
from pursefold.services.schedules import paying, views
from pursefold.services.upkeep import scheduling

ROUTES: dict[str, list[Route]] = {
    "Rules": [
        Route("GET", B + "/rules", rules.list_rules),
        Route("POST", B + "/rules", rules.create_rule, 201),
        Route("POST", B + "/rules/simple", rules.create_simple_rule, 201),
        Route("POST", B + "/rules/preview", running.preview_rules),
        Route("POST", B + "/rules/run", running.run_rules),
        Route("GET", B + "/rules/{rule_id}", rules.get_rule),
        Route("PATCH", B + "/rules/{rule_id}", rules.update_rule),
        Route("DELETE", B + "/rules/{rule_id}", rules.delete_rule),
    ],
    "Schedules": [
        Route("GET", B + "/schedules", views.list_schedules),
        Route("POST", B + "/schedules", schedules.create_schedule, 201),
        Route("POST", B + "/schedules/set", scheduling.set_schedule),
        Route("GET", B + "/schedules/{schedule}", views.get_schedule),
        Route("PATCH", B + "/schedules/{schedule}", schedules.update_schedule),
        Route("DELETE", B + "/schedules/{schedule}", schedules.delete_schedule),
        Route("POST", B + "/schedules/{schedule}/skip", paying.skip_schedule),
        Route("POST", B + "/schedules/{schedule}/post", paying.post_schedule, 201),
        Route("GET", B + "/due-dates", views.list_due_dates),
        Route("PUT", B + "/transactions/{transaction_id}/schedule", paying.link_schedule),
    ],
}
