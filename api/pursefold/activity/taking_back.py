"""Undoing logged changes and marking them so: one whole, or as much of several as later changes allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import update
from sqlmodel import col

from pursefold.activity.obstacles import Blocked
from pursefold.activity.reversal import NothingToPutBack, revert
from pursefold.budgets.currency import relabelling_back
from pursefold.core.change import Change
from pursefold.domain.errors import Conflict, Forbidden, Refusal
from pursefold.store.tables.log import LoggedChange

_UNDOS = ("undo_change", "undo_since")


@dataclass
class Attempt:
    """What became of one change."""

    target: LoggedChange
    undid_any: bool = False
    error: Refusal | None = None  # why some or all of it stays
    in_the_way: list[str] = field(default_factory=list)  # the ids of later changes


def undo_whole(change: Change, target: LoggedChange) -> None:
    with relabelling_back(change, target):
        revert(change, target)
    _mark_undone(change, target)


def undo_all(change: Change, newest_first: Sequence[LoggedChange]) -> list[Attempt]:
    attempts = []
    for target in newest_first:
        if _stands(change, target):
            undo_whole(change, target)
            attempts.append(Attempt(target, undid_any=True))
    return attempts


def undo_what_can_be(change: Change, newest_first: Sequence[LoggedChange]) -> list[Attempt]:
    """What stays of a change is in the way of the earlier ones that it needs, like any other later edit."""
    ids = {target.id for target in newest_first}
    attempts: dict[str, Attempt] = {}
    for target in newest_first:
        # An undo of what is to be undone anyway is left alone. Redone, that might not be possible to undo again.
        is_moot = target.operation in _UNDOS and ids.issuperset([*(target.undid or ()), *(target.undid_in_part or ())])
        if not is_moot and _stands(change, target):
            attempt = attempts[target.id] = _undo_unblocked_rows(change, target)
            behind = (id_ for one in attempt.in_the_way if one in attempts for id_ in attempts[one].in_the_way)
            attempt.in_the_way = list(dict.fromkeys([*behind, *attempt.in_the_way]))
    return list(attempts.values())


def _undo_unblocked_rows(change: Change, target: LoggedChange) -> Attempt:
    """Each try that fails names more rows to leave alone."""
    attempt, blocked = Attempt(target), set[str]()
    while True:
        try:
            with change.attempt(), relabelling_back(change, target):
                left = revert(change, target, blocked)
            break
        except (Conflict, Forbidden) as error:
            change.reload_budget()
            if isinstance(error, NothingToPutBack):
                return attempt
            attempt.error = attempt.error or error
            if not isinstance(error, Blocked):
                return attempt
            attempt.in_the_way += error.culprit_ids()
            if error.row_ids <= blocked:
                return attempt
            blocked |= error.row_ids
    if left:
        change.undid_in_part[target.id] = sorted(left)
        attempt.undid_any = True
        return attempt
    _mark_undone(change, target)
    return Attempt(target, undid_any=True)


def _stands(change: Change, target: LoggedChange) -> bool:
    """It is read again, since undoing an undo has brought earlier changes back."""
    return not change.get(LoggedChange, target.id).undone_by


def _mark_undone(change: Change, target: LoggedChange) -> None:
    change.undid.append(target.id)
    # Undoing an undo brings back what that undid, which may itself have been an undo, and so on.
    marks: list[tuple[str, str | None]] = [(target.id, change.id)]
    while marks:
        change_id, undone_by = marks.pop()
        its_row = (change.owns(LoggedChange), col(LoggedChange.id) == change_id)
        marking = update(LoggedChange).where(*its_row).values(undone_by=undone_by).returning(col(LoggedChange.undid))
        undid = change.connection.scalar(marking) or []
        marks += [(id_, None) for id_ in undid] if undone_by else [(id_, change_id) for id_ in reversed(undid)]
