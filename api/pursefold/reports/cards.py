"""How much of what the cards owe has money behind it.

Spending on a card empties an envelope and leaves the cash in the bank, so that cash can pay the card. The accounts
always sum to To Budget, the hold, the envelopes and what is in no category. So the cash falls short by exactly as much
as those are below zero.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from sqlalchemy import select
from sqlmodel import col

from pursefold.budgeting.months import LeftToBudget, left_to_budget
from pursefold.core.context import Context
from pursefold.core.models import AccountRef, Money, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain.coverage import in_proportion, shortfall_by_card
from pursefold.domain.envelopes import Mode, is_overspent
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import Month
from pursefold.ledger.balances import balances_on
from pursefold.ledger.months import month_figures
from pursefold.reports.summaries import Overspent
from pursefold.store.sql import Condition, same_budget, total
from pursefold.store.tables.ledger import Account, Category, Line, Transaction


class CardQuery(Request):
    account: AccountRef | None = None
    """By default, every on-budget account that is below zero."""


class Covered(Result):
    owed: Money
    covered: Money
    short_by: Money


class CardView(Covered):
    account: str
    account_id: str


class CardCoverage(Covered, LeftToBudget):
    """The totals are of the items. The causes are the whole budget's."""

    items: list[CardView]
    overspent: list[Overspent]
    overbudgeted: Money
    """How far To Budget is below zero."""
    uncategorized: Money
    """Net spending that came out of no envelope."""
    to_budget: Money


@reads
def get_card_coverage(context: Context, request: CardQuery) -> CardCoverage:
    """Can a credit card be paid in full? What it owes, how much of that the envelopes cover, and why not all."""
    if context.mode is Mode.TRACKING:
        raise InvalidInput("This is a tracking budget, which has no envelopes to cover a card.")
    chosen = resolve(context, Account, request.account) if request.account else None
    if chosen and chosen.off_budget:
        raise InvalidInput(
            "{account:q} is off budget, so no envelope covers it. Name an on-budget card.", account=chosen.name
        )
    month = context.month(None)
    figures, balances = month_figures(context, month), balances_on(context, context.today).total
    accounts = [account for account in context.by_id(Account).values() if not account.off_budget]
    owed = {account.id: -balances[account.id] for account in accounts if balances[account.id] < 0}
    overspent = {id_: -balance for id_, balance in figures.balances.items() if is_overspent(balance)}
    month_end = balances_on(context, context.calendar.last_day(month)).total
    placed = figures.to_budget + figures.held + sum(figures.balances.values())
    uncategorized, overbudgeted = (
        max(placed - sum(month_end[one.id] for one in accounts), 0),
        max(-figures.to_budget, 0),
    )
    caused = _overspent_by_account(context, month, overspent) if len(owed) > 1 else {}
    short = shortfall_by_card(owed, sum(overspent.values()) + uncategorized + overbudgeted, caused)
    shown = [chosen] if chosen else [account for account in accounts if account.id in owed]

    def covered(*cards: Account) -> dict[str, Money]:
        debt, missing = sum(owed.get(card.id, 0) for card in cards), sum(short[card.id] for card in cards)
        return {
            "owed": context.money(debt),
            "covered": context.money(debt - missing),
            "short_by": context.money(missing),
        }

    categories = context.by_id(Category)
    return CardCoverage(
        **covered(*shown),
        **dict(left_to_budget(context, month)),
        items=[CardView(account=card.name, account_id=card.id, **covered(card)) for card in shown],
        overspent=[
            Overspent(category=categories[id_].name, category_id=id_, balance=context.money(-amount))
            for id_, amount in overspent.items()
        ],
        overbudgeted=context.money(overbudgeted),
        uncategorized=context.money(uncategorized),
        to_budget=context.money(figures.to_budget),
    )


def _overspent_by_account(context: Context, month: Month, overspent: Mapping[str, int]) -> Counter[str]:
    """An envelope's minus is laid to the accounts that it was spent from: this month or, if it came in so, ever."""

    def compute() -> Counter[str]:
        figures = month_figures(context, month)
        own = {id_: figures.budgeted.get(id_, 0) + figures.spent.get(id_, 0) for id_ in overspent}
        old = {id_ for id_ in overspent if figures.balances[id_] < own[id_]}
        spent = _spent_by_account(
            context, col(Transaction.date).between(context.calendar.first_day(month), context.calendar.last_day(month))
        )
        spent |= _spent_by_account(context, col(Line.category_id).in_(old)) if old else {}
        return sum((in_proportion(amount, spent.get(id_, {})) for id_, amount in overspent.items()), Counter())

    return context.cached(("overspent by account", month), compute) if overspent else Counter()


def _spent_by_account(context: Context, where: Condition) -> dict[str | None, dict[str, int]]:
    """For each category."""
    statement = (
        select(col(Line.category_id), col(Transaction.account_id), total(col(Line.amount)))
        .where(context.owns(Transaction), same_budget(Line.transaction_id, Transaction.id), where)
        .group_by(col(Transaction.account_id), col(Line.category_id))
        .order_by(col(Transaction.account_id))
    )
    spent: dict[str | None, dict[str, int]] = defaultdict(dict)
    for category_id, account_id, amount in context.connection.execute(statement):
        spent[category_id][account_id] = max(-amount, 0)
    return spent
