"""Routes for rules."""

from pursefold.core.routes import B, Route
from pursefold.rules.runs import preview_rules, run_rules
from pursefold.rules.service import create_rule, create_simple_rule, delete_rule, get_rule, list_rules, update_rule

ROUTES = [
    Route("GET", B + "/rules", list_rules),
    Route("POST", B + "/rules", create_rule, 201),
    Route("POST", B + "/rules/simple", create_simple_rule, 201),
    Route("POST", B + "/rules/preview", preview_rules),
    Route("POST", B + "/rules/run", run_rules),
    Route("GET", B + "/rules/{rule_id}", get_rule),
    Route("PATCH", B + "/rules/{rule_id}", update_rule),
    Route("DELETE", B + "/rules/{rule_id}", delete_rule),
]
