"""Finding the two sides of each transfer, where a file has them as rows of their own."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import NamedTuple

from pursefold.formats.apps.builder import AppWarning
from pursefold.formats.import_warnings import amount_on
from pursefold.formats.records import BudgetFile, LineRecord, TransactionRecord

# Banks may book the two sides on different days.
_DAYS_APART = 5


class Side(NamedTuple):
    record: TransactionRecord
    line: LineRecord
    other_account: str | None = None  # where the file names it

    @property
    def kind(self) -> Hashable:
        """What both sides have in common, the date aside."""
        accounts = self.other_account and frozenset((self.record.account, self.other_account))
        return abs(self.line.amount), accounts


def link_sides(sides: Sequence[Side]) -> list[tuple[Side, Side]]:
    """Marks the lines of each pair, one to one and the nearest dates first."""
    arrivals: defaultdict[Hashable, defaultdict[str, deque[Side]]] = defaultdict(lambda: defaultdict(deque))
    for side in sides:
        if side.line.amount >= 0:
            arrivals[side.kind, side.record.date.toordinal()][side.record.account].append(side)
    pairs: list[tuple[Side, Side]] = []
    for days in sorted(range(-_DAYS_APART, _DAYS_APART + 1), key=lambda days: (abs(days), -days)):
        for side in [side for side in sides if side.line.amount < 0 and not side.line.transfer]:
            waiting: dict[str, deque[Side]] = arrivals.get((side.kind, side.record.date.toordinal() + days), {})
            account = next((account for account in waiting if account != side.record.account), None)
            if account is not None:
                other = waiting[account].popleft()
                if not waiting[account]:
                    del waiting[account]
                side.line.transfer = other.line.transfer = str(len(pairs))
                pairs.append((side, other))
    return pairs


def warn_of_lone_sides(file: BudgetFile, sides: Sequence[Side]) -> None:
    names = {account.key: account.name for account in file.accounts}
    for record, line, _ in sides:
        if not line.transfer:
            amount = Decimal(line.amount).scaleb(-file.decimals)
            file.warnings.add(AppWarning.TRANSFER_ONE_SIDED, amount_on(amount, record.date, names[record.account]))
