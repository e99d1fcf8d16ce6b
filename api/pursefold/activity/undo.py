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
from pursefold.core.change_log import find_change, start_of, summary_of
from pursefold.core.deletes import Confirmed
from pursefold.core.models import DayText, Result
from pursefold.core.operation import categorizes
from pursefold.domain import limits
from pursefold.domain.errors import ConfirmationNeeded, Conflict, Forbidden, InvalidInput
from pursefold.domain.messages import Message, by_reader, counted, joined, message
from pursefold.store.tables.log import LoggedChange

_SUMMARIES_PREVIEWED = 20


class UndoneChange(Result):
    id: str
    summary: Message


class Undone(Result):
    id: str
    """Of this undo. Undoing that brings it all back."""
    summary: Message
    undone: list[UndoneChange]

    @property
    def is_redo(self) -> bool:
        return "redone" in self.summary.params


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
        raise Forbidden("A token can undo only its own changes, and {id} is another's.", id=target.id)
    if target.undone_by:
        with_ids = message(
            "The change {id} is already undone, by {undo_id}. Undo that to bring it back.",
            id=target.id,
            undo_id=target.undone_by,
        )
        raise Conflict(by_reader(programs=with_ids, people=message("That is already undone.")))
    if target.operation == ERASE_HISTORY:
        raise Conflict("Erased history cannot be brought back.")
    _undo(change, target)
    change.record(_summary_of_undo(change, target))
    return Undone(id=change.id, summary=change.summary, undone=[UndoneChange(id=target.id, summary=summary_of(target))])


@categorizes
def undo_since(change: Change, request: ChangesSince) -> Undone:
    """Undo all that one actor did since a moment, as one change: all of it or none."""
    actor, *others = find_actors(change, request.actor)
    if others:
        raise InvalidInput(
            by_reader(
                programs=message(
                    "{name:q} is ambiguous: {ids}.", name=request.actor, ids=[one.id for one in (actor, *others)]
                ),
                people=message("Several are called {name:q}. Choose one from the list.", name=request.actor),
            )
        )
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
            "That is more than {most:,} changes. Begin with a later moment.", most=limits.ITEMS_PER_BATCH
        )
    undone = []
    for target in targets:
        # Read again: undoing one of the actor's own undos has just brought an earlier change back.
        if not change.get(LoggedChange, target.id).undone_by:
            _undo(change, target)
            undone.append(UndoneChange(id=target.id, summary=summary_of(target)))
    how_many = counted(len(undone), "change")
    what = message("{changes} by {actor:q} since {since}", changes=how_many, actor=actor.display_name, since=since)
    if not undone:
        raise Conflict("There is nothing to undo: {what}.", what=what)
    if not request.confirm:
        raise ConfirmationNeeded(_preview(what, undone))
    # With no name, which would outlast a deleted account.
    change.record(message("Undid: {undone}", undone=message("{changes} since {since}", changes=how_many, since=since)))
    return Undone(id=change.id, summary=change.summary, undone=undone)


def _preview(what: Message, undone: list[UndoneChange]) -> Message:
    listed = [joined([by_reader(programs=one.id), one.summary]) for one in undone[:_SUMMARIES_PREVIEWED]]
    if more := len(undone) - len(listed):
        listed.append(message("and {count} more", count=more))
    how = by_reader(programs="To go ahead, call again with confirm set to true.")
    return joined([message("Nothing was undone. This would undo {what}:", what=what), *listed, how], "\n")


def _summary_of_undo(change: Change, target: LoggedChange) -> Message:
    """Undoing an undo redoes what that undid, and undoing the redo undoes it again."""
    summary = summary_of(target)
    if target.undid and not target.message:  # Release 0.1.0 logged only which changes it undid.
        earlier = change.having(LoggedChange, id=target.undid)
        if len(earlier) != 1:
            return message("Redid: {redone}", redone=counted(len(target.undid), "change"))
        summary = _summary_of_undo(change, earlier[0])
    if "undone" in summary.params:
        return message("Redid: {redone}", redone=summary.params["undone"])
    return message("Undid: {undone}", undone=summary.params.get("redone", summary))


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
        raise InvalidInput(
            joined([message("{text:q} is not a time.", text=text), by_reader(programs="Write it as 2026-03-10T14:30.")])
        ) from None
    change.day(moment.date().isoformat())
    zone = ZoneInfo(change.budget.time_zone)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
