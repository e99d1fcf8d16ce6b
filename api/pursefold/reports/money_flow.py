"""Where the money came from, and where it went: the two sides of a Sankey diagram."""

from collections import defaultdict
from decimal import Decimal

from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.core.operation import reads
from pursefold.ledger.flows import percent
from pursefold.reports.query_models import Measure
from pursefold.reports.query_sources import sums_in
from pursefold.reports.query_sums import Key
from pursefold.reports.ranges import Ranged, RangeQuery, range_of
from pursefold.store.tables.ledger import Category, Group


class FlowPart(Result):
    id: str | None
    """Null, like the name, for what has no category."""
    name: str | None
    amount: Money
    """Money out is negative. Refunds can make spending positive, and repayments an income negative."""
    percent_of_income: Decimal | None
    """Negative where the amount goes the other way. Null with no income."""


class FlowGroup(FlowPart):
    categories: list[FlowPart]


class MoneyFlow(Ranged):
    """Each list has the largest first."""

    income: Money
    spent: Money
    saved: Money
    """Negative where spending was above income."""
    savings_rate_percent: Decimal | None
    sources: list[FlowPart]
    """The income, by category."""
    groups: list[FlowGroup]
    """The spending."""


@reads
def get_money_flow(context: Context, request: RangeQuery) -> MoneyFlow:
    """From income, through groups, to categories and what was saved."""
    span, categories = range_of(context, request), context.by_id(Category)
    received, spent = _by_category(context, span, "income"), _by_category(context, span, "spending")
    income, spending = sum(received.values()), sum(spent.values())

    def parts(model: type[Category | Group], amounts: dict[Key, int], sign: int) -> list[FlowPart]:
        found = [
            FlowPart(
                id=id_,
                name=context.by_id(model)[id_].name if id_ else None,
                amount=context.money(amount),
                percent_of_income=percent(sign * amount, income),
            )
            for id_, amount in amounts.items()
        ]
        return sorted(found, key=lambda part: (-sign * part.amount, part.name or ""))

    by_group: dict[Key, dict[Key, int]] = defaultdict(dict)
    for id_, amount in spent.items():
        by_group[id_ and categories[id_].group_id][id_] = amount
    groups = parts(Group, {id_: sum(own.values()) for id_, own in by_group.items()}, -1)
    return MoneyFlow(
        **dict(span),
        income=context.money(income),
        spent=context.money(spending),
        saved=context.money(income + spending),
        savings_rate_percent=percent(income + spending, income),
        sources=parts(Category, received, 1),
        groups=[FlowGroup(**dict(one), categories=parts(Category, by_group[one.id], -1)) for one in groups],
    )


def _by_category(context: Context, span: Ranged, measure: Measure) -> dict[Key, int]:
    [sums] = sums_in(context, [span], measure)
    return {id_: amount for id_, amount in sums.amounts.items() if amount}
