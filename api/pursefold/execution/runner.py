"""What every door calls. It gives every write dry runs, proposals, idempotency keys, preconditions and rates."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Generic, cast

from pydantic import BaseModel, ValidationError

from pursefold.core.caller import Caller, reach_budget, require_access
from pursefold.core.change import Change, open_change
from pursefold.core.context import Context, reading
from pursefold.core.models import Request, RequestT
from pursefold.core.operation import Kind, Operation, Prepared, ResultT
from pursefold.domain.access import Access
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message
from pursefold.execution.dry_runs import Effect, rolled_back, with_effect
from pursefold.execution.idempotency import FormKey, IdempotencyKey, hash_of
from pursefold.execution.preconditions import Precondition
from pursefold.execution.proposals import ProposalView, keep_proposal
from pursefold.execution.repeats import remark_on_repeat
from pursefold.ledger.past_months import follow_recategorized
from pursefold.ledger.remarks import few_of
from pursefold.rates.fetching import with_rates_fetched


class Outcome(BaseModel, Generic[ResultT]):
    result: ResultT | None = None
    """None for a proposal."""
    change_id: str | None = None
    summary: Message | None = None
    effect: Effect | None = None
    """Set for a dry run."""
    proposal: ProposalView | None = None
    remarks: list[Message] = []
    is_replay: bool = False
    """Its idempotency key had been used, so this is the first request's outcome."""

    @property
    def reply(self) -> Any:
        """What a door sends as JSON."""
        reply = self.proposal or self.result
        beside = {name: value for name, value in (("dry_run", self.effect), ("remarks", self.remarks)) if value}
        return dict(reply or {}) | beside if beside else reply


def may_call(access: Access, operation: Operation[Any, Any]) -> bool:
    return access.covers(operation.access) or _proposes(access, operation)


def _proposes(access: Access, operation: Operation[Any, Any]) -> bool:
    return access is Access.PROPOSE and operation.kind is Kind.WRITE


def run(
    operation: Operation[RequestT, ResultT],
    caller: Caller,
    request: RequestT | Callable[[Context], RequestT],
    budget: str | None = None,
    *,
    dry_run: bool = False,
    idempotency_key: str | None = None,
    form_key: FormKey | None = None,
    precondition: Precondition | None = None,
) -> Outcome[ResultT]:
    """A change to one budget may have a form's key and a precondition, and its request may be built under the lock."""
    if callable(request) and operation.kind is not Kind.WRITE:
        with reading(caller, budget) as context:
            request = request(context)
    if not operation.writes:
        return Outcome(result=operation(caller, cast(RequestT, request), budget))
    proposes = _proposes(caller.access, operation)
    require_access(caller.access, Access.PROPOSE if proposes else operation.access)
    key = request_hash = None
    if not (dry_run or callable(request)):
        if idempotency_key is not None:
            fields = request.model_dump(exclude_unset=True)
            key = IdempotencyKey.of(caller, idempotency_key, operation.name, budget, fields)
        elif caller.grant_id:
            request_hash = hash_of([caller.grant_id, operation.name, request.model_dump(exclude_unset=True)])
    if operation.kind is not Kind.WRITE:
        if dry_run:
            raise InvalidInput("This cannot be tried as a dry run, because it is more than a change to one budget.")
        return _run_in_own_transactions(operation, caller, cast(RequestT, request), budget, key)
    if isinstance(request, Prepared):
        request.prepare(caller, budget)

    def in_one_transaction() -> Outcome[ResultT]:
        with caller.site.database.write() as connection:
            # Before any replay: a token that has lost the budget since must not be shown an old reply.
            budget_id = reach_budget(connection, caller, budget).budget.id
            if key and (reply := key.claim(connection)):
                return _replayed(operation, reply)
            acting = replace(caller, access=Access.WRITE) if proposes else caller
            perform = _dry_run if dry_run else _propose if proposes else _write
            # A dry run leaves no trace, not even of the lock. A proposal keeps it, so that open pages notice.
            with rolled_back(connection) if dry_run else nullcontext():
                change = open_change(connection, acting, budget_id, operation.access)
                change.request_hash = request_hash
                if form_key:
                    form_key.claim(connection, budget_id)
                with precondition.checked(change) if precondition else nullcontext():
                    outcome = perform(change, operation, request(change) if callable(request) else request)
            outcome.remarks = few_of(change.remarks)
            if key:
                key.keep(connection, outcome.model_dump_json(serialize_as_any=True), budget_id)
            return outcome

    return with_rates_fetched(caller.site, in_one_transaction)


def _perform(change: Change, operation: Operation[Any, Any], request: Request) -> Any:
    result = operation.function(change, request)
    follow_recategorized(change)
    return result


def _write(change: Change, operation: Operation[Any, Any], request: Request) -> Outcome[Any]:
    result = _perform(change, operation, request)
    remark_on_repeat(change)
    change.finish(operation.name)
    if not change.is_recorded:
        return Outcome(result=result)
    return Outcome(result=result, change_id=change.id, summary=change.summary)


def _dry_run(change: Change, operation: Operation[Any, Any], request: Request) -> Outcome[Any]:
    result, effect = with_effect(change, partial(_perform, change, operation, request))
    return Outcome(result=result, effect=effect)


def _propose(change: Change, operation: Operation[Any, Any], request: Request) -> Outcome[Any]:
    request.require_no_secret()
    with rolled_back(change.connection):
        result = _perform(change, operation, request)
        change.settle()
    if not change.is_recorded:
        return Outcome(result=result)
    return Outcome(proposal=keep_proposal(change.connection, change, operation.name, request))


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
    try:
        outcome = Outcome[operation.result_type].model_validate_json(reply)  # type: ignore[name-defined]
    except ValidationError:  # It was stored before an upgrade, and lacks the fields that are new.
        outcome = Outcome[Any].model_validate_json(reply)
    return outcome.model_copy(update={"is_replay": True})
