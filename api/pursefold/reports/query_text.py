"""A report as a short table, for a chat."""

from collections.abc import Iterable, Sequence

from pursefold.core.tool_text import dates, flags, paragraph, raise_limit
from pursefold.domain.text import quoted
from pursefold.reports.items import in_order, name_of
from pursefold.reports.query_models import ReportFigures, ReportItem, ReportResult

_MOST_PERIODS = 13


def report_as_text(report: ReportResult) -> str:
    earlier = report.previous_range
    against = f", against {earlier.start_date} to {earlier.end_date}" if earlier else ""
    title = f"{report.measure.capitalize()} by {report.group_by} {dates(report.start_date, report.end_date)}{against}"
    is_narrowed = report.step and len(report.periods) > _MOST_PERIODS
    return paragraph(
        f"{title}, in {report.currency}:",
        _table(report) if report.items else "Nothing matches.",
        f"Only the last {_MOST_PERIODS} periods have a column. The totals count all." if is_narrowed else None,
        "A transaction counts under each of its tags, and once in the total." if report.group_by == "tag" else None,
        report.previous_in_part,
        report.cut or raise_limit(report.left_out),
        f"In the dashboard: {report.url}",
    )


def _table(report: ReportResult) -> str:
    periods = report.periods[-_MOST_PERIODS:] if report.step else []
    titles = {"total": "Total"}
    if report.compare:
        titles |= {"previous": "Previous", "change": "Change"}
    if report.count is not None:
        titles["count"] = "Transactions"
    if report.average not in (None, report.total):
        titles["average"] = f"Average whole {report.step or 'month'}"

    def line(name: str, amounts: Sequence[object], figures: ReportFigures) -> str:
        return _cells([name, *amounts[-_MOST_PERIODS:], *(getattr(figures, field) for field in titles)])

    head = [report.group_by.capitalize(), *(one.name + flags(part=not one.whole) for one in periods), *titles.values()]
    return paragraph(
        _cells(head),
        _cells("---" for _ in head),
        *(line(_name(report, item), item.amounts, item) for item in in_order(report)),
        line("Total", [period.total for period in periods], report),
    )


def _name(report: ReportResult, item: ReportItem) -> str:
    if item.name is None or report.group_by == "month":
        return name_of(report, item)
    return quoted(item.name).replace("|", r"\|")


def _cells(cells: Iterable[object]) -> str:
    return f"| {' | '.join('' if cell is None else str(cell) for cell in cells)} |"
