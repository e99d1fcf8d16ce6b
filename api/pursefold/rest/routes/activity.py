"""Routes for the change log."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import activity

ROUTES: dict[str, list[Route]] = {
    "Activity": [
        Route("GET", B + "/changes", activity.list_changes),
        Route("GET", B + "/changes/{change_id}", activity.get_change),
    ],
}
