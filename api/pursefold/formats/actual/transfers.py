"""Linking the two sides of each transfer. A side that cannot be linked stays, so that every sum is Actual's."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any, NamedTuple

from pursefold.formats.actual.lists import Accounts
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.import_warnings import amount_on
from pursefold.formats.records import BudgetFile, LineRecord, Named, TransactionRecord, require_few_transfers


class _Side(NamedTuple):
    id: str
    other_id: str | None
    other_account: str | None  # as its payee names it
    record: TransactionRecord
    line: LineRecord


class Transfers:
    def __init__(self, file: BudgetFile, accounts: Accounts) -> None:
        self._file, self._accounts = file, accounts.by_key
        self._sides: list[_Side] = []
        self._stand_ins: dict[str, Named] = {}

    def add(self, row: Any, record: TransactionRecord, line: LineRecord) -> None:
        require_few_transfers(len(self._sides) + 1)
        other_account = self._file.automation.transfer_payees.get(row.description)
        self._sides.append(_Side(row.id or "", row.transferred_id, other_account, record, line))

    def link(self, kept_accounts: Collection[str]) -> None:
        sides = [side for side in self._sides if side.record.account in kept_accounts]
        by_id: dict[str | None, _Side] = {side.id: side for side in sides}
        for side in sides:
            other = by_id.get(side.other_id) if by_id[side.id] is side else None
            if quirk := self._fault_of(side, other):
                self._leave_unlinked(side, quirk)
            else:
                side.line.transfer = min(side.id, side.other_id or "")
        self._file.payees += self._stand_ins.values()

    def _fault_of(self, side: _Side, other: _Side | None) -> Quirk | None:
        if other is None or other.other_id != side.id or other.record.account == side.record.account:
            return Quirk.TRANSFER_ONE_SIDED
        if other.line.amount != -side.line.amount:
            return Quirk.TRANSFER_UNEQUAL
        within_the_budget = not any(self._accounts[one.record.account].off_budget for one in (side, other))
        return Quirk.TRANSFER_CATEGORIZED if within_the_budget and (side.line.category or other.line.category) else None

    def _leave_unlinked(self, side: _Side, quirk: Quirk) -> None:
        """A payee of its own still shows which account it named."""
        record, amount = side.record, Decimal(side.line.amount).scaleb(-self._file.decimals)
        self._file.warnings.add(quirk, amount_on(amount, record.date, self._accounts[record.account].name))
        if side.other_account:
            payee = Named(f"transfer to {side.other_account}", f"Transfer: {self._accounts[side.other_account].name}")
            side.line.payee = self._stand_ins.setdefault(payee.key, payee).key
