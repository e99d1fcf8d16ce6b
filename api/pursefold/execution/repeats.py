"""A write that comes twice with no idempotency key. It may be meant, so it is made, and its reply points it out."""

from datetime import timedelta

from sqlalchemy import bindparam, select

from pursefold.core import clock
from pursefold.core.change import Change
from pursefold.domain.messages import message
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import LoggedChange

_WITHIN = timedelta(minutes=1)
_MOST_CHANGES_BETWEEN = 200

_change = table_of(LoggedChange).c
_SAME_REQUEST = (
    select(_change.id, _change.made_at)
    .where(_change.budget_id == bindparam("budget_id"), _change.version > bindparam("after"))
    .where(_change.request_hash == bindparam("request_hash"), _change.undone_by.is_(None))
    .order_by(_change.version.desc())
    .limit(1)
)


def remark_on_repeat(change: Change) -> None:
    """Call it before the change is logged."""
    if not (change.request_hash and change.has_written):
        return
    after = change.budget.version - _MOST_CHANGES_BETWEEN
    asked = {"budget_id": change.budget.id, "after": after, "request_hash": change.request_hash}
    earlier = change.connection.execute(_SAME_REQUEST, asked).first()
    if earlier and clock.now() - earlier.made_at <= _WITHIN:
        change.remarks.insert(
            0,
            message(
                "This is identical to your call of less than a minute ago, the change {change_id}, so it has counted "
                "twice. If it was a retry, undo this one, and send a request_id or an Idempotency-Key next time.",
                change_id=earlier.id,
            ),
        )
