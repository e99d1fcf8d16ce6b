"""Routes for payees."""

from pursefold.core.routes import B, Route
from pursefold.payees.clean_up import clean_up_payees
from pursefold.payees.merge import merge_payees
from pursefold.payees.service import create_payee, delete_payee, get_payee, list_payees, update_payee

ROUTES = [
    Route("GET", B + "/payees", list_payees),
    Route("POST", B + "/payees", create_payee, 201),
    Route("GET", B + "/payees/{payee}", get_payee),
    Route("PATCH", B + "/payees/{payee}", update_payee),
    Route("DELETE", B + "/payees/{payee}", delete_payee),
    Route("POST", B + "/payees/merge", merge_payees),
    Route("POST", B + "/payees/clean-up", clean_up_payees),
]
