"""Carrying a file's saved reports into a new budget."""

from pydantic_core import to_json

from pursefold.budget_import.automation import ids_by_reference
from pursefold.budget_import.limits import Scale, fit_name, number_repeats
from pursefold.budget_import.writer import Writer
from pursefold.budgets.stage import Stage
from pursefold.core.models import parse_request
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, NotFound
from pursefold.domain.messages import message
from pursefold.domain.text import name_key
from pursefold.formats.import_warnings import WarningKind, named
from pursefold.formats.records import BudgetFile, ReportRecord
from pursefold.reports.saved import ChartedQuery, query_to_keep
from pursefold.store.tables.filters import SavedReport

_GONE = message("it filters by something that is gone")


class ReportWarning(WarningKind):
    REPORT_LEFT_OUT = message("A saved report that cannot be run here is left out.")
    REPORT_KEPT = message(
        "A saved report is kept, but its figures may differ: here spending is net of refunds, and hidden categories "
        "and uncategorized money always count."
    )


def write_saved_reports(stage: Stage, writer: Writer, file: BudgetFile, scale: Scale) -> None:
    """After all else, so that each is checked like one that is saved by hand."""
    if not file.reports:
        return
    known = ids_by_reference(writer.ids)
    kept: list[tuple[ReportRecord, dict[str, str]]] = []
    with stage.reading() as context:
        for record in file.reports:
            try:
                if len(kept) == limits.SAVED_PER_BUDGET:
                    raise InvalidInput("A budget holds at most {most} saved reports.", most=limits.SAVED_PER_BUDGET)
                ids = {field: known[reference] for field, reference in record.references.items()}
                amounts = {field: context.money(scale(amount)) for field, amount in record.amounts.items()}
                query = query_to_keep(context, parse_request(ChartedQuery, record.arguments | ids | amounts))
            except (KeyError, NotFound):
                file.leave_out_report(ReportWarning.REPORT_LEFT_OUT, record.name, _GONE)
            except InvalidInput as error:
                file.leave_out_report(ReportWarning.REPORT_LEFT_OUT, record.name, error.message)
            else:
                record.name = fit_name(record.name, file.warnings)
                kept.append((record, query))
    number_repeats((record for record, _ in kept), file.warnings)
    for record, _ in kept:
        file.warnings.add(ReportWarning.REPORT_KEPT, named(record.name))
    rows = [(record.name, name_key(record.name), to_json(query).decode()) for record, query in kept]
    writer.insert(SavedReport, ("name", "key", "query"), rows)
