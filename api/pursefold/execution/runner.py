"""What the REST and MCP doors call. It gives every write dry runs, proposals and idempotency keys."""

from dataclasses import replace
from typing import Any, Generic

from pydantic import BaseModel
from sqlalchemy import Connection

from pursefold.core.caller import Caller, reach_budget, require_access
from pursefold.core.change import open_change
from pursefold.core.models import Request, RequestT
from pursefold.core.operation import Kind, Operation, Prepared, ResultT
from pursefold.domain.access import Access
from pursefold.domain.errors import InvalidInput
from pursefold.execution.dry_runs import Effect, rolled_back, with_effect
from pursefold.execution.idempotency import IdempotencyKey
from pursefold.execution.proposals import ProposalView, keep_proposal


class Outcome(BaseModel, Generic[ResultT]):
    result: ResultT | None = None
    """None for a proposal."""
    change_id: str | None = None
    effect: Effect | None = None
    """Set for a dry run."""
    proposal: ProposalView | None = None

    @property
    def reply(self) -> Any:
        """What a door sends as JSON."""
        return self.proposal or (dict(self.result or {}) | {"dry_run": self.effect} if self.effect else self.result)


def may_call(access: Access, operation: Operation[Any, Any]) -> bool:
    return access.covers(operation.access) or _proposes(access, operation)


def _proposes(access: Access, operation: Operation[Any, Any]) -> bool:
    return access is Access.PROPOSE and operation.kind is Kind.WRITE


def run(
    operation: Operation[RequestT, ResultT],
    caller: Caller,
    request: RequestT,
    budget: str | None = None,
    *,
    dry_run: bool = False,
    idempotency_key: str | None = None,
) -> Outcome[ResultT]:
    if not operation.writes:
        return Outcome(result=operation(caller, request, budget))
    proposes = _proposes(caller.access, operation)
    require_access(caller.access, Access.PROPOSE if proposes else operation.access)
    key = None
    if idempotency_key is not None and not dry_run:
        key = IdempotencyKey.of(caller, idempotency_key, operation.name, budget, request.model_dump(exclude_unset=True))
    if operation.kind is not Kind.WRITE:
        if dry_run:
            raise InvalidInput("This cannot be tried as a dry run, because it is more than a change to one budget.")
        return _run_in_own_transactions(operation, caller, request, budget, key)
    if isinstance(request, Prepared):
        request.prepare(caller, budget)

    with caller.site.database.write() as connection:
        # Before any replay: a token that has lost the budget since must not be shown an old reply.
        budget_id = reach_budget(connection, caller, budget).budget.id
        if key and (reply := key.claim(connection)):
            return _replayed(operation, reply)
        acting = replace(caller, access=Access.WRITE) if proposes else caller
        perform = _dry_run if dry_run else _propose if proposes else _write
        outcome = perform(connection, operation, acting, request, budget_id)
        if key:
            key.keep(connection, outcome.model_dump_json(serialize_as_any=True), budget_id)
        return outcome


def _write(
    connection: Connection, operation: Operation[Any, Any], caller: Caller, request: Request, budget: str
) -> Outcome[Any]:
    change = open_change(connection, caller, budget, operation.access)
    result = operation.function(change, request)
    change.finish(operation.name)
    return Outcome(result=result, change_id=change.id if change.is_recorded else None)


def _dry_run(
    connection: Connection, operation: Operation[Any, Any], caller: Caller, request: Request, budget: str
) -> Outcome[Any]:
    with rolled_back(connection):
        change = open_change(connection, caller, budget, operation.access)
        result, effect = with_effect(change, lambda: operation.function(change, request))
    return Outcome(result=result, effect=effect)


def _propose(
    connection: Connection, operation: Operation[Any, Any], caller: Caller, request: Request, budget: str
) -> Outcome[Any]:
    # The lock is taken outside the rehearsal, so it also covers the cap, and open pages notice the proposal.
    change = open_change(connection, caller, budget, operation.access)
    with rolled_back(connection):
        result = operation.function(change, request)
        change.settle()
    if not change.is_recorded:
        return Outcome(result=result)
    return Outcome(proposal=keep_proposal(connection, change, operation.name, request))


def _run_in_own_transactions(
    operation: Operation[Any, Any], caller: Caller, request: Request, budget: str | None, key: IdempotencyKey | None
) -> Outcome[Any]:
    """Its key is claimed before them, and filled in after."""
    if key is None:
        return Outcome(result=operation(caller, request, budget))
    database = caller.site.database
    with database.write() as connection:
        reached = reach_budget(connection, caller, budget).budget.id if operation.kind is Kind.CALLS_OUT else None
        if reply := key.claim(connection):
            return _replayed(operation, reply)
    try:
        outcome: Outcome[Any] = Outcome(result=operation(caller, request, budget))
    except Exception:
        with database.write() as connection:
            key.release(connection)
        raise
    with database.write() as connection:
        budget_id = reached or getattr(outcome.result, "id", None)
        key.keep(connection, outcome.model_dump_json(serialize_as_any=True), budget_id)
    return outcome


def _replayed(operation: Operation[Any, Any], reply: str) -> Outcome[Any]:
    return Outcome[operation.result_type].model_validate_json(reply)  # type: ignore[name-defined]
