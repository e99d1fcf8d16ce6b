"""What a custom report's choices and figures are called, and where a figure leads."""

from urllib.parse import urlencode

from pursefold.core.context import Context
from pursefold.reports.items import name_of
from pursefold.reports.query_models import ReportItem, ReportPeriod, ReportQuery, ReportResult
from pursefold_web.ui.pages import day, short_month

MEASURES = {"spending": "Spending", "income": "Income", "net": "Income less spending", "budgeted": "Budgeted"}
COMPARISONS = {"previous_period": "The period before", "previous_year": "A year before"}
CHARTS = {"bars": "Bars", "stacked": "Stacked bars", "lines": "Lines", "donut": "Donut", "table": "Table"}


def title_of(report: ReportResult | ReportQuery) -> str:
    return f"{MEASURES[report.measure]} by {report.group_by}" + (f" and {report.step}" if report.step else "")


def item_label(found: ReportResult, item: ReportItem) -> str:
    return short_month(name_of(found, item)) if found.group_by == "month" else name_of(found, item)


def period_label(period: ReportPeriod) -> str:
    """A week goes by its first day."""
    year, _, part = period.name.partition("-")
    if part.isdigit():
        return short_month(period.name)
    return day(period.start_date) if part.startswith("W") else f"{part} {year}".strip()


def link_to(
    context: Context,
    found: ReportResult,
    item: ReportItem | None = None,
    period: ReportPeriod | None = None,
    *,
    previous: bool = False,
) -> str | None:
    """The transactions behind a figure. What is budgeted has none."""
    filters = found.filter_for(item, period, previous=previous)
    return None if filters is None else f"/budgets/{context.budget.id}/transactions?{urlencode(filters)}"
