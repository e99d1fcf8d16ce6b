"""Writing fitted records into a hidden budget's tables. Nothing here knows which app they came from."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlmodel import SQLModel

from pursefold.accounts.unmarked_starts import mark_starting_balances
from pursefold.budget_import.automation import write_automation
from pursefold.budget_import.limits import LimitWarning
from pursefold.budgets.stage import ROWS_PER_STEP, Stage
from pursefold.domain.ids import new_ids
from pursefold.domain.messages import message
from pursefold.domain.months import BudgetCalendar
from pursefold.domain.postings import Posting, Totals
from pursefold.domain.text import name_key
from pursefold.formats.records import BudgetFile, Named, Progress, TransactionRecord
from pursefold.store.bulk import insert_many
from pursefold.store.sql import chunks
from pursefold.store.statistics import measure_after_bulk_insert
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.base import LedgerRow, NamedRow
from pursefold.store.tables.ledger import (
    Account,
    BudgetedAmount,
    CarryoverSwitch,
    Category,
    Group,
    Hold,
    Line,
    MonthNote,
    Payee,
    Tag,
    Tagging,
    Transaction,
)

Row = tuple[Any, ...]

_STAGE = "Saving transactions"
_OWN = ("budget_id", "change_id", "id")
_COLUMNS: dict[type[LedgerRow], tuple[str, ...]] = {
    Transaction: (
        *("account_id", "date", "position", "amount", "payee_id", "notes"),
        *("cleared", "reconciled", "needs_review", "imported_id", "imported_payee", "schedule_id", "due_date"),
        "starting_balance",
    ),
    Line: ("transaction_id", "position", "amount", "category_id", "payee_id", "notes"),
    Tagging: ("transaction_id", "tag_id"),
}


class Writer:
    def __init__(self, stage: Stage, file: BudgetFile) -> None:
        self._stage, self._file = stage, file
        # For each kind of row, from the file's key to our id.
        self.ids: dict[type[LedgerRow], dict[str | None, str]] = {}
        self.counts: Counter[type[SQLModel]] = Counter()

    def write(self, today: dt.date, progress: Progress) -> None:
        progress(_STAGE, 0, len(self._file.transactions))
        self._write_lists()
        self._write_months()
        write_automation(self._file, today, self.ids, self.insert)
        totals = self._write_transactions(progress)
        progress("Finishing", 0, 1)
        self._stage.add_implied_aliases()
        self._stage.measure(self.counts)
        with self._stage.step() as connection:
            mark_starting_balances(connection, self._stage.budget_id)
        self._stage.store_totals(totals)

    def insert(self, model: type[LedgerRow], columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
        """Insert rows that refer only to ones written before, and return their new ids in order.

        A column that is not named takes its model's default.
        """
        ids, own = new_ids(model.id_prefix, len(rows)), (self._stage.budget_id, self._stage.change_id)
        rest = {name: field.default for name, field in model.model_fields.items() if name not in (*_OWN, *columns)}
        whole = ((*own, id_, *row, *rest.values()) for id_, row in zip(ids, rows, strict=True))
        for some in chunks(whole, ROWS_PER_STEP):
            with self._stage.step() as connection:
                insert_many(connection, model, (*_OWN, *columns, *rest), some)
            self.counts[model] += len(some)
        return ids

    def _write_lists(self) -> None:
        file = self._file
        self._insert_named(
            Account,
            ("off_budget", "closed", "notes", "position"),
            [(one, (one.off_budget, one.closed, one.notes, at)) for at, one in enumerate(file.accounts)],
        )
        self._insert_named(
            Group,
            ("income", "counted", "open", "hidden", "notes", "position"),
            [
                (one, (one.income, one.counted, one.open, one.hidden, one.notes, at))
                for at, one in enumerate(file.groups)
            ],
        )
        self._insert_named(
            Category,
            ("group_id", "hidden", "notes", "position"),
            [(one, (self.ids[Group][one.group], one.hidden, one.notes, at)) for at, one in enumerate(file.categories)],
        )
        self._insert_merged(Payee, (), [(one, ()) for one in file.payees])
        self._insert_merged(Tag, ("color", "notes"), [(one, (one.color, one.notes)) for one in file.tags])

    def _insert_named(self, model: type[NamedRow], columns: Sequence[str], rows: Sequence[tuple[Named, Row]]) -> None:
        whole = [(record.name, name_key(record.name), *row) for record, row in rows]
        ids = self.insert(model, ("name", "key", *columns), whole)
        self.ids[model] = {record.key: id_ for (record, _), id_ in zip(rows, ids, strict=True)}

    def _insert_merged(self, model: type[NamedRow], columns: Sequence[str], rows: Sequence[tuple[Named, Row]]) -> None:
        """Records of one name become one row, which is the first one's."""
        firsts: dict[str, tuple[Named, Row]] = {}
        replacements = [(record, firsts.setdefault(name_key(record.name), (record, row))[0]) for record, row in rows]
        self._insert_named(model, columns, list(firsts.values()))
        for record, replacement in replacements:
            if record is not replacement:
                self.ids[model][record.key] = self.ids[model][replacement.key]
                self._file.warnings.add(
                    LimitWarning.NAMES_MERGED,
                    message("{name:q} into {other:q}", name=record.name, other=replacement.name),
                )

    def _write_months(self) -> None:
        file, categories = self._file, self.ids[Category]
        budgeted = [(categories[key], month, amount) for (key, month), amount in file.budgeted.items()]
        self.insert(BudgetedAmount, ("category_id", "month", "amount"), budgeted)
        switches = [(categories[key], month, on) for (key, month), on in file.carryover_switches.items()]
        self.insert(CarryoverSwitch, ("category_id", "month", "enabled"), switches)
        self.insert(Hold, ("month", "amount"), list(file.holds.items()))
        self.insert(MonthNote, ("month", "notes"), list(file.month_notes.items()))

    def _write_transactions(self, progress: Progress) -> Totals:
        records = self._file.transactions
        maker = _RowMaker(self._stage, self._file, self.ids)
        for step, some in enumerate(chunks(records, ROWS_PER_STEP)):
            rows = maker.rows_for(some)
            with self._stage.step() as connection:
                for model, columns in _COLUMNS.items():
                    insert_many(connection, model, (*_OWN, *columns), rows[model])
                    self.counts[model] += len(rows[model])
                if step == 0:  # References are checked at the commit, by plans that are kept from then on.
                    measure_after_bulk_insert(connection, [model for model, count in self.counts.items() if count])
            progress(_STAGE, self.counts[Transaction], len(records))
        self._stage.link_transfers(link for one, two in maker.transfers.values() for link in ((one, two), (two, one)))
        return maker.totals


class _RowMaker:
    """Makes the rows of transactions, in the order of `_COLUMNS`, and sums them as it goes."""

    def __init__(self, stage: Stage, file: BudgetFile, ids: dict[type[LedgerRow], dict[str | None, str]]) -> None:
        self._own, self._ids = (stage.budget_id, stage.change_id), ids
        self._off_budget = {account.key: account.off_budget for account in file.accounts}
        records = file.transactions
        # Made at once and so in order, which lets every step append to the indexes.
        self._transaction_ids = enumerate(new_ids(Transaction.id_prefix, len(records)))
        self._line_ids = iter(new_ids(Line.id_prefix, sum(len(record.lines) for record in records)))
        self._tagging_ids = iter(new_ids(Tagging.id_prefix, sum(len(record.tags) for record in records)))
        self.totals = Totals()
        self.transfers: dict[str, list[str]] = {}

    def rows_for(self, records: Sequence[TransactionRecord]) -> dict[type[LedgerRow], list[Row]]:
        rows: dict[type[LedgerRow], list[Row]] = {model: [] for model in _COLUMNS}
        accounts, payees, tags, schedules = (self._ids[model] for model in (Account, Payee, Tag, Schedule))
        for record in records:
            position, id_ = next(self._transaction_ids)
            account_id, amount = accounts[record.account], record.amount
            rows[Transaction].append(
                (
                    *self._own,
                    *(id_, account_id, record.date.isoformat(), position, amount, payees.get(record.payee)),
                    *(record.notes, record.cleared, record.reconciled, record.needs_review),
                    *(record.imported_id, record.imported_payee),
                    *(schedules.get(record.schedule), record.due_date and record.due_date.isoformat()),
                    record.starting_balance,
                )
            )
            self._add_lines(record, id_, account_id, amount, rows[Line])
            if record.tags:
                for tag_id in {tags[key] for key in record.tags}:
                    rows[Tagging].append((*self._own, next(self._tagging_ids), id_, tag_id))
        return rows

    def _add_lines(self, record: TransactionRecord, id_: str, account_id: str, amount: int, rows: list[Row]) -> None:
        categories, payees = self._ids[Category], self._ids[Payee]
        off_budget = self._off_budget[record.account]
        header = (id_, account_id, off_budget, record.date, amount, record.cleared, record.reconciled)
        postings = []
        for position, line in enumerate(record.lines):
            line_id, category_id = next(self._line_ids), categories.get(line.category)
            rows.append(
                (*self._own, line_id, id_, position, line.amount, category_id, payees.get(line.payee), line.notes)
            )
            postings.append(Posting(*header, line_id, line.amount, category_id))
            if line.transfer:
                self.transfers.setdefault(line.transfer, []).append(line_id)
        self.totals.add(postings, BudgetCalendar())
