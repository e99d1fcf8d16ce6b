"""Routes for the change log, undo, proposals and batches."""

from pursefold.rest.endpoints import B, Route
from pursefold.services.history import activity, actors, undo
from pursefold.services.running import batch, proposals

ROUTES: dict[str, list[Route]] = {
    "Activity": [
        Route("GET", B + "/changes", activity.list_changes),
        Route("GET", B + "/changes/{change_id}", activity.get_change),
        Route("POST", B + "/changes/{change_id}/undo", undo.undo_change),
        Route("POST", B + "/undo", undo.undo_since),
        Route("GET", B + "/actors", actors.list_actors),
    ],
    "Proposals": [
        Route("GET", B + "/proposals", proposals.list_proposals),
        Route("GET", B + "/proposals/{proposal_id}", proposals.get_proposal),
    ],
    "Batches": [
        Route("POST", B + "/batch", batch.run_batch),
    ],
}
