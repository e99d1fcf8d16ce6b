"""From a caller's filter to the conditions on transactions and on their lines."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import exists, or_, select, union_all
from sqlmodel import col

from pursefold.services.core.context import Context
from pursefold.services.core.models import AccountRef, Amount, CategoryRef, DayText, PayeeRef, Request, TagRef
from pursefold.services.core.resolve import find_exact, resolve, resolve_all
from pursefold.services.periods import range_end, range_start, require_in_order
from pursefold.store.sql import Condition, contains_text, same_budget
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Account, Category, Line, Payee, Tag, Tagging, Transaction

ITS_LINES = same_budget(Line.transaction_id, Transaction.id)


class TransactionFilter(Request):
    account: AccountRef | None = None
    start_date: DayText | None = None
    end_date: DayText | None = None
    category: CategoryRef | None = None
    """A part of a name will do, as for payee."""
    payee: PayeeRef | None = None
    tag: TagRef | None = None
    min_amount: Amount | None = None
    """Signed: spending is negative."""
    max_amount: Amount | None = None
    notes_contains: str | None = None
    uncategorized: bool = False
    """Only what still needs a category."""

    @property
    def filters(self) -> set[str]:
        """The names of those that are in use. A blank filter is no filter."""
        values = {name: getattr(self, name) for name in TransactionFilter.model_fields}
        return {name for name, value in values.items() if value is not None and value is not False and value != ""}


@dataclass
class Selection:
    """A transaction matches if it meets all of `headers`, and one of its lines meets all of `lines`."""

    start: dt.date | None = None
    end: dt.date | None = None
    headers: list[Condition] = field(default_factory=list)
    lines: list[Condition] = field(default_factory=list)
    # These follow from `lines`, and let the database start from the few transactions that can match.
    shortcuts: list[Condition] = field(default_factory=list)

    @property
    def transactions(self) -> list[Condition]:
        """The whole of it, for a statement that selects only from transactions."""
        has_such_a_line = exists().where(ITS_LINES, *self.lines).correlate(Transaction)
        return [*self.headers, has_such_a_line] if self.lines else self.headers

    def add_either(self, context: Context, of_transaction: Condition, *of_line: Condition) -> None:
        """Keep all the lines of a transaction that meets the first, and any line that meets one of the others."""
        self.lines.append(or_(of_transaction, *of_line))
        candidates = union_all(
            select(col(Transaction.id)).where(context.owns(Transaction), of_transaction).correlate(None),
            *(select(col(Line.transaction_id)).where(context.owns(Line), one).correlate(None) for one in of_line),
        )
        self.shortcuts.append(col(Transaction.id).in_(candidates))


def selection_for(context: Context, wanted: TransactionFilter) -> Selection:
    found = Selection(
        range_start(context, wanted.start_date) if wanted.start_date else None,
        range_end(context, wanted.end_date) if wanted.end_date else None,
    )
    found.headers += [*_dated(found), *_on_the_transaction(context, wanted)]
    if wanted.category:
        categories = resolve_all(context, Category, wanted.category)
        found.lines.append(col(Line.category_id).in_([category.id for category in categories]))
    if wanted.payee:
        found.add_either(context, *_paid_to(context, wanted.payee))
    if text := wanted.notes_contains:
        noted = (contains_text(context.connection, col(model.notes), text) for model in (Transaction, Line))
        found.add_either(context, *noted)
    if wanted.uncategorized:
        found.lines.append(needs_category(context))
    return found


def on_budget(context: Context) -> Condition:
    """True of a transaction in an on-budget account."""
    return col(Transaction.account_id).not_in(_account_ids(context, off_budget=True))


def needs_category(context: Context) -> Condition:
    """True of a line in an on-budget account that has no category and is no transfer within the budget."""
    return col(Line.category_id).is_(None) & ~_transfers_to(_account_ids(context, off_budget=False))


def _dated(selection: Selection) -> Iterator[Condition]:
    if selection.start and selection.end:
        require_in_order(selection.start, selection.end)
    if selection.start:
        yield col(Transaction.date) >= selection.start
    if selection.end:
        yield col(Transaction.date) <= selection.end


def _on_the_transaction(context: Context, wanted: TransactionFilter) -> Iterator[Condition]:
    if wanted.account:
        yield col(Transaction.account_id) == resolve(context, Account, wanted.account).id
    # An imported off-budget row may carry a category, but counts in none.
    if wanted.uncategorized or (wanted.category and not wanted.account):
        yield on_budget(context)
    if wanted.min_amount is not None:
        yield col(Transaction.amount) >= context.currency.to_minor(wanted.min_amount)
    if wanted.max_amount is not None:
        yield col(Transaction.amount) <= context.currency.to_minor(wanted.max_amount)
    if wanted.tag:
        tag = resolve(context, Tag, wanted.tag.removeprefix("#"))
        tagged = select(col(Tagging.transaction_id)).where(context.owns(Tagging), col(Tagging.tag_id) == tag.id)
        yield col(Transaction.id).in_(tagged)


def _paid_to(context: Context, reference: str) -> Iterator[Condition]:
    """First of a transaction, then of a line. A transfer's payee is its other account."""
    accounts = find_exact(context, Account, reference)
    payees = find_exact(context, Payee, reference) if accounts else resolve_all(context, Payee, reference)
    for model in (Transaction, Line):
        yield col(model.payee_id).in_([payee.id for payee in payees])
    if accounts:
        yield _transfers_to([accounts[0].id])


def _account_ids(context: Context, off_budget: bool) -> list[str]:
    return [account.id for account in context.by_id(Account).values() if account.off_budget == off_budget]


def _transfers_to(account_ids: list[str]) -> Condition:
    line, transaction = table_of(Line).alias(), table_of(Transaction).alias()
    return col(Line.transfer_id).is_not(None) & exists().correlate_except(line, transaction).where(
        same_budget(line.c.id, Line.transfer_id),
        same_budget(transaction.c.id, line.c.transaction_id),
        transaction.c.account_id.in_(account_ids),
    )
