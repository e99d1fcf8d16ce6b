"""Routes for checking and repairing totals."""

from pursefold.admin.integrity import repair_totals
from pursefold.core.routes import B, Route

ROUTES = [
    Route("POST", B + "/repair", repair_totals),
]
