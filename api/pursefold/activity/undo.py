"""Undo. It is a change like any other, so it can be previewed, proposed and undone in turn."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import update
from sqlmodel import col

from pursefold.activity.actors import RULES, find_actors, made_by
from pursefold.activity.erasure import ERASE_HISTORY
from pursefold.activity.reversal import revert
from pursefold.activity.service import OneChange
from pursefold.budgets.currency import relabelling_back
from pursefold.core.change import Change
from pursefold.core.change_log import find_change, start_of
from pursefold.core.deletes import Confirmed
from pursefold.core.models import DayText, Result
from pursefold.core.operation import categorizes
from pursefold.domain import limits
from pursefold.domain.errors import ConfirmationNeeded, Conflict, Forbidden, InvalidInput
from pursefold.domain.messages import counted, message
from pursefold.domain.text import quoted
from pursefold.store.tables.log import LoggedChange

_UNDID, _REDID = "Undid: ", "Redid: "
_SUMMARIES_PREVIEWED = 20


class UndoneChange(Result):
    id: str
    summary: str


class Undone(Result):
    id: str
    """Of this undo. Undoing that brings it all back."""
    summary: str
    undone: list[UndoneChange]


class ChangesSince(Confirmed):
    since: DayText
    """A date, or a time such as 2026-03-10T14:30."""
    actor: str = "me"
    """An email, or a token's name or id. A token can name only itself."""


@categorizes
def undo_change(change: Change, request: OneChange) -> Undone:
    """Undo one change, however old. If a later change stands in the way, it is named and nothing is altered."""
    target = find_change(change, request.change_id)
    if change.caller.grant_id and target.grant_id != change.caller.grant_id:
        raise Forbidden("A token can undo only its own changes, and {target_id} is another's.", target_id=target.id)
    if target.undone_by:
        raise Conflict(
            "The change {target_id} is already undone, by {undone_by}. Undo that to bring it back.",
            target_id=target.id,
            undone_by=target.undone_by,
        )
    if target.operation == ERASE_HISTORY:
        raise Conflict("Erased history cannot be brought back.")
    _undo(change, target)
    verb = _REDID if target.summary.startswith(_UNDID) else _UNDID
    change.record(verb + target.summary.removeprefix(_UNDID).removeprefix(_REDID))
    return Undone(id=change.id, summary=change.summary, undone=[UndoneChange(id=target.id, summary=target.summary)])


@categorizes
def undo_since(change: Change, request: ChangesSince) -> Undone:
    """Undo all that one actor did since a moment, as one change: all of it or none."""
    actor, *others = find_actors(change, request.actor)
    if others:
        raise InvalidInput(f"{quoted(request.actor)} is ambiguous: {', '.join(one.id for one in (actor, *others))}.")
    if change.caller.grant_id not in (None, actor.id):
        raise Forbidden("A token can undo only its own changes.")
    if actor == RULES:
        raise InvalidInput("Rules act within other changes, so they cannot be undone apart. Undo those changes.")
    since = _moment(change, request.since)
    wanted = (made_by(actor), col(LoggedChange.made_at) >= since, col(LoggedChange.operation) != ERASE_HISTORY)
    targets = change.all(
        LoggedChange, *wanted, order_by=[col(LoggedChange.version).desc()], limit=limits.ITEMS_PER_BATCH + 1
    )
    if len(targets) > limits.ITEMS_PER_BATCH:
        raise InvalidInput(
            "That is more than {items_per_batch:,} changes. Begin with a later moment.",
            items_per_batch=limits.ITEMS_PER_BATCH,
        )
    undone = []
    for target in targets:
        # Read again: undoing one of the actor's own undos has just brought an earlier change back.
        if not change.get(LoggedChange, target.id).undone_by:
            _undo(change, target)
            undone.append(UndoneChange(id=target.id, summary=target.summary))
    how_many, when = counted(len(undone), "change"), f"since {since:%Y-%m-%d %H:%M}"
    what = f"{how_many} by {quoted(actor.name)} {when}"
    if not undone:
        raise Conflict("There is nothing to undo: {what}.", what=what)
    if not request.confirm:
        listed = "".join(f"\n{one.id} {one.summary}" for one in undone[:_SUMMARIES_PREVIEWED])
        more = f"\nand {len(undone) - _SUMMARIES_PREVIEWED} more" if len(undone) > _SUMMARIES_PREVIEWED else ""
        raise ConfirmationNeeded(
            "Nothing was undone. This would undo {what}:{listed}{more}\nTo go ahead, call again with confirm "
            "set to true.",
            what=what,
            listed=listed,
            more=more,
        )
    change.record(
        message("{undid}{how_many} {when}", undid=_UNDID, how_many=how_many, when=when)
    )  # With no name, which would outlast a deleted account.
    return Undone(id=change.id, summary=change.summary, undone=undone)


def _undo(change: Change, target: LoggedChange) -> None:
    with relabelling_back(change, target):
        revert(change, target)
    change.undid.append(target.id)
    # Undoing an undo brings back what that undid, which may itself have been an undo, and so on.
    marks: list[tuple[str, str | None]] = [(target.id, change.id)]
    while marks:
        change_id, undone_by = marks.pop()
        its_row = (change.owns(LoggedChange), col(LoggedChange.id) == change_id)
        marking = update(LoggedChange).where(*its_row).values(undone_by=undone_by).returning(col(LoggedChange.undid))
        undid = change.connection.scalar(marking) or []
        marks += [(id_, None) for id_ in undid] if undone_by else [(id_, change_id) for id_ in reversed(undid)]


def _moment(change: Change, text: str) -> datetime:
    if ":" not in text:
        return start_of(change, change.day(text))
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InvalidInput("{text:q} is not a time. Write it as 2026-03-10T14:30.", text=text) from None
    change.day(moment.date().isoformat())
    zone = ZoneInfo(change.budget.time_zone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
