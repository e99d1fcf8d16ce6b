"""What still needs a category, and so is missing from every envelope."""

from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Result
from pursefold.services.transactions.unfiled import unfiled_days


class Unfiled(Result):
    """Over all dates."""

    transactions: int
    money_out: Money
    money_in: Money


def unfiled_in(context: Context) -> Unfiled:
    days = unfiled_days(context)
    return Unfiled(
        transactions=sum(day.transactions for day in days),
        money_out=context.money(sum(day.money_out for day in days)),
        money_in=context.money(sum(day.money_in for day in days)),
    )
