"""The amount of a transfer's other side. Between two currencies, each side has its own."""

from contextlib import suppress

from pursefold.core.context import Context
from pursefold.core.rates import MissingRate, exchanged
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.drafts import Draft, DraftLine
from pursefold.store.tables.ledger import Transaction


def is_exchange(context: Context, draft: Draft, line: DraftLine) -> bool:
    return context.currency_of(draft.account_id) != context.currency_of(line.transfer_account_id)


def side_amount(context: Context, draft: Draft, line: DraftLine) -> int:
    """What was named for it, or else an estimate at the day's rates."""
    if (named := _named_amount(context, draft, line)) is not None:
        return named
    source, target = map(context.currency_of, (draft.account_id, line.transfer_account_id))
    if draft.budget_amount is not None and not draft.is_split and source != target:
        return -exchanged(context, draft.budget_amount, context.currency, target, draft.date)
    return -exchanged(context, line.amount, source, target, draft.date)


def side_amount_after_edit(context: Context, draft: Draft, line: DraftLine, old: DraftLine) -> int:
    """An estimate follows the edit. An amount that a person or a bank gave stays."""
    if not is_exchange(context, draft, line) or _named_amount(context, draft, line) is not None:
        return side_amount(context, draft, line)
    stored = old.transfer_amount or 0
    if line.amount != old.amount and not context.get(Transaction, str(old.transfer_transaction_id)).cleared:
        with suppress(MissingRate):
            if stored == side_amount(context, draft, old):
                return side_amount(context, draft, line)
    return _opposite(line, abs(stored))


def _named_amount(context: Context, draft: Draft, line: DraftLine) -> int | None:
    if not is_exchange(context, draft, line):
        if line.other_amount not in (None, abs(line.amount)):
            raise InvalidInput("Both accounts have the same currency, so both sides have the same amount.")
        return -line.amount
    if line.other_amount is not None:
        return _opposite(line, line.other_amount)
    is_in_budget = context.currency_of(line.transfer_account_id) == context.currency
    if is_in_budget and draft.budget_amount is not None and not draft.is_split:
        return _opposite(line, abs(draft.budget_amount))
    return None


def _opposite(line: DraftLine, size: int) -> int:
    return -size if line.amount > 0 else size
