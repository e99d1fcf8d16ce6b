"""What still needs a category, and so is missing from every envelope."""

from sqlalchemy import case, func, select
from sqlmodel import col

from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Result
from pursefold.services.transactions.filters import needs_category, on_budget
from pursefold.store.sql import same_budget, total
from pursefold.store.tables.ledger import Line, Transaction


class Unfiled(Result):
    """Over all dates."""

    transactions: int
    money_out: Money
    money_in: Money


def unfiled_in(context: Context) -> Unfiled:
    def load() -> Unfiled:
        amount = col(Line.amount)
        money_out, money_in = (total(case((has_sign, amount), else_=0)) for has_sign in (amount < 0, amount > 0))
        statement = select(func.count(col(Transaction.id).distinct()), money_out, money_in).where(
            context.owns(Line),
            same_budget(Line.transaction_id, Transaction.id),
            on_budget(context),
            needs_category(context),
        )
        count, went_out, came_in = context.connection.execute(statement).one()
        return Unfiled(transactions=count, money_out=context.money(went_out), money_in=context.money(came_in))

    return context.cached("unfiled", load)
