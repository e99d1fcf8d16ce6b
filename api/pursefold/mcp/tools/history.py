"""Tools for the activity, undo, proposals and batches."""

import json
from typing import Any

from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, TOOLS, tool
from pursefold.mcp.wording import lines, next_page, paragraph
from pursefold.services.core.models import Page, parse_request
from pursefold.services.history import activity, undo
from pursefold.services.history.activity import ChangeDetail, ChangeView
from pursefold.services.history.details import ChangedRow
from pursefold.services.history.rule_uses import RuleUseView
from pursefold.services.history.undo import Undone
from pursefold.services.running import batch, proposals
from pursefold.services.running.batch import Batch, BatchDone, Step
from pursefold.services.running.proposals import ProposalView, Status


@tool("get_activity", activity.list_changes, FULL)
def describe_changes(page: Page[ChangeView]) -> str:
    return paragraph(lines(map(_change, page.items), "No change matches."), next_page(page.next_cursor))


@tool("get_change", activity.get_change, FULL, only=("change_id", "cursor"))
def describe_change(change: ChangeDetail) -> str:
    in_bulk = "Rows from a file or a bank are not listed." if change.wrote_in_bulk else None
    parts = [*map(_rule_use, change.rules), *map(_row, change.rows)]
    return paragraph(_change(change), *parts, in_bulk, next_page(change.next_cursor))


@tool("undo_change", undo.undo_change, CHAT, description="Undo one of your own changes, however old.", destructive=True)
@tool(
    "undo_since",
    undo.undo_since,
    FULL,
    description="Undo all your own changes since a moment, as one change.",
    leave_out=["actor"],
    destructive=True,
)
def describe_undone(undone: Undone) -> str:
    return f"{undone.summary}."


@tool("get_proposal", proposals.get_proposal, CHAT)
def describe_proposal(proposal: ProposalView) -> str:
    fate = {
        Status.WAITING: f"Nothing has changed yet. It waits for a member to approve it at {proposal.url}",
        Status.APPROVED: f"It was approved, and is the change {proposal.change_id}.",
        Status.REJECTED: "It was rejected, and nothing was changed.",
        Status.EXPIRED: "It expired, and nothing was changed.",
        Status.ENDED: "Its connection may no longer propose, so nothing was changed.",
    }
    return f"Proposal {proposal.id}: {fate[proposal.status]}\nIts effect, once approved: {proposal.summary}."


def _steps_as_operations(arguments: dict[str, Any]) -> dict[str, Any]:
    """An agent knows tools and their arguments, which may differ from their operations'."""
    steps = parse_request(Batch, arguments).steps
    return {"steps": [_as_operation(number, step) for number, step in enumerate(steps, 1)]}


def _as_operation(number: int, step: Step) -> Step:
    try:
        named = TOOLS.get(step.operation)
        if named is None or not named.toolsets & FULL or named.operation is batch.run_batch:
            raise InvalidInput(f"{quoted(step.operation)} is not a tool that a batch can hold.")
        if "dry_run" in step.arguments:
            raise InvalidInput("Set dry_run on the batch, not on a step.")
        request = named.request_from(step.arguments)
    except InvalidInput as refusal:
        raise InvalidInput(f"Step {number} failed, so no step was written. {refusal}") from None
    return Step(operation=named.operation.name, arguments=request.model_dump(mode="json", exclude_unset=True))


@tool(
    "run_batch",
    batch.run_batch,
    FULL,
    description="Run several write tools in order, all or nothing, as one change, one proposal and one undo.",
    translate=_steps_as_operations,
    previews=True,
    destructive=True,
)
def describe_batch(done: BatchDone) -> str:
    return paragraph(
        *(
            f"{number}. {step.summary or 'Nothing to change'} {step.result.get('id') or ''}".rstrip()
            for number, step in enumerate(done.steps, 1)
        )
    )


def _change(change: ChangeView) -> str:
    undone = f" (undone by {change.undone_by})" if change.undone_by else ""
    who = quoted(change.actor) + (" and rules" if change.rules_acted else "")
    return f"{change.id} {change.made_at:%Y-%m-%d %H:%M} {who}: {change.summary}{undone}"


def _rule_use(use: RuleUseView) -> str:
    did = f"set {', '.join(use.fields)} on {counted(use.transactions, 'transaction')}"
    return f"The rule {use.rule_id} {did}. " + (f"It reads: {use.rule}" if use.rule else "It was deleted since.")


def _row(row: ChangedRow) -> str:
    def shown(value: Any) -> str:
        return quoted(value) if isinstance(value, str) else json.dumps(value, default=str)

    fields = ", ".join(f"{field.name} {shown(field.before)} -> {shown(field.after)}" for field in row.fields)
    return f"{row.action} {row.kind} {row.id} {quoted(row.label)}: {fields}"
