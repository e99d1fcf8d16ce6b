"""Filing many transactions at once. Each entry stands or falls alone."""

from typing import Annotated, Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pursefold.core.change import Change
from pursefold.core.models import CategoryRef, Notes, Request, Result, TransactionRef, parse_request
from pursefold.core.operation import categorizes
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, Refusal
from pursefold.domain.messages import counted, message
from pursefold.ledger.drafts import load_draft
from pursefold.transactions.edits import TransactionEdit, update_transaction
from pursefold.transactions.entry import Tags

_SUMMARIES_KEPT = 3


class Filing(Request):
    id: TransactionRef
    """Of a transaction, or of one line of a split."""
    category: CategoryRef | None = None
    tags: Tags | None = None
    """Added to those that it has."""
    notes: Notes = None


# An entry of the wrong shape gets through as it came, so that it is rejected alone.
Entry = Annotated[Filing | SkipJsonSchema[dict[str, Any]], Field(union_mode="left_to_right")]


class Changeset(Request):
    changes: Annotated[list[Entry], Field(min_length=1, max_length=limits.ITEMS_PER_BATCH)]


class Applied(Result):
    id: str


class Rejected(Result):
    id: str
    reason: str


class ChangesetOutcome(Result):
    applied_changes: list[Applied]
    rejected_changes: list[Rejected]


@categorizes
def apply_changeset(change: Change, request: Changeset) -> ChangesetOutcome:
    """Set the category, tags and notes of many transactions. Good entries apply, and bad ones are rejected."""
    applied, rejected, summaries = [], [], []
    for entry in request.changes:
        entry_id = entry.id if isinstance(entry, Filing) else str(entry.get("id", ""))
        try:
            with change.attempt():
                _apply(change, entry if isinstance(entry, Filing) else parse_request(Filing, entry))
        except Refusal as refusal:
            shown = "".join(filter(str.isprintable, entry_id[: limits.NAME_CHARACTERS]))
            rejected.append(Rejected(id=shown, reason=str(refusal)))
        else:
            applied.append(Applied(id=entry_id))
            summaries.append(change.summary)
    change.record("; ".join(summaries[:_SUMMARIES_KEPT]))
    if len(applied) > _SUMMARIES_KEPT:
        change.record(
            message(
                "Filed {transactions}. {summary}; and more",
                transactions=counted(len(applied), "transaction"),
                summary=change.summary,
            )
        )
    return ChangesetOutcome(applied_changes=applied, rejected_changes=rejected)


def _apply(change: Change, filing: Filing) -> None:
    has_tags = load_draft(change, filing.id).tag_ids
    fields = filing.given("category", "notes")
    if filing.tags:
        fields["tags"] = [*has_tags, *filing.tags]
    if not fields:
        raise InvalidInput("It names no category, tag or note. To take a tag off, update the transaction.")
    update_transaction.within(change, parse_request(TransactionEdit, {"transaction_id": filing.id, **fields}))
