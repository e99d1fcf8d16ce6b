"""What an import reports, before and after."""

import datetime as dt
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from sqlalchemy import select
from sqlmodel import col

from pursefold.formats.statements.model import ColumnRole, Entry, Signs, Statement
from pursefold.formats.tables.amounts import DecimalMark
from pursefold.formats.tables.dates import DateOrder
from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Result
from pursefold.services.statements.backdating import Backdating
from pursefold.services.statements.plan import Plan
from pursefold.store.sql import total
from pursefold.store.tables.ledger import Transaction

ROWS_LISTED = 100  # of each outcome

Outcome = Literal["new", "doubtful", "matched", "skipped"]


class MatchedWith(Result):
    id: str
    date: dt.date
    payee: str | None


class StatementRow(Result):
    outcome: Outcome
    """A doubtful row is matched too, but by its amount and a near date alone."""
    line: int
    row: int | None = None
    """Its number among the file's transactions, for keep_apart."""
    date: dt.date | None = None
    amount: Money | None = None
    payee: str | None = None
    category: str | None = None
    match: MatchedWith | None = None
    remark: str | None = None


class ColumnView(Result):
    header: str
    example: str


class StatementReading(Result):
    """How the file was read. What made no difference is null."""

    format: str
    date_order: DateOrder | None
    decimal_mark: DecimalMark | None
    signs: Signs | None
    parts: list[str]
    part: str | None
    columns: list[ColumnView]
    roles: dict[ColumnRole, int]
    """The number of each column that is used, from 1."""
    chosen_roles: list[ColumnRole]
    """Those that a person set, now or earlier."""


class ClosingBalance(Result):
    date: dt.date
    stated: Money
    cleared: Money
    """The account's cleared balance on that day, with this file's rows."""


class StatementImported(Result):
    account: str
    added: int
    matched: int
    doubtful: int
    """How many of the matched."""
    skipped: int
    total: Money
    """Of the added rows."""
    warnings: list[str]
    balances_checked: bool
    """Whether the file had balances to check its rows against. A difference is among the warnings."""
    closing_balance: ClosingBalance | None
    rows: list[StatementRow]
    """The first 100 of each outcome."""
    reading: StatementReading


def reading_of(format_name: str, statement: Statement) -> StatementReading:
    return StatementReading(
        format=format_name,
        date_order=statement.date_order,
        decimal_mark=statement.decimal_mark,
        signs=statement.choices.signs,
        parts=list(statement.parts[:ROWS_LISTED]),
        part=statement.part,
        columns=[
            ColumnView(header=header[:80], example=example[:80])
            for header, example in zip(statement.headers, statement.first_cells, strict=True)
        ],
        roles={role: place + 1 for role, place in statement.columns.items()},
        chosen_roles=list(statement.choices.columns),
    )


def report(
    context: Context, format_name: str, statement: Statement, plan: Plan, backdating: Backdating | None
) -> StatementImported:
    """Call before the plan is carried out."""
    doubtful = sorted(place for place, found in plan.matched.items() if found.doubtful)
    sure = sorted(plan.matched.keys() - doubtful)
    closing, warnings = _closing_balance(context, statement, plan, backdating), list(statement.warnings)
    if backdating:
        warnings.append(backdating.warning(context))
    if closing and closing.stated != closing.cleared:
        warnings.append(
            f"The file's balance on {closing.date} is {closing.stated}, but with its rows the account's cleared "
            f"balance is {closing.cleared}. The starting balance may be wrong, or other rows missing."
        )
    return StatementImported(
        account=plan.facts.names[plan.account_id],
        added=len(plan.added),
        matched=len(plan.matched),
        doubtful=len(doubtful),
        skipped=len(plan.skipped) + len(statement.skipped),
        total=context.money(sum(addition.row.amount for addition in plan.added.values())),
        warnings=warnings,
        balances_checked=statement.balances_checked,
        closing_balance=closing,
        rows=[
            *islice(_new_rows(context, statement, plan), ROWS_LISTED),
            *(_matched_row(context, statement, plan, place) for place in doubtful[:ROWS_LISTED] + sure[:ROWS_LISTED]),
            *islice(_skipped_rows(context, statement, plan), ROWS_LISTED),
        ],
        reading=reading_of(format_name, statement),
    )


def row_as_read(context: Context, entry: Entry, place: int, outcome: Outcome = "new", **more: object) -> StatementRow:
    fields = {"line": entry.line, "row": place + 1, "date": entry.date, "amount": context.money(entry.amount)}
    return StatementRow.model_validate(fields | {"outcome": outcome, "payee": (entry.payee or "")[:200] or None} | more)


def _new_rows(context: Context, statement: Statement, plan: Plan) -> Iterator[StatementRow]:
    for place, addition in plan.added.items():
        row = addition.row
        yield row_as_read(
            context,
            statement.entries[place],
            place,
            payee=row.payee_name,
            category="Split" if row.lines else plan.facts.names.get(row.category or ""),
            remark="It was deleted earlier" if addition.replaces else None,
        )


def _matched_row(context: Context, statement: Statement, plan: Plan, place: int) -> StatementRow:
    found = plan.matched[place]
    stored = plan.holdings.stored[found.known.transaction_id]
    match = MatchedWith(id=stored.id, date=stored.date, payee=stored.payee)
    return row_as_read(
        context, statement.entries[place], place, "doubtful" if found.doubtful else "matched", match=match
    )


def _skipped_rows(context: Context, statement: Statement, plan: Plan) -> Iterator[StatementRow]:
    for line, reason in statement.skipped:
        yield StatementRow(outcome="skipped", line=line, remark=reason)
    for place, reason in sorted(plan.skipped.items()):
        yield row_as_read(context, statement.entries[place], place, "skipped", remark=reason)


def _closing_balance(
    context: Context, statement: Statement, plan: Plan, backdating: Backdating | None
) -> ClosingBalance | None:
    if statement.closing is None or not statement.entries:
        return None
    day, stated = statement.closing
    last = max(day, *(entry.date for entry in statement.entries))  # Some banks date it by the start of the period.
    in_account = (context.owns(Transaction), col(Transaction.account_id) == plan.account_id)
    so_far = select(total(col(Transaction.amount))).where(
        *in_account, col(Transaction.cleared), col(Transaction.date) <= last
    )
    matched = (plan.holdings.stored[found.known.transaction_id] for found in plan.matched.values())
    cleared = (
        context.connection.execute(so_far).scalar_one()
        + sum(row.amount for row in matched if not row.cleared or row.date > last)
        + sum(one.row.amount for one in plan.added.values() if one.row.account == plan.account_id)
        + (backdating.cleared_change(last) if backdating else 0)
    )
    return ClosingBalance(date=last, stated=context.money(stated), cleared=context.money(cleared))
