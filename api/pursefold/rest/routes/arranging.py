"""Routes for the order of groups and categories."""

from pursefold.rest.endpoints import B, Route
from pursefold.services import arranging

ROUTES: dict[str, list[Route]] = {
    "Order": [
        Route("PUT", B + "/categories/{category}/place", arranging.place_category),
        Route("PUT", B + "/categories/{category}/pin", arranging.pin_category),
        Route("PUT", B + "/groups/{group}/place", arranging.place_group),
    ]
}
