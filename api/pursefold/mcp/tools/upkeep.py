"""Tools for tidying up: splitting, merging, locking and closing, and for what came in and goes out."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import FULL, tool
from pursefold.mcp.tools.transactions import describe_changed
from pursefold.mcp.wording import category_name, dates, flags, labelled, listed, not_counted, paragraph, starting_within
from pursefold.services.core.models import Page
from pursefold.services.imports import reports
from pursefold.services.imports.reports import ImportRemark, ImportReport
from pursefold.services.upkeep import exporting, merging, settling, splitting
from pursefold.services.upkeep.exporting import ExportLink
from pursefold.services.upkeep.merging import CategoriesMerged, MonthMoved, PayeesMerged
from pursefold.services.upkeep.settling import AccountClosed, Reconciled

_MOST_MONTHS = 24
_MOST_ACCOUNTS = 100

tool("split_transaction", splitting.split_transaction, FULL)(describe_changed)


@tool("merge_payees", merging.merge_payees, FULL, destructive=True, previews=True)
def describe_merged_payees(merged: PayeesMerged) -> str:
    return f"{merged.summary}. No amount, category or balance moves. The old spellings stay as its aliases."


@tool("merge_categories", merging.merge_categories, FULL, destructive=True, previews=True)
def describe_merged_categories(merged: CategoriesMerged) -> str:
    if not merged.months:
        return f"{merged.summary}. No month's figures move."
    earlier = merged.months[:-_MOST_MONTHS]
    return paragraph(
        f"{merged.summary}. The figures of {counted(len(merged.months), 'month')} move:",
        f"{len(earlier):,} from {earlier[0].month} on are only in the structured result." if earlier else None,
        *map(_month_moved, merged.months[-_MOST_MONTHS:]),
    )


@tool("lock_reconciliation", settling.lock_reconciliation, FULL)
def describe_lock(done: Reconciled) -> str:
    outcome = f"Locked {counted(done.locked, 'transaction')}." if done.locked else "All its rows were locked already."
    return f"{quoted(done.account)} matches the bank, at {done.balance} on {done.as_of}. {outcome}"


@tool("close_account", settling.close_account, FULL, previews=True)
def describe_closing(closed: AccountClosed) -> str:
    return paragraph(
        f"{quoted(closed.name)} is closed, and keeps its history.",
        f"Its {closed.moved} went to {quoted(closed.transfer_to)}, which now has {closed.transfer_to_balance}."
        if closed.transfer_to
        else None,
        listed("These schedules cannot post until they get another account", [*map(quoted, closed.stranded_schedules)]),
    )


@tool("export_transactions", exporting.export_transactions, FULL, leave_out={"min_amount", "max_amount"})
def describe_export(link: ExportLink) -> str:
    period = dates(link.start_date, link.end_date)
    if not link.rows:
        return paragraph(f"No transaction matches {period}.", not_counted(link.other_payees))
    return paragraph(
        f"{counted(link.rows, 'row')} {period}, with a net total of {link.total}:",
        *(f"{category_name(one.category)} {one.total} ({counted(one.rows, 'row')})" for one in link.categories),
        starting_within(link.starting_balances).strip(),
        f"The file, for a member who is signed in: {link.url}",
        not_counted(link.other_payees),
    )


@tool(
    "get_import_report",
    reports.list_imports,
    FULL,
    description="What arrived when this budget was moved in: counts, balances, and all that was altered or left out.",
)
def describe_imports(page: Page[ImportReport]) -> str:
    return paragraph(*map(_import_report, page.items)) or "This budget was started here, so it has no import report."


def _import_report(report: ImportReport) -> str:
    balances = [
        f"{quoted(one.name)}{flags(off_budget=one.off_budget, closed=one.closed)} {one.balance}"
        for one in report.accounts
    ]
    return paragraph(
        f"Imported from {report.source} on {report.imported_at.date()}: {labelled(**report.counts)}.",
        listed("Balances on that day", balances, _MOST_ACCOUNTS),
        "Altered or left out:" if report.remarks else "Nothing was altered or left out.",
        *map(_remark, report.remarks),
    )


def _remark(remark: ImportRemark) -> str:
    """An example may hold the file's own text, so it is quoted."""
    examples = f" Such as {', '.join(map(quoted, remark.examples))}." if remark.examples else ""
    return f"{counted(remark.count, 'time')}: {remark.message}{examples}"


def _month_moved(one: MonthMoved) -> str:
    figures = {
        "balance": (one.balance_before, one.balance_after),
        "To Budget": (one.to_budget_before, one.to_budget_after),
    }
    return f"{one.month}: {', '.join(f'{name} {old} to {new}' for name, (old, new) in figures.items() if old != new)}"
