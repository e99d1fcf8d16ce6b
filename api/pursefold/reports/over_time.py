"""Income and spending through any range, period by period."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from pursefold.core.context import Context
from pursefold.core.models import CategoryRef, Money, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.ledger.flows import category_ids, flows_by_month, percent
from pursefold.reports.ranges import Period, Ranged, RangeQuery, Step, months_of, periods_in, range_of
from pursefold.reports.summaries import CashFlow, cash_flow_of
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
    flows = flows_by_month(context, span.start_date, span.end_date)
    items = [
        PeriodCashFlow(**dict(period), **dict(cash_flow_of(context, [flows[month] for month in months])))
        for period, months in _steps(context, span, request.step)
    ]
    return CashFlowOverTime(**dict(span), items=items, total=cash_flow_of(context, list(flows.values())))


@reads
def spending_over_time(context: Context, request: SeriesQuery) -> SpendingOverTime:
    """Each category's spending in each month or year of any range, with its average and latest change."""
    span = range_of(context, request)
    flows, steps = flows_by_month(context, span.start_date, span.end_date), _steps(context, span, request.step)
    ids = [resolve(context, Category, request.category).id] if request.category else category_ids(context, income=False)
    sums: dict[str | None, list[int]] = {
        id_: [sum(flows[month].by_category[id_] for month in months) for _, months in steps] for id_ in ids
    }
    if not request.category:
        sums[None] = [sum(flows[month].uncategorized_out for month in months) for _, months in steps]
    sums = {id_: amounts for id_, amounts in sums.items() if any(amounts)}
    periods, categories = [period for period, _ in steps], context.by_id(Category)
    sign = 1 if request.category and ids[0] in category_ids(context, income=True) else -1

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
        average=average_of(context, whole),
        change_percent=percent(latest * len(earlier) - sum(earlier), sum(earlier)),
    )


def average_of(context: Context, amounts: Sequence[int]) -> Decimal | None:
    return context.money(round(Fraction(sum(amounts), len(amounts)))) if amounts else None


def _steps(context: Context, span: Ranged, step: Step) -> list[tuple[Period, list[str]]]:
    return [(period, months_of(context.calendar, period)) for period in periods_in(context, span, step)]
