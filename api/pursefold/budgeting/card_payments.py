"""Paying a card."""

import datetime as dt
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Annotated, NamedTuple

from pydantic import Field

from pursefold.budgeting.card_dates import payments_since
from pursefold.budgeting.cards import CardQuery, CardView, get_card_coverage, resolve_card
from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import AccountRef, Amount, DayText
from pursefold.core.operation import writes
from pursefold.core.resolve import resolve
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.envelopes import Mode
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import by_reader, joined, message
from pursefold.ledger.balances import balances_on, booked_on
from pursefold.ledger.requests import OneAccount
from pursefold.ledger.views import TransactionView
from pursefold.store.tables.ledger import Account
from pursefold.transactions.entry import NewTransaction, create_transaction

_LOOK_BACK = dt.timedelta(days=100)


class CardPayment(OneAccount):
    from_account: AccountRef | None = None
    """By default, the one that last paid it."""
    amount: Annotated[Amount, Field(gt=0)] | None = None
    """By default, what is set aside."""
    date: DayText | None = None
    allow_duplicate: bool = False


class UsualPayment(NamedTuple):
    from_account_id: str | None
    amount: Decimal  # in the card's currency


@writes
def pay_card(change: Change, request: CardPayment) -> TransactionView:
    """Record a card's payment, as a transfer. To Budget and the envelopes stay as they are."""
    card = resolve_card(change, request.account)
    usual = usual_payment(change, card.id)
    if not (amount := request.amount or usual.amount):
        nothing = message("Nothing is set aside for {card:q}.", card=card.name)
        raise InvalidInput(joined([nothing, message("Give an amount to pay it all the same.")]))
    if not (payer := request.from_account or usual.from_account_id):
        advice = by_reader(programs="Give from_account.", people=message("Choose one."))
        raise InvalidInput(joined([message("No account has money to pay {card:q} from.", card=card.name), advice]))
    fields = request.given("date", "allow_duplicate")
    entry = NewTransaction(account=card.id, payee=resolve(change, Account, payer).id, amount=amount, **fields)
    return create_transaction.within(change, entry)


def usual_payment(context: Context, card_id: str) -> UsualPayment:
    """What is set aside or, where there are no envelopes, all that is owed."""
    amount = max(-balances_on(context, context.today).total[card_id], 0)
    if amount and context.mode is Mode.ENVELOPE and (card := _coverage(context, card_id)).owed:
        amount = int(amount * Fraction(card.covered) / Fraction(card.owed))
    return UsualPayment(usual_payers(context, [card_id])[card_id], context.currency_of(card_id).to_major(amount))


def _coverage(context: Context, card: str) -> CardView:
    return get_card_coverage.within(context, CardQuery(account=card)).items[0]


def usual_payers(context: Context, card_ids: Collection[str]) -> dict[str, str | None]:
    """For each card, the account that last paid it, or else the fullest, a checking account before any other."""
    balances = booked_on(context, context.today)
    able = {one.id: one for one in context.by_id(Account).values() if not (one.closed or one.off_budget)}
    in_credit = [id_ for id_ in able if balances[id_] > 0]
    in_credit.sort(key=lambda id_: (able[id_].kind is AccountKind.CHECKING, balances[id_]), reverse=True)
    payments = payments_since(context, context.today - _LOOK_BACK, card_ids)

    def payer(card_id: str) -> str | None:
        candidates = chain((one.from_account_id for one in payments.get(card_id, ())), in_credit)
        return next((id_ for id_ in candidates if id_ in able and id_ != card_id), None)

    return {card_id: payer(card_id) for card_id in card_ids}
