"""The last resort of reconciling: booking a difference that nothing explains."""

from pursefold.core.change import Change
from pursefold.core.models import Amount, CategoryRef
from pursefold.core.operation import writes
from pursefold.domain.errors import Conflict
from pursefold.ledger.drafts import Draft, DraftLine, payee_id_for
from pursefold.ledger.writes import save
from pursefold.reconciliation.differences import BankFigure, reconcile_account
from pursefold.reconciliation.service import Reconciled, Statement, lock_reconciliation
from pursefold.transactions.entry import category_id_for

_PAYEE = "Balance adjustment"


class Adjustment(Statement):
    difference: Amount | None = None
    """The one that the caller saw. If it has changed, nothing is booked."""
    category: CategoryRef | None = None
    """Where to book the difference. Without one, the row waits for review."""


@writes
def adjust_and_lock(change: Change, request: Adjustment) -> Reconciled:
    """Add one cleared row for the difference from the bank's figure, and lock the rows that count."""
    category_id = category_id_for(change, request.category)
    gap = reconcile_account.within(change, BankFigure(**request.model_dump(exclude={"category", "difference"})))
    if not gap.difference:
        raise Conflict("Nothing was added: the account matches the bank's figure, so it can be locked as it is.")
    if request.difference not in (None, gap.difference):
        raise Conflict(
            "Nothing was added: the difference is now {difference}, not {request_difference}.",
            difference=gap.difference,
            request_difference=request.difference,
        )
    line = DraftLine(change.currency.to_minor(gap.difference), category_id)
    save(change, Draft(gap.account_id, gap.as_of, [line], payee_id_for(change, _PAYEE), cleared=True))
    reconciled = lock_reconciliation.within(change, request)
    change.summary += f", after an adjustment of {gap.difference}"
    return reconciled
