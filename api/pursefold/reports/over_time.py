"""Income and spending through any range, period by period."""

from collections.abc import Sequence
from decimal import Decimal

from pursefold.core.context import Context
from pursefold.core.models import CategoryRef, Money, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.ledger.flows import category_ids, percent
from pursefold.reports.query import average_of
from pursefold.reports.query_sources import sums_in
from pursefold.reports.query_sums import Key
from pursefold.reports.ranges import Period, Ranged, RangeQuery, Step, periods_in, range_of
from pursefold.reports.summaries import CashFlow, cash_flows_in
from pursefold.store.tables.ledger import Category


class PeriodQuery(RangeQuery):
    step: Step = "month"


class SeriesQuery(PeriodQuery):
    category: CategoryRef | None = None
    """By default, all that have spending."""


class PeriodCashFlow(CashFlow, Period):
    pass


class CashFlowOverTime(Ranged):
    items: list[PeriodCashFlow]
    total: CashFlow


class Series(Result):
    amounts: list[Money]
    """One for each of the periods."""
    total: Money
    average: Money | None
    """Over the whole periods."""
    change_percent: Decimal | None
    """The last whole period against the average of those before it. Positive is more spending, or more income."""


class CategorySeries(Series):
    category: str | None
    """Null for spending that has no category."""
    category_id: str | None


class SpendingOverTime(Ranged):
    periods: list[Period]
    items: list[CategorySeries]
    """The largest spending first."""
    all: Series
    """The items together."""


@reads
def cash_flow_over_time(context: Context, request: PeriodQuery) -> CashFlowOverTime:
    """Income, spending and what was saved, in each month or year of any range."""
    span = range_of(context, request)
    periods = periods_in(context, span, request.step)
    flows = zip(periods, cash_flows_in(context, periods), strict=True)
    items = [PeriodCashFlow(**dict(period), **dict(flow)) for period, flow in flows]
    return CashFlowOverTime(**dict(span), items=items, total=cash_flows_in(context, [span])[0])


@reads
def spending_over_time(context: Context, request: SeriesQuery) -> SpendingOverTime:
    """Each category's spending in each month or year of any range, with its average and latest change."""
    span = range_of(context, request)
    periods, categories = periods_in(context, span, request.step), context.by_id(Category)
    sums = {
        id_: amounts for id_, amounts in amounts_by_category(context, periods, request.category).items() if any(amounts)
    }
    sign = 1 if sums.keys() & set(category_ids(context, income=True)) else -1

    def series(amounts: Sequence[int]) -> Series:
        whole = [amount for amount, period in zip(amounts, periods, strict=True) if period.whole]
        return series_of(context, amounts, whole, sign)

    items = [
        CategorySeries(category=categories[id_].name if id_ else None, category_id=id_, **dict(series(amounts)))
        for id_, amounts in sorted(sums.items(), key=lambda pair: sum(pair[1]))
    ]
    together = [sum(amounts[index] for amounts in sums.values()) for index in range(len(periods))]
    return SpendingOverTime(**dict(span), periods=periods, items=items, all=series(together))


def series_of(context: Context, amounts: Sequence[int], whole: Sequence[int], sign: int) -> Series:
    """`whole` are the amounts that may be compared, and `sign` is that of income or of spending."""
    *earlier, latest = [sign * amount for amount in whole] or [0]
    return Series(
        amounts=[context.money(amount) for amount in amounts],
        total=context.money(sum(amounts)),
        average=average_of(context, sum(whole), len(whole)),
        change_percent=percent(latest * len(earlier) - sum(earlier), sum(earlier)),
    )


def amounts_by_category(context: Context, spans: Sequence[Ranged], category: str | None) -> dict[Key, list[int]]:
    """Of one category of any kind or, with none, of all spending."""
    keys = [resolve(context, Category, category).id] if category else [*category_ids(context, income=False), None]
    sums = sums_in(context, spans, "net" if category else "spending")
    return {key: [one.amounts.get(key, 0) for one in sums] for key in keys}
