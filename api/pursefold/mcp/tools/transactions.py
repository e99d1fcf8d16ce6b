"""Tools for transactions."""

from decimal import Decimal

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.mcp.wording import dates, describe_deleted, flags, next_page, not_counted, paragraph, starting_within
from pursefold.services.transactions import batches, changesets, editing, entry, search, splits, transfers
from pursefold.services.transactions.batches import Effect, TransactionsAdded
from pursefold.services.transactions.changesets import ChangesetOutcome
from pursefold.services.transactions.finding import MOST_SUMMED
from pursefold.services.transactions.search import TransactionPage
from pursefold.services.transactions.views import LineView, TransactionView

_MOST_ADDED_SHOWN = 100
_NOTE_CHARACTERS_SHOWN = 300
_EFFECTS: dict[Effect, str] = {
    "stays_in_budget": "the budget does not change",
    "leaves_budget": "money leaves the budget, so it takes a category",
    "enters_budget": "money enters the budget, so it takes a category",
    "outside_budget": "both accounts are off budget",
}


@tool(
    "get_transactions",
    search.list_transactions,
    CHAT,
    leave_out={"group", "flow", "no_payee", "untagged", "no_starting_balances"},
)
def describe_transactions(page: TransactionPage) -> str:
    period = dates(page.start_date, page.end_date)
    if not page.items:
        return paragraph(f"No transaction matches {period}.", not_counted(page.other_payees))
    return paragraph(
        *(describe_transaction(row, page.shares.get(row.id)) for row in page.items),
        _totals(page, period),
        not_counted(page.other_payees),
        next_page(page.next_cursor),
    )


@tool("create_transaction", entry.create_transaction, CHAT, leave_out={"lines", "imported_id", "usual_category"})
@tool("create_split_transaction", splits.create_split_transaction, CHAT)
@tool("create_transfer", transfers.create_transfer, CHAT)
def describe_added(transaction: TransactionView) -> str:
    return f"Added {describe_transaction(transaction)}"


@tool(
    "create_transactions",
    batches.create_transactions,
    CHAT,
    leave_out={"transactions.lines", "transactions.usual_category"},
)
def describe_batch(batch: TransactionsAdded) -> str:
    rest = len(batch.items) - _MOST_ADDED_SHOWN
    return paragraph(
        f"Added {counted(len(batch.items), 'transaction')}, {batch.total} in all:",
        *map(describe_transaction, batch.items[:_MOST_ADDED_SHOWN]),
        f"{rest:,} more are not shown; get_transactions lists them." if rest > 0 else None,
        *(
            f"{one.id} is a transfer of {one.amount} from {quoted(one.from_account)} to {quoted(one.to_account)}: "
            f"{_EFFECTS[one.effect]}."
            for one in batch.transfers
        ),
    )


@tool("update_transaction", editing.update_transaction, CHAT, leave_out={"reconciled"}, edits=True)
@tool(
    "recategorize_transaction",
    editing.update_transaction,
    CHAT,
    only={"transaction_id", "category"},
    require={"category"},
    description="Move a transaction, or by its id one line of a split, to another category.",
)
def describe_changed(transaction: TransactionView) -> str:
    return f"It is now {describe_transaction(transaction)}"


tool("delete_transaction", editing.delete_transaction, CHAT, destructive=True)(describe_deleted)


@tool("apply_changeset", changesets.apply_changeset, CHAT)
def describe_changeset(outcome: ChangesetOutcome) -> str:
    return paragraph(
        f"Applied {len(outcome.applied_changes):,}, rejected {len(outcome.rejected_changes):,}.",
        *(f"Rejected {quoted(one.id)}: {one.reason}" for one in outcome.rejected_changes),
    )


def describe_transaction(row: TransactionView, share: Decimal | None = None) -> str:
    words = [row.id, str(row.date), str(row.amount), f"in {quoted(row.account)}"]
    if share is not None:
        words.append(f"matching share {share}")
    if row.payee_id and row.payee:
        words.append(f"payee {quoted(row.payee)}")
    if len(row.lines) == 1:
        words += _filing(row.lines[0])
    if row.notes:
        words.append(describe_notes(row.notes))
    if row.tags:
        words.append(f"tags {' '.join(map(quoted, row.tags))}")
    state = flags(cleared=row.cleared and not row.reconciled, reconciled=row.reconciled, needs_review=row.needs_review)
    split = [" ".join([f"  {line.id}", str(line.amount), *_filing(line)]) for line in row.lines if len(row.lines) > 1]
    return "\n".join([" ".join(words) + state, *split])


def describe_notes(notes: str) -> str:
    cut = " (cut; the structured result has them whole)" if len(notes) > _NOTE_CHARACTERS_SHOWN else ""
    return f"notes {quoted(notes[:_NOTE_CHARACTERS_SHOWN])}{cut}"


def _totals(page: TransactionPage, period: str) -> str:
    if page.total is None:
        return f"Searched {period}. A total comes only on the first page, and if at most {MOST_SUMMED:,} match."
    matches = "Thousands of matches" if page.matches is None else counted(page.matches, "match", "matches")
    return (
        f"{matches} {period}, with a net total of {page.total} for them all.{starting_within(page.starting_balances)}"
    )


def _filing(line: LineView) -> list[str]:
    labelled = {
        "payee": None if line.transfer_account else line.payee,
        f"transfer {'from' if line.amount > 0 else 'to'}": line.transfer_account,
        "category": line.category,
    }
    words = [f"{label} {quoted(text)}" for label, text in labelled.items() if text]
    if line.notes:
        words.append(describe_notes(line.notes))
    return words if line.category or line.transfer_account else ["no category", *words]
