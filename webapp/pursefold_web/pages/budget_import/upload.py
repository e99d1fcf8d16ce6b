"""Moving a budget in from an export, the report on it, and moving it out again."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from starlette.datastructures import FormData, UploadFile

from pursefold.archive.export import download_archive
from pursefold.budget_import.report import list_imports
from pursefold.budget_import.service import BudgetImport, ImportOptions, import_budget
from pursefold.budgets.defaults import assume_time_zone
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import NoInput
from pursefold.core.shares import Load
from pursefold.core.threads import in_worker
from pursefold.domain import limits
from pursefold.domain.errors import NotFound, as_full_disk
from pursefold.domain.messages import message
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.apps.builder import CurrencyNeeded
from pursefold.formats.apps.uploads import MOST_FILES, Upload
from pursefold.formats.records import Progress
from pursefold.rest.downloads import file_response
from pursefold_web.locales.formats import PageLocale
from pursefold_web.pages.budgets.overview import currency_choices, likely_currency, time_zone_choices
from pursefold_web.ui.form_keys import keep_reply, once
from pursefold_web.ui.forms import FieldError, Form, blaming, read_fields
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user, render_in_budget
from pursefold_web.ui.visits import current_locale, current_visit

router = page_router("/budgets")

_SECONDS_BETWEEN_REPORTS = 0.15


@router.get("/import")
def import_page(request: Request, caller: SignedIn) -> Response:
    likely = likely_currency(caller)
    return render_for_user(
        request,
        caller,
        "budget_import/upload.html",
        form=Form({"time_zone": assume_time_zone(caller).value}),
        currencies=[("", "As in the export"), *currency_choices(likely)],
        likely_currency=likely,
        time_zones=time_zone_choices(),
        export_bytes=limits.UPLOAD_BYTES,
        largest_bytes=limits.ARCHIVE_BYTES,
    )


@router.post("/import")
async def upload_export(request: Request, caller: SignedIn) -> Response:
    sent = await read_fields(request, max_files=MOST_FILES, max_fields=20)
    progress: dict[str, Any] = {}
    work = asyncio.create_task(
        _import(caller, sent, lambda stage, done, total: progress.update(stage=stage, done=done, total=total))
    )
    if "HX-Request" not in request.headers:
        return redirect(await work)
    while not (progress or work.done()):  # A form that was sent before gets no stream, but its first reply.
        await asyncio.wait([work], timeout=_SECONDS_BETWEEN_REPORTS)
    if not progress:
        await work
    # The progress travels in this reply, so no other request, and no other replica, needs to know of the import.
    lines = _progress_lines(work, progress, current_locale())
    return StreamingResponse(lines, media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


@router.get("/{budget}/import-report")
def import_report(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        reports = list_imports.within(context, NoInput()).items
        if not reports:
            raise NotFound("This budget was started here, so it has no import to report on.")
        return render_in_budget(request, context, "budget_import/report.html", report=reports[0])


@router.get("/{budget}/export", tags=[Load.HEAVY])
def export_archive(caller: SignedIn, budget: str) -> Response:
    file = download_archive(caller, budget)
    return file_response(file)


async def _import(caller: Caller, sent: FormData, progress: Progress) -> str:
    """Returns the address of the report. It goes on to its end if the browser has left."""

    def import_once() -> str:
        with once(caller.site):
            progress(message("Starting"), 0, 1)
            address = f"/budgets/{_import_fields(caller, sent, progress)}/import-report"
        keep_reply(caller.site, current_visit(), address, load=True)
        return address

    try:
        return await in_worker(import_once, writes=True)
    finally:
        await sent.close()


def _import_fields(caller: Caller, sent: FormData, progress: Progress) -> str:
    """Returns the new budget's id."""
    uploads = [one for one in sent.getlist("file") if isinstance(one, UploadFile)]
    files = [Upload(one.filename, one.file) for one in uploads if one.filename]
    if not files:
        raise FieldError("file", "Choose the file that you exported.")
    form = Form([(name, text) for name, text in sent.multi_items() if isinstance(text, str) and text.strip()])
    options = [name for name in ImportOptions.model_fields if name in form]
    wanted = form.parse(BudgetImport, *options, file=files, progress=progress, asks_for_currency=True)
    with blaming("file"):
        try:
            return import_budget(caller, wanted).id
        except Ambiguous as error:
            raise FieldError(error.option, "{cause} Choose the right one.", cause=error.cause) from None
        except CurrencyNeeded as error:
            raise FieldError("currency", "{cause} Check the currency here, then import.", cause=error.message) from None
        except OSError as error:  # Once progress is being sent, no handler of errors can answer.
            raise as_full_disk(error) from None


async def _progress_lines(work: asyncio.Task[str], progress: dict[str, Any], locale: PageLocale) -> AsyncIterator[str]:
    """Lines of JSON. The last has the report's `address`, or an error's `field` and `detail`."""
    while not work.done():
        yield json.dumps(progress | {"stage": locale.word(progress["stage"])}) + "\n"
        await asyncio.wait([work], timeout=_SECONDS_BETWEEN_REPORTS)
    try:
        yield json.dumps({"address": work.result()}) + "\n"
    except FieldError as error:
        yield json.dumps({"field": error.field, "detail": locale.word(error.message)}) + "\n"
