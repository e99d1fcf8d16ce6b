"""Turning YNAB's credit cards into plain records that give the same To Budget.

YNAB keeps a card's debt out of Ready to Assign. Here a card is an on-budget account like any other, so its debt has
to sit in an envelope: the card's payment category, with its carry-over on.
"""

from collections import Counter, defaultdict

from pursefold.domain import limits
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.months import EARLIEST_MONTH, Month, add_months
from pursefold.formats.apps.ynab.ledger import Shown, YnabWarning
from pursefold.formats.import_warnings import named
from pursefold.formats.records import CALENDAR, BudgetFile


def keep_debt_in_envelopes(file: BudgetFile, cards: dict[str, str], shown: Shown) -> None:
    """`cards` goes from an account to its payment category."""
    if not cards:
        return
    charged = _recategorize_opening_debt(file, cards)
    for account in file.accounts:
        if account.key in cards:
            account.kind, account.debt_category = AccountKind.CREDIT_CARD, cards[account.key]
            file.carryover_switches[cards[account.key], EARLIEST_MONTH] = True
            file.warnings.add(YnabWarning.CARD_ENVELOPE, named(account.name))
    envelopes = set(cards.values())
    for (category, month), available in shown.available.items():
        if available >= 0:
            continue
        if category in envelopes:  # A payment of more than was set aside comes out of the next month's money.
            _add_after(file, category, month, -available)
            continue
        # Here all overspending comes out of the next month's money. In YNAB, what a card paid for is debt instead.
        overspent = -available
        for card, amount in charged.get((category, month), Counter()).most_common():
            on_credit = max(min(amount, overspent), 0)
            _add_after(file, cards[card], month, -on_credit)
            overspent -= on_credit


def _recategorize_opening_debt(file: BudgetFile, cards: dict[str, str]) -> dict[tuple[str, Month], Counter[str]]:
    """YNAB calls it income, but does not count it. Returns what each card was charged, by category and month."""
    income_groups = {group.key for group in file.groups if group.income}
    income = {category.key for category in file.categories if category.group in income_groups}
    charged: defaultdict[tuple[str, Month], Counter[str]] = defaultdict(Counter)
    for record in file.transactions:
        for line in record.lines if record.account in cards else ():
            if line.category in income:
                line.category = cards[record.account]
            elif line.category:
                charged[line.category, CALENDAR.month_of(record.date)][record.account] -= line.amount
    return charged


def _add_after(file: BudgetFile, category: str, month: Month, amount: int) -> None:
    if amount and month < CALENDAR.month_of(limits.LAST_DAY):
        cell = (category, add_months(month, 1))
        file.budgeted[cell] = file.budgeted.get(cell, 0) + amount
