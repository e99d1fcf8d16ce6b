"""The operation that makes a budget from an export, whole or not at all."""

import hashlib
from typing import Annotated, Any, BinaryIO
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, SkipValidation, field_serializer
from pydantic.json_schema import SkipJsonSchema

from pursefold.domain.access import Access
from pursefold.domain.errors import InvalidInput
from pursefold.domain.money import Currency
from pursefold.domain.text import counted, quoted
from pursefold.formats.actual.export import read_export
from pursefold.formats.records import BudgetFile, Progress
from pursefold.services.budgets import NewBudget, TimeZone, new_budget_row
from pursefold.services.core import clock
from pursefold.services.core.caller import Caller, require_access
from pursefold.services.core.models import Name, Request
from pursefold.services.core.operation import across_budgets
from pursefold.services.imports.automation import fit_automation
from pursefold.services.imports.fitting import Scale, fit_budget, fit_name
from pursefold.services.imports.reports import ImportReport, report_on
from pursefold.services.imports.staging import staging, sweep_hidden_budgets
from pursefold.services.imports.writer import Writer


class ImportOptions(Request):
    name: Name | None = None
    """By default, the export's own."""
    currency: str | None = None
    """An ISO 4217 code. By default the export's own or, if it names none, USD. It cannot change later."""
    time_zone: TimeZone = "UTC"
    """Decides what "today" is."""
    whole_units: bool = False
    """Read the export's amounts as whole units, not hundredths. For JPY and the like, where Actual shows both."""


class BudgetImport(ImportOptions):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: Annotated[BinaryIO, SkipValidation, SkipJsonSchema()]
    """Open for reading, and seekable."""
    progress: SkipJsonSchema[Progress | None] = None
    """Called with the stage, how much of it is done and how much there is, while no lock is held."""

    @field_serializer("file")
    def _digest(self, file: Any) -> str:
        """What tells a retry from another upload under the same idempotency key."""
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


@across_budgets(Access.WRITE)
def import_budget(caller: Caller, request: BudgetImport) -> ImportReport:
    """Make a budget, which the caller owns, from an Actual Budget export. Nothing is kept unless all of it is."""
    require_may_import(caller)
    progress = request.progress or (lambda stage, done, total: None)
    chosen = Currency.from_code(request.currency) if request.currency else None
    today = clock.now().astimezone(ZoneInfo(request.time_zone)).date()
    file = read_export(request.file, today, progress)
    currency = chosen or _currency_of(file)
    scale = Scale(0 if request.whole_units else file.decimals, currency)
    fit_budget(file, scale)
    fit_automation(file, scale, today)
    name = request.name or fit_name(file.name or "Imported budget", file.remarks)
    budget = new_budget_row(NewBudget(name=name, currency=currency.code, mode=file.mode, time_zone=request.time_zone))

    sweep_hidden_budgets(caller.site.database)
    with staging(caller, budget) as stage:
        writer = Writer(stage, file)
        writer.write(today, progress)
        with stage.showing(import_budget.name) as change:
            report = report_on(change, file, writer.counts)
            stage.keep_report(change, report.model_dump(mode="json"))
            transactions = counted(report.counts["transactions"], "transaction")
            change.summary = f"Imported {quoted(name)} from {file.source}, with {transactions}"
    progress("Finishing", 1, 1)
    return report


def require_may_import(caller: Caller) -> None:
    """A door may ask this first, so as not to take in an upload for nothing."""
    require_access(caller.access, Access.WRITE)
    caller.require_all_budgets()


def _currency_of(file: BudgetFile) -> Currency:
    try:
        return Currency.from_code(file.currency or "USD")
    except InvalidInput:
        named = quoted(str(file.currency)[:20])
        raise InvalidInput(f"The export's currency {named} is no ISO 4217 code. Name one, such as USD.") from None
