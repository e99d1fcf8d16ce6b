"""Every route and its operation, by the heading that it has in the API's docs.

A name in braces fills the request field of that name. The other fields come from the JSON body or, for GET and
DELETE, from the query.
"""

from pursefold.rest.endpoints import Route
from pursefold.rest.routes import (
    activity,
    automation,
    imports,
    ledger,
    months,
    reports,
    statements,
    tracker,
    transactions,
)

_AREAS = (ledger, transactions, months, automation, reports, statements, imports, activity, tracker)
ROUTES: dict[str, list[Route]] = {tag: routes for area in _AREAS for tag, routes in area.ROUTES.items()}
