"""From Actual's rows, in which each line of a split is a row of its own, to transactions that give the same sums."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from operator import attrgetter
from typing import Any

from pursefold.domain import limits
from pursefold.domain.errors import TooLarge
from pursefold.domain.messages import Message, message, verbatim
from pursefold.formats.actual.lists import Accounts
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.actual.transfers import Transfers
from pursefold.formats.actual.values import Day, amount_of, day_of
from pursefold.formats.databases import FLAG, NUMBER, RAW, TEXT, Tables
from pursefold.formats.import_warnings import amount_on, named, transaction_of
from pursefold.formats.records import CALENDAR, AccountRecord, BudgetFile, LineRecord, Progress, TransactionRecord

_STAGE = message("Reading transactions")
_ROWS_PER_REPORT = 5_000
_COLUMNS = {
    **dict.fromkeys(("id", "acct", "category", "description", "notes", "parent_id", "transferred_id"), TEXT),
    **dict.fromkeys(("financial_id", "imported_description", "schedule"), TEXT),
    **dict.fromkeys(("isParent", "isChild", "tombstone", "reconciled", "starting_balance_flag"), FLAG),
    "date": RAW,
    "amount": RAW,
    "sort_order": NUMBER,
    # Actual gave every row 1 when it added this column.
    "cleared": "coalesce(CAST({} AS INTEGER) != 0, 1)",
}
_WHOLE = "NOT tombstone AND NOT isChild"
# The reverse of the order in Actual's register.
_OLDEST_FIRST = "date, starting_balance_flag DESC, sort_order, id DESC"


class TransactionReader:
    def __init__(self, file: BudgetFile, accounts: Accounts, first_day: dt.date) -> None:
        self._file, self._accounts, self._first_day = file, accounts, first_day
        self._payees, self._categories = file.automation.payee_keys, file.automation.category_keys
        self._transfers = Transfers(file, accounts)
        self._day_of = cache(day_of)
        self._flagged: list[TransactionRecord] = []

    def read(self, tables: Tables, progress: Progress) -> None:
        total = tables.count("transactions", _WHOLE, tombstone=FLAG, isChild=FLAG)
        if total > limits.TRANSACTIONS_PER_BUDGET:
            raise TooLarge(
                "The export has {total:,} transactions, and a budget holds at most {most:,}.",
                total=total,
                most=limits.TRANSACTIONS_PER_BUDGET,
            )
        progress(_STAGE, 0, total)
        children = _children_by_parent(tables)
        records: list[TransactionRecord] = []
        for done, row in enumerate(tables.rows("transactions", _WHOLE, _OLDEST_FIRST, **_COLUMNS), 1):
            if row.isParent or row.id in children:
                records += self._family(row, children)
            elif record := self._single(row):
                records.append(record)
            if done % _ROWS_PER_REPORT == 0 or done == total:
                progress(_STAGE, done, total)
        for orphans in children.values():
            for row in orphans:
                self._warn(Quirk.NO_PARENT, row)
        self._file.transactions = sorted(self._in_kept_accounts(records), key=attrgetter("date"))
        self._transfers.link({account.key for account in self._file.accounts})
        self._mark_starting_balances()

    def _mark_starting_balances(self) -> None:
        """The flag stays on a transaction that is moved to another account, or turned into a transfer."""
        firsts: dict[str, TransactionRecord] = {}
        for record in self._flagged:
            if not record.lines[0].transfer:
                firsts.setdefault(record.account, record).starting_balance = True

    def _single(self, row: Any) -> TransactionRecord | None:
        place = self._place(row)
        if place is None:
            return None
        record = self._header(row, *place)
        record.lines = [self._line(row, record, *place)]
        return record

    def _family(self, head: Any, children: dict[str, list[Any]]) -> Iterator[TransactionRecord]:
        """A row and all that hangs from it. Actual counts each row that is no parent, wherever it says it is."""
        rows = children.pop(head.id, [])
        strays = []
        if head.isParent and (place := self._place(head)):
            belonging = [row for row in rows if self._belongs(row, *place)]
            strays = [row for row in rows if not self._belongs(row, *place)]
            if belonging or not strays:
                yield self._split(head, belonging, *place)
        else:
            strays = list(rows)
            if not head.isParent and (record := self._single(head)):
                yield record
        for row in rows:  # Grows as it is walked, where a line has lines.
            deeper = children.pop(row.id, [])
            rows += deeper
            strays += deeper
        for row in strays:
            if not row.isParent and (record := self._single(row)):
                self._warn(Quirk.LINE_ON_ITS_OWN, row)
                yield record

    def _belongs(self, row: Any, account: AccountRecord, day: Day) -> bool:
        own = self._day_of(row.date)
        if row.isParent or row.acct != account.key or own is None:
            return False
        return own == day or (CALENDAR.month_of(own.date), own.in_a_month) == (
            CALENDAR.month_of(day.date),
            day.in_a_month,
        )

    def _split(self, parent: Any, rows: list[Any], account: AccountRecord, day: Day) -> TransactionRecord:
        record = self._header(parent, account, day)
        for row in rows:
            line = self._line(row, record, account, day)
            payee = self._payees.get(row.description)
            line.payee, line.notes = None if payee == record.payee else payee, row.notes
            record.lines.append(line)
            record.imported_id = record.imported_id or row.financial_id
            record.schedule = record.schedule or row.schedule
            if row.date != parent.date:
                self._warn(Quirk.LINE_DATE, row)
        if parent.category:
            self._warn(Quirk.CATEGORY_ON_PARENT, parent)
        if not rows:
            record.lines.append(LineRecord(0))
            self._warn(Quirk.SPLIT_WITHOUT_LINES, parent)
        elif record.amount != (parent.amount or 0):
            self._warn(Quirk.SPLIT_UNBALANCED, parent)
        return record

    def _place(self, row: Any) -> tuple[AccountRecord, Day] | None:
        account, day = self._accounts.by_key.get(row.acct), self._day_of(row.date)
        if account is None or day is None:
            self._warn(Quirk.NO_DATE if account else Quirk.NO_ACCOUNT, row)
            return None
        if day.moved:
            self._warn(Quirk.DATE_MOVED, row)
        return account, day

    def _header(self, row: Any, account: AccountRecord, day: Day) -> TransactionRecord:
        if row.reconciled and not row.cleared:
            self._warn(Quirk.RECONCILED_NOT_CLEARED, row)
        record = TransactionRecord(
            account.key,
            day.date,
            [],
            self._payees.get(row.description),
            row.notes,
            bool(row.cleared or row.reconciled),
            bool(row.reconciled),
            row.financial_id,
            row.imported_description,
            row.schedule,
        )
        if row.starting_balance_flag and not row.isChild:
            self._flagged.append(record)
        return record

    def _line(self, row: Any, record: TransactionRecord, account: AccountRecord, day: Day) -> LineRecord:
        amount = row.amount
        if not isinstance(amount, int):
            amount = amount_of(amount, lambda: transaction_of(day.date, account.name))
        line = LineRecord(amount, row.category and self._category(row, account, day))
        if row.transferred_id or row.description in self._file.automation.transfer_payees:
            self._transfers.add(row, record, line)
        return line

    def _category(self, row: Any, account: AccountRecord, day: Day) -> str | None:
        key = self._categories.get(row.category)
        if key is None:
            self._warn(Quirk.CATEGORY_GONE, row)
        elif account.off_budget:
            self._warn(Quirk.CATEGORY_OFF_BUDGET, row)
        elif day.date < self._first_day or not day.in_a_month:
            self._warn(Quirk.CATEGORY_IN_NO_MONTH, row)
        else:
            return key
        return None

    def _in_kept_accounts(self, records: list[TransactionRecord]) -> list[TransactionRecord]:
        """Settles the list of accounts. Actual's budget counts a categorized transaction even in a deleted one."""
        deleted = self._accounts.deleted
        outliving = [record for record in records if record.account in deleted]
        kept = {record.account for record in outliving if any(line.category for line in record.lines)}
        dropped = deleted - kept
        self._file.accounts = [account for key, account in self._accounts.by_key.items() if key not in dropped]
        for key in sorted(kept):
            self._file.warnings.add(Quirk.DELETED_ACCOUNT_KEPT, named(self._accounts.by_key[key].name))
        self._file.warnings.add(Quirk.NO_ACCOUNT, count=sum(record.account in dropped for record in outliving))
        return [record for record in records if record.account not in dropped]

    def _warn(self, quirk: Quirk, row: Any) -> None:
        """The example shows the row as the export has it."""
        account, day = self._accounts.by_key.get(row.acct), self._day_of(row.date)
        date = day.date if day and not day.moved else _as_stored(row.date)
        amount = Decimal(row.amount if isinstance(row.amount, int) else 0).scaleb(-self._file.decimals)
        example = (
            amount_on(amount, date, account.name) if account else message("{amount} on {day}", amount=amount, day=date)
        )
        self._file.warnings.add(quirk, example)


def _as_stored(date: object) -> Message:
    """For what is no date that a budget can hold."""
    if isinstance(date, int):
        return verbatim(f"{date // 10_000:04}-{date // 100 % 100:02}-{date % 100:02}")
    return message("no date") if date is None else named(str(date)[:20])


def _children_by_parent(tables: Tables) -> dict[str, list[Any]]:
    children = defaultdict(list)
    # Before it had the column, Actual gave a line the id "parent/line".
    has_column = "parent_id" in tables.columns("transactions")
    for row in tables.rows("transactions", "isChild AND NOT tombstone", "sort_order DESC, id", **_COLUMNS):
        parent = row.parent_id if has_column else (row.id or "").rpartition("/")[0]
        children[parent or ""].append(row)
    return dict(children)
