"""The quick ways to sum a whole budget's spending or income: month by month, from what is stored or remembered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from pursefold.core.context import Context
from pursefold.core.touched import Touched
from pursefold.domain.months import Month
from pursefold.ledger.filters import Flow, RegisterFilter
from pursefold.ledger.flows import Flows, category_ids, flows_by_month
from pursefold.reports.query_sums import By, Key, Sums, sum_lines, together
from pursefold.reports.ranges import Ranged, months_of, span_of
from pursefold.store.tables.ledger import Category, Group, Tagging


class _Remembered(NamedTuple):
    # Readers add the months that they need. All of them see the same version, so they cannot disagree.
    months: dict[Month, Sums]
    places: dict[str, tuple[str, bool]]  # each category's group, and whether that is one of income


def sum_months(context: Context, flow: Flow, by: By | None, spans: Sequence[Ranged], with_counts: bool) -> list[Sums]:
    """For spans that meet where months do. The stored totals are by category, and count no transactions."""
    if not spans:
        return []
    whole = Ranged(start_date=spans[0].start_date, end_date=spans[-1].end_date)
    is_stored = by in ("category", "group") and not with_counts
    by_month = (_from_stored_totals if is_stored else _from_memory)(context, flow, by, whole)
    found = [[by_month[month] for month in months_of(context.calendar, span) if month in by_month] for span in spans]
    return [parts[0] if len(parts) == 1 else together(parts) for parts in found]


def _from_stored_totals(context: Context, flow: Flow, by: By | None, span: Ranged) -> Mapping[Month, Sums]:
    sides = {"spending": [False], "income": [True], "budget": [False, True]}[flow]
    categories = [context.by_id(Category)[id_] for income in sides for id_ in category_ids(context, income)]

    def sums_of(flows: Flows) -> Sums:
        amounts = Counter[Key]()
        for category in categories:
            if amount := flows.by_category.get(category.id):
                amounts[category.group_id if by == "group" else category.id] += amount
        amounts[None] = sum(flows.uncategorized_in if income else flows.uncategorized_out for income in sides)
        return Sums(amounts, amount=amounts.total())

    def load() -> dict[Month, Sums]:
        return {month: sums_of(one) for month, one in flows_by_month(context, span.start_date, span.end_date).items()}

    return context.cached(("stored sums", flow, by, span), load)


def _from_memory(context: Context, flow: Flow, by: By | None, span: Ranged) -> Mapping[Month, Sums]:
    """Only a month that was written to, or that the range cuts, is summed again."""
    calendar, wanted = context.calendar, RegisterFilter(flow=flow)
    months, known, found = months_of(calendar, span), _remembered(context, flow, by), {}
    for month in {months[0], months[-1]}:
        whole = span_of(calendar, month)
        part = Ranged(start_date=max(span.start_date, whole.start_date), end_date=min(span.end_date, whole.end_date))
        if part != whole:
            (found[month],) = sum_lines(context, wanted, by, [part])
            months.remove(month)
    for run in _runs_missing(months, known):
        known.update(zip(run, sum_lines(context, wanted, by, [span_of(calendar, one) for one in run]), strict=True))
    return found | {month: known[month] for month in months}


def _runs_missing(months: Sequence[Month], known: Mapping[Month, Sums]) -> list[list[Month]]:
    return [list(run) for is_known, run in groupby(months, known.__contains__) if not is_known]


def _remembered(context: Context, flow: Flow, by: By | None) -> dict[Month, Sums]:
    def start() -> _Remembered:
        groups, categories = context.by_id(Group), context.by_id(Category).values()
        return _Remembered({}, {one.id: (one.group_id, groups[one.group_id].income) for one in categories})

    def revise(kept: _Remembered, touched: Touched) -> _Remembered:
        fresh = start()
        has_moved = any(fresh.places.get(id_, place) != place for id_, place in kept.places.items())
        if not has_moved and not (by == "tag" and touched.includes(Tagging)):
            fresh.months.update(kept.months)
            for month in touched.months:
                fresh.months.pop(month, None)
        return fresh

    return context.revised(("report months", flow, by), start, revise).months
