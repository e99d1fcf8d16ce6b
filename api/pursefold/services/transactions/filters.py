"""From a caller's filter to the conditions on transactions and on their lines."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import exists, or_, select
from sqlmodel import col

from pursefold.services.core.context import Context
from pursefold.services.core.models import AccountRef, Amount, CategoryRef, DayText, PayeeRef, Request, TagRef
from pursefold.services.core.resolve import find_exact, resolve, resolve_all
from pursefold.services.periods import range_end, range_start, require_in_order
from pursefold.store.sql import Condition, contains_text, same_budget
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Account, Category, Line, Payee, Tag, Tagging, Transaction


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


@dataclass
class Selection:
    """`transactions` picks the rows. `lines`, on those rows joined to their lines, picks the part that matched."""

    start: dt.date | None = None
    end: dt.date | None = None
    transactions: list[Condition] = field(default_factory=list)
    lines: list[Condition] = field(default_factory=list)

    def add_lines(self, context: Context, of_line: Condition, of_transaction: Condition | None = None) -> None:
        """Keep the lines that meet the one, and all the lines of a transaction that meets the other."""
        whole = [] if of_transaction is None else [of_transaction]
        with_such_a_line = select(col(Line.transaction_id)).where(context.owns(Line), of_line).correlate(None)
        self.transactions.append(or_(*whole, col(Transaction.id).in_(with_such_a_line)))
        self.lines.append(or_(*whole, of_line))

    def require_one_line(self) -> None:
        """Keep only the transactions in which a single line meets all the conditions on lines."""
        its_own = same_budget(Line.transaction_id, Transaction.id)
        self.transactions.append(exists().where(its_own, *self.lines).correlate(Transaction))


def selection_for(context: Context, wanted: TransactionFilter) -> Selection:
    """A blank filter is no filter."""
    found = Selection(
        range_start(context, wanted.start_date) if wanted.start_date else None,
        range_end(context, wanted.end_date) if wanted.end_date else None,
    )
    found.transactions += [*_dated(found), *_on_the_transaction(context, wanted)]
    if wanted.category:
        categories = resolve_all(context, Category, wanted.category)
        found.add_lines(context, col(Line.category_id).in_([category.id for category in categories]))
    if wanted.payee:
        found.add_lines(context, *_paid_to(context, wanted.payee))
    if text := wanted.notes_contains:
        in_line, in_header = (contains_text(context.connection, col(one.notes), text) for one in (Line, Transaction))
        found.add_lines(context, in_line, in_header)
    if wanted.uncategorized:
        found.add_lines(context, needs_category(context))
    if len(found.lines) > 1:
        found.require_one_line()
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


def _paid_to(context: Context, reference: str) -> tuple[Condition, Condition]:
    """Of a line, and of a transaction. A transfer's payee is its other account."""
    accounts = find_exact(context, Account, reference)
    payees = find_exact(context, Payee, reference) if accounts else resolve_all(context, Payee, reference)
    ids = [payee.id for payee in payees]
    of_line: Condition = col(Line.payee_id).in_(ids)
    if accounts:
        of_line |= col(Line.transfer_id).is_not(None) & _transfers_to([accounts[0].id])
    return of_line, col(Transaction.payee_id).in_(ids)


def _account_ids(context: Context, off_budget: bool) -> list[str]:
    return [account.id for account in context.by_id(Account).values() if account.off_budget == off_budget]


def _transfers_to(account_ids: list[str]) -> Condition:
    line, transaction = table_of(Line).alias(), table_of(Transaction).alias()
    return exists().where(
        same_budget(line.c.id, Line.transfer_id),
        same_budget(transaction.c.id, line.c.transaction_id),
        transaction.c.account_id.in_(account_ids),
    )
