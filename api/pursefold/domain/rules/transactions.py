"""What rules look at: a transaction, and a few facts of its budget."""

import datetime as dt
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pursefold.domain.months import CALENDAR_MONTHS, BudgetCalendar
from pursefold.domain.payee_names import bank_wording
from pursefold.domain.text import name_key

_HASHTAG = re.compile(r"(?<!#)#([^#\s]+)")


@dataclass(slots=True)
class SplitLine:
    amount: int = 0
    category: str | None = None
    payee: str | None = None
    payee_name: str | None = None
    notes: str | None = None


@dataclass(slots=True)
class RuleTransaction:
    """Named as the fields of rules are. References are ids."""

    account: str
    date: dt.date
    amount: int
    payee: str | None = None  # for a transfer, the other account
    payee_name: str | None = None  # alone, a payee that is yet to be made
    imported_payee: str | None = None
    category: str | None = None
    notes: str | None = None
    cleared: bool = False
    reconciled: bool = False
    schedule: str | None = None
    parent: bool = False  # It came as a split, whose lines rules leave alone.
    tags: Collection[str] = ()  # name keys
    # Where no bank sent a text, the payee whose names stand in for imported_payee.
    typed_payee: str | None = field(default=None, compare=False)
    # Text in these is not added again, so rules can run twice over a stored transaction.
    stored_notes: str = field(default="", compare=False)
    # What no rule may replace: names of fields, and "lines" or "deleted" to rule out a split or a delete.
    fixed: Collection[str] = field(default=(), compare=False)
    # What rules made of it.
    lines: Sequence[SplitLine] = ()
    deleted: bool = False
    set_by_rules: Sequence[tuple[str, str]] = field(default=(), compare=False)  # a rule's id, and a field


@dataclass(frozen=True)
class Facts:
    names: Mapping[str, str]  # of categories, groups and accounts
    groups: Mapping[str | None, str]  # by category
    off_budget: Mapping[str | None, bool]  # by account
    closed: Collection[str]
    # A budget has thousands of payees, and a transaction needs one or two.
    payee_name: Callable[[str], str]
    payee_named: Callable[[str], str | None]
    earlier_names: Callable[[str, str | None], Sequence[str]]  # of a payee, given the text that it came as
    income_groups: Collection[str] = ()
    currency: str | None = None
    calendar: BudgetCalendar = CALENDAR_MONTHS
    # Only of the accounts in another currency: its code, and how many more decimals it has than the budget's.
    currencies: Mapping[str, str] = field(default_factory=dict)
    more_decimals: Mapping[str, int] = field(default_factory=dict)

    def is_account(self, payee: str | None) -> bool:
        return payee in self.off_budget

    def payee_names(self, transaction: RuleTransaction) -> Sequence[str]:
        """With the earlier ones and the bank's, so that a rule on a name outlasts a rename, a merge or a clean-up."""
        names, text = [transaction.payee_name or ""], transaction.imported_payee
        if self.is_account(transaction.payee):
            return names
        if transaction.payee:
            names += self.earlier_names(transaction.payee, text)
        wordings = (bank_wording(text, name, self.currency) for name in names if text and name and text != name)
        return [*names, *{wording for wording in wordings if wording}]

    def imported_payees(self, transaction: RuleTransaction) -> Sequence[str]:
        if transaction.typed_payee is None:
            return [transaction.imported_payee or ""]
        return [
            self.payee_name(transaction.typed_payee),
            *self.earlier_names(transaction.typed_payee, transaction.imported_payee),
        ]

    def is_income(self, category: str | None) -> bool:
        return self.groups.get(category) in self.income_groups


def hashtags(text: str | None) -> list[str]:
    """The #words in a text, without their marks. `##` is a plain #."""
    return _HASHTAG.findall(text or "")


def with_hashtag_renamed(text: str, old: str, new: str) -> str:
    return _HASHTAG.sub(lambda found: f"#{new}" if name_key(found[1]) == name_key(old) else found[0], text)
