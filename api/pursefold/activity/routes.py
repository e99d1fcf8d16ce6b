"""Routes for the activity and undo."""

from pursefold.activity.actors import list_actors
from pursefold.activity.service import get_change, list_changes
from pursefold.activity.undo import undo_change, undo_since
from pursefold.core.routes import B, Route

ROUTES = [
    Route("GET", B + "/changes", list_changes),
    Route("GET", B + "/changes/{change_id}", get_change),
    Route("POST", B + "/changes/{change_id}/undo", undo_change),
    Route("POST", B + "/undo", undo_since),
    Route("GET", B + "/actors", list_actors),
]
