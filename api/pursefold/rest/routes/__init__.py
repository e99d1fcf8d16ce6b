"""Every route and its operation.

A name in braces fills the request field of that name. The other fields come from the JSON body or, for GET and
DELETE, from the query.
"""

from pursefold.rest.routes import activity, automation, banks, imports, ledger, moving, planning, statements, upkeep

ROUTES = (
    ledger.ROUTES
    | automation.ROUTES
    | planning.ROUTES
    | upkeep.ROUTES
    | statements.ROUTES
    | banks.ROUTES
    | imports.ROUTES
    | moving.ROUTES
    | activity.ROUTES
)
