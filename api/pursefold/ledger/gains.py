"""Which lines are what an investment or a property earned or lost, and not money that was put in or taken out."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.investments import is_return
from pursefold.store.sql import Condition
from pursefold.store.tables.ledger import Account, Line, Payee, Transaction


def has_a_value(account: Account) -> bool:
    return account.kind.has_a_market_value or (account.off_budget and account.kind == AccountKind.OTHER)


def is_gain(context: Context, account_ids: Collection[str] | None = None) -> Condition:
    """True of a line of a change in value, or of dividends, interest and fees in those accounts, and never null.

    By default they are all the accounts that have a value.
    """
    if account_ids is None:
        account_ids = [one.id for one in context.by_id(Account).values() if has_a_value(one)]
    in_them = col(Transaction.account_id).in_(account_ids)
    payee_id, bank_text = (func.coalesce(one, "") for one in (Transaction.payee_id, Transaction.imported_payee))

    def load() -> tuple[list[str], list[str]]:
        statement = select(payee_id, bank_text).where(context.owns(Transaction), in_them).distinct()
        used = context.connection.execute(statement).all()
        return (
            [id_ for id_ in {id_ for id_, _ in used} if id_ and is_return(context.by_id(Payee)[id_].name)],
            [text for text in {text for _, text in used} if is_return(text)],
        )

    payee_ids, texts = context.derived(("returns", *account_ids), [Transaction, Payee], load)
    is_a_return = in_them & (payee_id.in_(payee_ids) | bank_text.in_(texts)) & col(Line.transfer_id).is_(None)
    return col(Transaction.revaluation) | is_a_return
