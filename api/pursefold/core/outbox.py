"""Putting an event into the outbox, in the transaction of the write that it tells of."""

from typing import Any, Literal

from sqlalchemy import Connection, Executable, bindparam, insert, literal, select

from pursefold.core import clock
from pursefold.domain.ids import new_id
from pursefold.store.tables.base import table_of
from pursefold.store.tables.notifications import Delivery, Webhook

EventType = Literal["change.made", "proposal.made", "proposal.decided"]

_outbox, _webhook = table_of(Delivery), table_of(Webhook)


def _for_each_webhook(wants: str) -> Executable:
    given = ("id", "event", "created_at", "due_at")
    values = (bindparam(f"new_{name}", type_=_outbox.c[name].type) for name in given)
    rows = select(_webhook.c.budget_id, _webhook.c.id, _webhook.c.id.label("webhook_id"), literal(0), *values).where(
        _webhook.c.budget_id == bindparam("own_budget"), _webhook.c[wants], ~_webhook.c.stopped
    )
    return insert(_outbox).from_select(["budget_id", "receiver_id", "webhook_id", "attempts", *given], rows)


_FOR_CHANGES, _FOR_PROPOSALS = _for_each_webhook("for_changes"), _for_each_webhook("for_proposals")


def announce(connection: Connection, budget_id: str, event_type: EventType, **data: Any) -> None:
    """One statement, which writes nothing in a budget that has no webhook."""
    now, event = clock.now(), event_of(budget_id, event_type, **data)
    values = {"new_id": new_id(Delivery.id_prefix), "new_event": event, "new_created_at": now, "new_due_at": now}
    statement = _FOR_CHANGES if event_type == "change.made" else _FOR_PROPOSALS
    connection.execute(statement, values | {"own_budget": budget_id})


def event_of(budget_id: str, event_type: str, **data: Any) -> dict[str, Any]:
    return {"type": event_type, "timestamp": clock.now().isoformat(), "data": {"budget_id": budget_id, **data}}
