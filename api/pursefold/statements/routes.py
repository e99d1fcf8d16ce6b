"""Routes for bank statements."""

from pursefold.core.routes import B, Route
from pursefold.statements.service import import_statement, list_statement_imports, preview_statement
from pursefold.statements.several import import_statements
from pursefold.statements.unmatch import unmatch_transaction

ROUTES = [
    Route("POST", B + "/accounts/{account}/statements", import_statement, 201),
    Route("POST", B + "/accounts/{account}/statements/preview", preview_statement),
    Route("POST", B + "/statements", import_statements, 201),
    Route("GET", B + "/statements", list_statement_imports),
    Route("POST", B + "/transactions/{transaction_id}/unmatch", unmatch_transaction),
]
