"""Routes for proposals and batches."""

from pursefold.core.routes import B, Route
from pursefold.execution.batch import run_batch
from pursefold.execution.proposals import get_proposal, list_proposals, withdraw_proposal

ROUTES = [
    Route("GET", B + "/proposals", list_proposals),
    Route("GET", B + "/proposals/{proposal_id}", get_proposal),
    Route("POST", B + "/proposals/{proposal_id}/withdraw", withdraw_proposal),
    Route("POST", B + "/batch", run_batch),
]
