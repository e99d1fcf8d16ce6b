"""How much of what the cards owe has money behind it.

Spending on a card empties an envelope and leaves the cash in the bank, so that cash can pay the card. The accounts
always sum to To Budget, the hold, the envelopes and what is in no category. So the cash falls short by exactly as much
as those are below zero.
"""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlmodel import col

from pursefold.budgeting.card_dates import CardDates, dates_of
from pursefold.budgeting.months import LeftToBudget, Overspent, left_to_budget
from pursefold.core.cards import debt_envelopes
from pursefold.core.context import Context
from pursefold.core.models import AccountRef, Money, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.coverage import in_proportion, shortfalls_by_card
from pursefold.domain.envelopes import Mode, is_overspent
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import by_reader, joined, message
from pursefold.domain.months import Month
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.balances import balances_on, booked_on
from pursefold.ledger.months import month_figures
from pursefold.ledger.uncategorized import uncategorized_days
from pursefold.store.sql import Condition, same_budget, total
from pursefold.store.tables.ledger import Account, Category, Line, Transaction

CauseKind = Literal["carried", "overpaid", "overspent", "uncategorized", "overbudgeted"]


class Cause(NamedTuple):
    kind: CauseKind
    category_id: str | None = None


class CardQuery(Request):
    account: AccountRef | None = None
    """By default, every on-budget card, with the accounts of the kind other that are below zero."""


class Covered(Result):
    owed: Money
    covered: Money
    """What is set aside for it."""
    short_by: Money


class CauseView(Result):
    cause: CauseKind
    """An envelope that carries over is `carried`. `overpaid` is a debt's envelope that holds more than is owed."""
    category: str | None
    category_id: str | None
    amount: Money


class CardView(Covered, CardDates):
    account: str
    account_id: str
    carried: Money
    """The part of short_by that envelopes carry over, such as old debt."""
    gap: Money
    """The rest of short_by, with anything that was paid beyond what was set aside."""
    causes: list[CauseView]
    """They sum to carried and gap."""
    debt_category_id: str | None


class CardCoverage(Covered, LeftToBudget):
    """The totals are of the items. The causes are the whole budget's."""

    items: list[CardView]
    overspent: list[Overspent]
    overbudgeted: Money
    """How far To Budget is below zero."""
    uncategorized: Money
    """Net spending that came out of no envelope."""
    to_budget: Money


@dataclass(frozen=True)
class Shortfalls:
    """In minor units of the budget's currency."""

    owed: Mapping[str, int]  # by card
    whole: Mapping[Cause, int]
    caused: Mapping[Cause, Mapping[str, int]]  # by the account that it was spent from

    @cached_property
    def by_card(self) -> Mapping[str, Counter[Cause]]:
        return shortfalls_by_card(self.owed, self.whole, self.caused)

    def of_card(self, card_id: str, debt_category_id: str | None) -> Counter[Cause]:
        """What its own debt's envelope was overpaid counts in full, even if the card owes nothing."""
        parts = Counter(self.by_card.get(card_id, {}))
        overpaid = Cause("overpaid", debt_category_id)
        parts[overpaid] = self.whole.get(overpaid, 0)
        return +parts


@reads
def get_card_coverage(context: Context, request: CardQuery) -> CardCoverage:
    """Can a credit card be paid in full? What it owes, how much of that the envelopes cover, and why not all."""
    _require_envelopes(context)
    chosen = resolve_card(context, request.account) if request.account else None
    month, shortfalls, categories = context.month(None), _shortfalls(context), context.by_id(Category)
    items = [_card_view(context, chosen, shortfalls)] if chosen else card_views(context)
    figures = month_figures(context, month)
    return CardCoverage(
        **{name: sum((getattr(one, name) for one in items), context.money(0)) for name in Covered.model_fields},
        **dict(left_to_budget(context, month)),
        items=items,
        overspent=[
            Overspent(category=categories[id_].name, category_id=id_, balance=context.money(balance))
            for id_, balance in figures.balances.items()
            if is_overspent(balance)
        ],
        overbudgeted=context.money(shortfalls.whole[Cause("overbudgeted")]),
        uncategorized=context.money(shortfalls.whole[Cause("uncategorized")]),
        to_budget=context.money(figures.to_budget),
    )


def card_views(context: Context) -> list[CardView]:
    """As of today. A tracking budget has none."""

    def compute() -> list[CardView]:
        if not _owed_by_card(context):
            return []
        shortfalls = _shortfalls(context)
        return [_card_view(context, context.by_id(Account)[id_], shortfalls) for id_ in shortfalls.owed]

    return context.cached(("cards", context.today), compute) if context.mode is Mode.ENVELOPE else []


def resolve_card(context: Context, reference: str) -> Account:
    account = context.by_id(Account).get(reference) or resolve(context, Account, reference)
    if account.off_budget:
        raise InvalidInput(
            "{account:q} is off budget, so no envelope covers it. Name an on-budget card.", account=account.name
        )
    if not _may_be_a_card(account):
        advice = by_reader(
            programs="If it is one, set its kind to credit_card.", people=message("Change its kind first.")
        )
        raise InvalidInput(joined([message("{account:q} is not a credit card.", account=account.name), advice]))
    return account


def to_close_gap(context: Context, month: Month, card: str) -> dict[str | None, int]:
    """What each envelope needs, with None for To Budget. All that a cause lacks, or the rest would be shared again."""
    _require_envelopes(context)
    card_id = resolve_card(context, card).id
    if month != context.month(None):
        raise InvalidInput("A card's gap is as of today, so cover it in {month:month}.", month=context.month(None))
    shortfalls, needs = _shortfalls(context), dict[str | None, int]()
    # Covering what the card caused itself can lay bare its share of what all the cards lack.
    while causes := [
        cause
        for cause in shortfalls.of_card(card_id, debt_envelopes(context).get(card_id))
        if cause.kind not in ("carried", "uncategorized")
    ]:
        needs |= {cause.category_id: shortfalls.whole[cause] for cause in causes}
        shortfalls = replace(shortfalls, whole={**shortfalls.whole, **dict.fromkeys(causes, 0)})
    return needs


def owed_through(context: Context, month: Month) -> dict[str, int]:
    """For each envelope that carries a card's debt, what the card owes, which is how far below zero it may be taken."""
    carrying_over = month_figures(context, month).carrying_over
    cards = {id_: card for card, id_ in debt_envelopes(context).items() if id_ in carrying_over}
    owed = _owed_by_card(context) if cards else {}
    return {id_: owed.get(card, 0) for id_, card in cards.items()}


def _require_envelopes(context: Context) -> None:
    if context.mode is Mode.TRACKING:
        raise InvalidInput("This is a tracking budget, which has no envelopes to cover a card.")


def _shortfalls(context: Context) -> Shortfalls:
    def compute() -> Shortfalls:
        month, owed = context.month(None), _owed_by_card(context)
        whole, caused = _causes(context, month, owed)
        if sum(map(bool, owed.values())) > 1:
            caused |= _laid_to_accounts(context, month, {one: whole[one] for one in whole if one not in caused})
        return Shortfalls(owed, whole, caused)

    return context.cached(("shortfalls", context.today), compute)


def _booked(context: Context, day: dt.date) -> Counter[str]:
    """Most writes from the Budget page move no transaction, so this outlasts them."""
    return context.derived(("booked for cards", day), [Account, Transaction, Line], lambda: booked_on(context, day))


def _may_be_a_card(account: Account) -> bool:
    return not account.off_budget and account.kind in (AccountKind.CREDIT_CARD, AccountKind.OTHER)


def _owed_by_card(context: Context) -> dict[str, int]:
    """An account whose kind nobody has told is taken for a card while it is below zero."""
    accounts = [account for account in context.by_id(Account).values() if _may_be_a_card(account)]
    balances = _booked(context, context.today).copy() if accounts else Counter()
    if foreign := [one.id for one in accounts if one.currency and balances[one.id] < 0]:
        # Spending at dearer rates can book an account below zero while it still holds money.
        held = balances_on(context, context.today).total
        balances.subtract({id_: balances[id_] for id_ in foreign if held[id_] >= 0})
    return {
        one.id: max(-balances[one.id], 0)
        for one in accounts
        if balances[one.id] < 0 or (one.kind is AccountKind.CREDIT_CARD and not one.closed)
    }


def _causes(
    context: Context, month: Month, owed: Mapping[str, int]
) -> tuple[dict[Cause, int], dict[Cause, Mapping[str, int]]]:
    """All that is below zero, old debt first. Also the cards that a cause is known to belong to."""
    figures = month_figures(context, month)
    below_zero = {id_: -balance for id_, balance in figures.balances.items() if is_overspent(balance)}
    whole: dict[Cause, int] = {}
    caused: dict[Cause, Mapping[str, int]] = {}
    for card, id_ in debt_envelopes(context).items():
        if id_ in below_zero and id_ in figures.carrying_over:
            debt = below_zero.pop(id_)
            carried = min(debt, owed.get(card, 0))
            whole |= {Cause("carried", id_): carried, Cause("overpaid", id_): debt - carried}
            caused |= {Cause("carried", id_): {card: carried}, Cause("overpaid", id_): {}}
    whole |= {Cause("carried", id_): amount for id_, amount in below_zero.items() if id_ in figures.carrying_over}
    whole |= {Cause("overspent", id_): amount for id_, amount in below_zero.items() if id_ not in figures.carrying_over}
    month_end = _booked(context, context.calendar.last_day(month))
    in_accounts = sum(month_end[one.id] for one in context.by_id(Account).values() if not one.off_budget)
    placed = figures.to_budget + figures.held + sum(figures.balances.values())
    whole[Cause("uncategorized")] = max(placed - in_accounts, 0)
    whole[Cause("overbudgeted")] = max(-figures.to_budget, 0)
    return whole, caused


def _card_view(context: Context, card: Account, shortfalls: Shortfalls) -> CardView:
    categories = context.by_id(Category)
    debt_category_id = debt_envelopes(context).get(card.id)
    owed, causes = shortfalls.owed.get(card.id, 0), shortfalls.of_card(card.id, debt_category_id)
    carried, short = (
        sum(amount for cause, amount in causes.items() if cause.kind == "carried"),
        min(causes.total(), owed),
    )
    return CardView(
        **dict(dates_of(context, card.id, owes=owed > 0)),
        account=card.name,
        account_id=card.id,
        owed=context.money(owed),
        covered=context.money(owed - short),
        short_by=context.money(short),
        carried=context.money(carried),
        gap=context.money(causes.total() - carried),
        causes=[
            CauseView(
                cause=kind,
                category=categories[id_].name if id_ else None,
                category_id=id_,
                amount=context.money(amount),
            )
            for (kind, id_), amount in causes.most_common()
        ],
        debt_category_id=debt_category_id,
    )


def _laid_to_accounts(context: Context, month: Month, causes: Mapping[Cause, int]) -> dict[Cause, Counter[str]]:
    """An envelope's minus is laid to the accounts that it was spent from: this month or, if it came in so, ever."""
    figures, ids = month_figures(context, month), [cause.category_id for cause in causes if cause.category_id]
    old = {id_ for id_ in ids if figures.balances[id_] < figures.budgeted.get(id_, 0) + figures.spent.get(id_, 0)}
    in_month = col(Transaction.date).between(context.calendar.first_day(month), context.calendar.last_day(month))
    spent = _spent_by_account(context, in_month) if ids else {}
    spent |= _spent_by_account(context, col(Line.category_id).in_(old)) if old else {}
    spent[None] = _uncategorized_by_account(context) if causes[Cause("uncategorized")] else {}
    return {
        cause: in_proportion(amount, spent.get(cause.category_id, {}))
        for cause, amount in causes.items()
        if cause.kind != "overbudgeted"
    }


def _uncategorized_by_account(context: Context) -> Counter[str]:
    spent = Counter[str]()
    for day in uncategorized_days(context):
        spent[day.account_id] -= day.money_in + day.money_out
    return +spent


def _spent_by_account(context: Context, where: Condition) -> dict[str | None, dict[str, int]]:
    """For each category."""
    statement = (
        select(col(Line.category_id), col(Transaction.account_id), total(BUDGET_AMOUNT))
        .where(context.owns(Transaction), same_budget(Line.transaction_id, Transaction.id), where)
        .group_by(col(Transaction.account_id), col(Line.category_id))
        .order_by(col(Transaction.account_id))
    )
    spent: dict[str | None, dict[str, int]] = defaultdict(dict)
    for category_id, account_id, amount in context.connection.execute(statement):
        spent[category_id][account_id] = max(-amount, 0)
    return spent
