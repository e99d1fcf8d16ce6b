"""Erasing old history. The ledger stays as it is; what is erased can no longer be read or undone."""

from sqlalchemy import delete, func, select
from sqlmodel import col

from pursefold.budgets.service import require_owner
from pursefold.core.caller import Caller
from pursefold.core.change import changing
from pursefold.core.change_log import start_of
from pursefold.core.context import Context
from pursefold.core.quotas import measure_budgets
from pursefold.core.traces import note_erasure
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import counted, message
from pursefold.ledger.stored_files import erase_unneeded_files
from pursefold.store.query_limit import without_time_limit
from pursefold.store.tables.log import LoggedChange, LoggedRow, MemberEvent, RuleUse
from pursefold.store.tables.notifications import Notification
from pursefold.store.tables.pending import KeyedReply, Proposal, SentForm
from pursefold.users.proposal_rights import is_undecided, may_still_be_proposed

ERASE_HISTORY = "erase_history"


def require_may_erase(context: Context) -> None:
    context.caller.require_person()
    require_owner(context, message("erase history"))


@without_time_limit()
def erase_history(caller: Caller, budget: str, before_date: str) -> int:
    """Returns how many changes were erased."""
    with changing(caller, budget, ERASE_HISTORY) as change:
        require_may_erase(change)
        day = change.day(before_date)
        if day > change.today:
            raise InvalidInput("That date is in the future. Choose today or an earlier day.")
        cutoff, execute = start_of(change, day), change.connection.execute
        # By version, not by time alone: undo relies on the log having no gap after any change that it holds.
        last = select(func.max(LoggedChange.version)).where(
            change.owns(LoggedChange), col(LoggedChange.made_at) < cutoff
        )
        old = (change.owns(LoggedChange), col(LoggedChange.version) <= (change.connection.scalar(last) or 0))
        old_ids = select(col(LoggedChange.id)).where(*old)
        for part in (LoggedRow, RuleUse):
            execute(delete(part).where(change.owns(part), col(part.change_id).in_(old_ids)))
        erased = execute(delete(LoggedChange).where(*old)).rowcount
        erase_unneeded_files(change)
        closed = ~(is_undecided() & may_still_be_proposed())
        execute(delete(Proposal).where(change.owns(Proposal), col(Proposal.created_at) < cutoff, closed))
        execute(delete(MemberEvent).where(change.owns(MemberEvent), col(MemberEvent.made_at) < cutoff))
        for kept in (KeyedReply, SentForm, Notification):
            execute(delete(kept).where(change.owns(kept), col(kept.created_at) < cutoff))
        note_erasure(change.connection)
        change.record(message("Erased the history before {day}: {changes}", day=day, changes=counted(erased, "change")))
    measure_budgets(caller.site.database, change.budget.id)
    return erased
