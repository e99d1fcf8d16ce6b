"""Tools for proposals and batches."""

from textwrap import shorten
from typing import Any

from pursefold.core.models import Page, parse_request
from pursefold.core.tool_text import paragraph
from pursefold.core.tools import CHAT, DECLARED_TOOLS, FULL, tool
from pursefold.domain.access import Toolset
from pursefold.domain.errors import InvalidInput
from pursefold.execution.batch import Batch, BatchDone, Step, run_batch, step_failed
from pursefold.execution.proposals import ProposalView, Status, get_proposal, list_proposals, withdraw_proposal

_SUMMARY_CHARACTERS = 200


@tool("get_proposal", get_proposal, CHAT)
def describe_proposal(proposal: ProposalView) -> str:
    fate = {
        Status.WAITING: f"Nothing has changed yet. It waits for a member to approve it at {proposal.url}",
        Status.APPROVED: f"It was approved, and is the change {proposal.change_id}.",
        Status.REJECTED: "It was rejected, and nothing was changed.",
        Status.BLOCKED: f"It cannot be done as things are, and nothing was changed. {proposal.obstacle}",
        Status.WITHDRAWN: "It was withdrawn, and nothing was changed.",
        Status.EXPIRED: "It expired, and nothing was changed.",
        Status.ENDED: "Its connection may no longer propose, so nothing was changed.",
    }
    if proposal.waits_because:
        fate[Status.WAITING] = f"{proposal.waits_because} {fate[Status.WAITING]}"
    return f"Proposal {proposal.id}: {fate[proposal.status]}\nIts effect, once approved: {proposal.summary}."


@tool(
    "list_proposals",
    list_proposals,
    CHAT,
    description="Your proposals that wait for approval.",
    leave_out=["own"],
    translate=lambda arguments: arguments | {"own": True},
)
def describe_proposals(page: Page[ProposalView]) -> str:
    lines = (f"{one.id} ({one.status}): {shorten(one.summary, _SUMMARY_CHARACTERS)}" for one in page.items)
    return "\n".join(lines) or "None of your proposals is waiting."


@tool("withdraw_proposal", withdraw_proposal, CHAT)
def describe_withdrawal(proposal: ProposalView) -> str:
    return f"Proposal {proposal.id} is withdrawn, and nothing was changed."


def _steps_as_operations(arguments: dict[str, Any]) -> dict[str, Any]:
    """An agent knows tools and their arguments, which may differ from their operations'."""
    steps = parse_request(Batch, arguments).steps
    return {"steps": [_as_operation(number, step) for number, step in enumerate(steps, 1)]}


def _as_operation(number: int, step: Step) -> Step:
    try:
        named = DECLARED_TOOLS.get(step.operation)
        if named is None or not named.toolsets & FULL or named.operation is run_batch:
            raise InvalidInput("{operation:q} is not a tool that a batch can hold.", operation=step.operation)
        for name in step.arguments.keys() & {"dry_run", "reason", "request_id"}:
            raise InvalidInput("Set {name} on the batch, not on a step.", name=name)
        named, request = named.parse(step.arguments, Toolset.FULL)
        request.require_no_secret()
    except InvalidInput as error:
        raise step_failed(number, error) from None
    return Step(operation=named.operation.name, arguments=request.model_dump(mode="json", exclude_unset=True))


@tool(
    "run_batch",
    run_batch,
    FULL,
    description="Run several write tools in order, all or nothing, as one change, one proposal and one undo.",
    translate=_steps_as_operations,
    previews=True,
)
def describe_batch(done: BatchDone) -> str:
    return paragraph(
        *(
            f"{number}. {step.summary or 'Nothing to change'} {step.result.get('id') or ''}".rstrip()
            for number, step in enumerate(done.steps, 1)
        )
    )
