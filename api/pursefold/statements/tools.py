"""Tools for bank statements."""

from pursefold.activity.tools import describe_changes
from pursefold.core.tool_text import paragraph
from pursefold.core.tools import CHAT, FULL, form, tool
from pursefold.domain.text import quoted
from pursefold.statements.service import StatementPreview, import_statement, list_statement_imports, preview_statement
from pursefold.statements.several import StatementsImported, import_statements
from pursefold.statements.unmatch import Unmatched, unmatch_transaction
from pursefold.statements.views import StatementImported, StatementRow

_MOST_LISTED = 20
_NOT_FOR_AGENTS = {"partial"} | {
    f"choices.{name}" for name in ("encoding", "skip_deleted", "keep_apart", "keep_balance")
}


@tool(
    "import_statement",
    import_statement,
    FULL,
    description="Import a bank statement as text (CSV, OFX, QIF, CAMT, MT940). Known ones are matched. "
    "Give options only when an error asks.",
    leave_out={"base64", "password", "name", "encoding", "skip_deleted"},
    require=["text"],
    previews=True,
)
@form(
    "import_statement",
    import_statement,
    FULL,
    description="For a file that is no text, give base64 and its name.",
    leave_out={"password"},
    previews=True,
)
def describe_import(done: StatementImported) -> str:
    total = done.to_word(done.total)
    counts = f"{done.added:,} new ({total} in all), {done.matched:,} matched, {done.skipped:,} skipped"
    text = [f"{quoted(done.account)}: {counts}.{' New rows wait for review.' if done.added else ''}"]
    if done.in_starting_balance:
        text.append(f"Already inside the starting balance, so today's balance stays: {done.in_starting_balance:,}.")
    text += (f"Warning: {warning}" for warning in done.warnings)
    for outcome, count, heading in (
        ("doubtful", done.doubtful, "Matched by amount and date alone (accept_transactions, or unmatch_transaction):"),
        ("skipped", done.skipped, "Skipped:"),
    ):
        rows = [_describe_row(row) for row in done.rows if row.outcome == outcome][:_MOST_LISTED]
        text += [heading, *rows] if rows else []
        text += [f"and {count - len(rows):,} more"] if count > len(rows) else []
    return "\n".join(text)


@tool(
    "preview_statement",
    preview_statement,
    FULL,
    leave_out={"password"},
    terse=True,
    description="What import_statement would do with these arguments, or what it would ask.",
)
def describe_preview(preview: StatementPreview) -> str:
    question, rate = preview.question, preview.missing_rate
    choices = ", ".join(quoted(one.value) for one in question.answers) if question else ""
    return paragraph(
        "A preview: nothing was changed.",
        describe_import(preview.outcome) if preview.outcome else None,
        f"{question.cause} Choose {question.option}: {choices}." if question else None,
        preview.refusal,
        *(f"line {one.line}: {one.fault}" for one in preview.unreadable),
        f"It needs a rate for {rate.currency} on {rate.date}." if rate else None,
    )


form(
    "get_activity", list_statement_imports, FULL, flag="statements", description="With statements, the latest imports."
)(describe_changes)


@tool("import_statements", import_statements, FULL, leave_out=_NOT_FOR_AGENTS, previews=True)
def describe_imports(done: StatementsImported) -> str:
    text = [
        f"New account {quoted(one.name)}"
        + (f" in {one.currency}" if one.is_foreign else "")
        + (", whose files state no balance." if one.starting_date is None else f", with a balance of {one.balance}.")
        for one in done.accounts
        if one.is_new
    ]
    return "\n".join(
        [*text, *(f"{quoted(one.name)} into {describe_import(one.outcome)}" for one in done.files if one.outcome)]
    )


@tool("unmatch_transaction", unmatch_transaction, CHAT)
def describe_unmatched(done: Unmatched) -> str:
    bank = f"The bank's is {done.bank.id}: {done.bank.describe()}." if done.bank else "A rule deleted the bank's."
    return f"Unmatched. Yours is {done.own.id}: {done.own.describe()}. {bank}"


def _describe_row(row: StatementRow) -> str:
    if row.match is None:
        return f"line {row.line}: {row.remark}"
    ours = f"{row.match.id} {row.match.date} {quoted(row.match.payee or '')}"
    return f"row {row.row}: {row.date} {row.amount} {quoted(row.payee or '')} was taken for {ours}"
