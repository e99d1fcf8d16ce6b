"""The report query's result as each kind of chart."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from pursefold.core.context import Context
from pursefold.reports.items import THE_REST, name_of, rest_of
from pursefold.reports.query_models import ReportItem, ReportResult
from pursefold.reports.saved import ChartKind
from pursefold_web.pages.reports.custom_words import COMPARISONS, MEASURES, item_label, link_to, period_label, title_of
from pursefold_web.pages.reports.parts import COLOURS, Chart, Series

_BARS = 12


def chart_of(context: Context, found: ReportResult, kind: ChartKind) -> Chart:
    """Bars stand in for a donut of net amounts that differ in sign, and for a table."""
    if kind == "donut" and (donut := _donut(context, found)):
        return donut
    if found.step and kind in ("stacked", "lines"):
        return _items_over_time(context, found, is_line=kind == "lines")
    if found.periods:
        return _totals_over_time(context, found, is_line=kind == "lines")
    return _bars(context, found)


def outside_a_donut(found: ReportResult) -> list[ReportItem]:
    """Those that go the other way, such as a category with more refunds than spending."""
    return [one for one in found.items if found.measure != "net" and _upright(found, [one.total])[0] < 0]


def _bars(context: Context, found: ReportResult) -> Chart:
    items = _largest(found, _BARS)
    links = [link_to(context, found, one) for one in items]
    series = [Series(MEASURES[found.measure], _upright(found, (one.total for one in items)), "first", links)]
    if found.compare:
        links = [link_to(context, found, one, previous=True) for one in items]
        series.append(
            Series(COMPARISONS[found.compare], _upright(found, (one.previous for one in items)), "faint", links)
        )
    return Chart("rows", title_of(found), [name_of(found, one) for one in items], series)


def _donut(context: Context, found: ReportResult) -> Chart | None:
    outside = outside_a_donut(found)
    items = [one for one in _largest(found, len(COLOURS)) if one.total and one not in outside]
    parts = [(item_label(found, one), one.total, link_to(context, found, one)) for one in items]
    if (rest := rest_of(found, [*items, *outside])) and rest.total:
        parts.append((THE_REST, rest.total, None))
    if len({total > 0 for _, total, _ in parts}) != 1:
        return None
    labels, totals, links = zip(*parts, strict=True)
    series = Series(MEASURES[found.measure], _upright(found, totals), "first", links)
    return Chart("donut", title_of(found), labels, [series], [*COLOURS[: len(items)], "faint"])


def _totals_over_time(context: Context, found: ReportResult, is_line: bool) -> Chart:
    totals = _upright(found, (one.total for one in found.periods))
    links = [link_to(context, found, period=one) for one in found.periods]
    series = [Series(MEASURES[found.measure], totals, "first", links, is_line)]
    series += _comparison(context, found, "second" if is_line else "faint", is_line)
    return Chart("columns", title_of(found), list(map(period_label, found.periods)), series)


def _items_over_time(context: Context, found: ReportResult, is_line: bool) -> Chart:
    items = _largest(found, len(COLOURS))
    series = [
        Series(
            name_of(found, item),
            _upright(found, item.amounts),
            colour,
            [link_to(context, found, item, one) for one in found.periods],
            is_line,
        )
        for item, colour in zip(items, COLOURS, strict=False)
    ]
    if not is_line:  # A stack's height is the period's total, which lines do not show.
        if rest := rest_of(found, items):
            series.append(Series(THE_REST, _upright(found, rest.amounts), "faint"))
        series += _comparison(context, found, "ink", is_line=True)
    return Chart("columns" if is_line else "stack", title_of(found), list(map(period_label, found.periods)), series)


def _comparison(context: Context, found: ReportResult, colour: str, is_line: bool) -> list[Series]:
    if not found.compare:
        return []
    links = [link_to(context, found, period=one, previous=True) for one in found.periods]
    totals = _upright(found, (one.previous for one in found.periods))
    return [Series(COMPARISONS[found.compare], totals, colour, links, is_line)]


def _largest(found: ReportResult, most: int) -> Sequence[ReportItem]:
    """Most money has no tag, and would flatten the tags."""
    return ([one for one in found.items if one.id or found.group_by != "tag"] or found.items)[:most]


def _upright(found: ReportResult, amounts: Iterable[Decimal | None]) -> list[Decimal]:
    """More spending is a longer bar."""
    return [(-one if found.measure == "spending" else one) if one else Decimal() for one in amounts]
