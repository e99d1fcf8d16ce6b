"""The report query's figures as cells that open their transactions."""

from pursefold.core.context import Context
from pursefold.reports.query_models import ReportItem, ReportPeriod, ReportResult
from pursefold_web.pages.reports.parts import UNCATEGORIZED, Cell, register


def item_cell(found: ReportResult, item: ReportItem) -> Cell:
    return Cell(item.name or ("No payee" if found.group_by == "payee" else UNCATEGORIZED), small=item.group)


def total_cell(
    context: Context, found: ReportResult, part: ReportItem | ReportPeriod | None = None, *, previous: bool = False
) -> Cell:
    """Of the whole report or a part of it, or of the same in the comparison."""
    item, period = (None, part) if isinstance(part, ReportPeriod) else (part, None)
    figures, filters = part or found, found.filter_for(item, period, previous=previous)
    amount = figures.previous if previous else figures.total
    return Cell(amount, register(context, None, **filters) if filters and amount else None)
