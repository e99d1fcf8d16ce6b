"""Loan charges and gains follow from the rest of their accounts, so what became of them is in no undo's way.

What an undo leaves out here, the write path works out again from what is then left.
"""

from collections.abc import Collection

from pursefold.activity.bank_checks import Tables, leave_out
from pursefold.activity.obstacles import Later
from pursefold.core.change import Change
from pursefold.core.change_log import Written, rows_now
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Line, Transaction
from pursefold.store.tables.loans import LoanCharge
from pursefold.store.tables.log import LoggedChange, LoggedRow
from pursefold.store.tables.valuations import Valuation

_AMOUNTS = {"amount", "budget_amount"}


def leave_out_loan_charges(change: Change, target: LoggedChange, tables: Tables) -> None:
    """Those that the change adjusted, and those that it booked and that have since been altered or replaced."""
    if LoanCharge not in tables:
        return
    records, transactions = tables[LoanCharge], tables.get(Transaction, Written())
    logged = change.having(LoggedRow, change_id=target.id, table_name=table_of(LoanCharge).name)
    ids = {one.row_id: str(one.transaction_id) for one in logged}
    now = rows_now(change, Transaction, ids.values())
    for record_id, id_ in ids.items():
        written = transactions.inserted.get(id_) or transactions.updated.get(id_, ({}, {}))[1]
        # If the change also matched or cleared it, that is the change's own doing.
        was_confirmed = written.get("cleared") if id_ in transactions.inserted else "cleared" in written
        if record_id in records.deleted or was_confirmed:
            continue
        if records.updated.pop(record_id, None):
            _leave_out_fields(change, target, tables, [id_], {"date", *_AMOUNTS})
        elif id_ not in now or any(now[id_][name] != value for name, value in written.items()):
            del records.inserted[record_id]
            transactions.inserted.pop(id_, None)
            for line_id in _logged_lines(change, target, [id_]):
                tables[Line].inserted.pop(line_id, None)


def leave_out_gains(change: Change, target: LoggedChange, tables: Tables, later: Later) -> None:
    """A value is put back, and its gain or loss follows."""
    transactions = tables.get(Transaction, Written())
    if not (transactions.updated or Valuation in tables):
        return
    ids = {one.transaction_id for one in change.having(Valuation)}
    ids.update(row.get("transaction_id", "") for row in later.first_values(table_of(Valuation).name).values())
    _leave_out_fields(change, target, tables, ids & {*transactions.inserted, *transactions.updated}, _AMOUNTS)


def _leave_out_fields(
    change: Change, target: LoggedChange, tables: Tables, transaction_ids: Collection[str], names: set[str]
) -> None:
    for model, ids in ((Transaction, transaction_ids), (Line, _logged_lines(change, target, transaction_ids))):
        written = tables.get(model, Written())
        for id_ in ids:
            leave_out(written, id_, names)
            if id_ in written.inserted:
                written.inserted[id_] = {name: one for name, one in written.inserted[id_].items() if name not in names}


def _logged_lines(change: Change, target: LoggedChange, transaction_ids: Collection[str]) -> list[str]:
    wanted = {"change_id": target.id, "table_name": table_of(Line).name, "transaction_id": list(transaction_ids)}
    return [one.row_id for one in change.having(LoggedRow, **wanted)] if transaction_ids else []
