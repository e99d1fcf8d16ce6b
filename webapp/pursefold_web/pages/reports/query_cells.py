"""The report query's figures as cells that open their transactions."""

from pursefold.core.context import Context
from pursefold.reports.items import name_of
from pursefold.reports.query_models import ReportItem, ReportPeriod, ReportResult
from pursefold_web.pages.reports.custom_tables import figure
from pursefold_web.pages.reports.parts import Cell


def item_cell(found: ReportResult, item: ReportItem) -> Cell:
    return Cell(name_of(found, item), small=item.group)


def total_cell(
    context: Context, found: ReportResult, part: ReportItem | ReportPeriod | None = None, *, previous: bool = False
) -> Cell:
    """Of the whole report or a part of it, or of the same in the comparison."""
    item, period = (None, part) if isinstance(part, ReportPeriod) else (part, None)
    figures = part or found
    amount = figures.previous if previous else figures.total
    return figure(context, found, amount, item, period, previous=previous)
