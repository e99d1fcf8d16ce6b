"""Tools for transactions."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.mcp.wording import flags, lines
from pursefold.services.core.models import Page
from pursefold.services.transactions import entry, search
from pursefold.services.transactions.views import LineView, TransactionView


@tool("get_transactions", search.list_transactions, CHAT)
def describe_transactions(page: Page[TransactionView]) -> str:
    text = lines(map(describe_transaction, page.items), "No transaction matches.")
    if page.next_cursor:
        text += (
            f"\nMore match than these {len(page.items)}. For the next, repeat the call with cursor {page.next_cursor}"
        )
    return text


@tool("create_transaction", entry.create_transaction, CHAT, leave_out={"lines", "imported_id"})
def describe_added(transaction: TransactionView) -> str:
    return f"Added {describe_transaction(transaction)}"


def describe_transaction(row: TransactionView) -> str:
    words = [row.id, str(row.date), str(row.amount), f"in {quoted(row.account)}"]
    if row.payee_id and row.payee:
        words.append(f"payee {quoted(row.payee)}")
    if len(row.lines) == 1:
        words += _filing(row.lines[0])
    if row.notes:
        words.append(f"notes {quoted(row.notes)}")
    if row.tags:
        words.append(f"tags {' '.join(map(quoted, row.tags))}")
    state = flags(cleared=row.cleared and not row.reconciled, reconciled=row.reconciled, needs_review=row.needs_review)
    split = [" ".join([f"  {line.id}", str(line.amount), *_filing(line)]) for line in row.lines if len(row.lines) > 1]
    return "\n".join([" ".join(words) + state, *split])


def _filing(line: LineView) -> list[str]:
    labelled = {
        "payee": None if line.transfer_account else line.payee,
        f"transfer {'from' if line.amount > 0 else 'to'}": line.transfer_account,
        "category": line.category,
        "notes": line.notes,
    }
    words = [f"{label} {quoted(text)}" for label, text in labelled.items() if text]
    return words if line.category or line.transfer_account else ["no category", *words]
