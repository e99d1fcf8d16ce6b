"""The pages. The browser keeps the file and sends it with each preview, so the server holds nothing in between."""

from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile

from pursefold.accounts.service import get_account
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.core.rates import MissingRate
from pursefold.core.threads import in_worker
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput, Outdated, Refusal, TooLarge
from pursefold.domain.messages import Message, message
from pursefold.execution.runner import run
from pursefold.formats.contents import Content
from pursefold.formats.statements.pdf.lines import Locked
from pursefold.ledger.requests import OneAccount
from pursefold.statements.requests import SentStatement, StatementOptions
from pursefold.statements.service import (
    RateNeeded,
    StatementPreview,
    import_statement,
    preview_statement,
    require_may_import,
)
from pursefold_web.pages.statements.options import ROLE_LABELS, column_choices, form_for, options_from
from pursefold_web.ui.editors import as_previewed
from pursefold_web.ui.forms import FieldError, Form, read_fields
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.paths import lead_to
from pursefold_web.ui.visits import say
from pursefold_web.ui.writes import save, save_typed_rate

router = page_router("/budgets/{budget}")


@router.get("/accounts/{account}/import")
def import_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    return _page(request, caller, budget, account, Form())


@router.post("/accounts/{account}/import")
async def send_statement(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    await in_worker(lambda: require_may_import(caller, budget, account))
    fields = await read_fields(request, max_files=1, max_fields=2 * limits.ITEMS_PER_BATCH)
    try:
        return await in_worker(lambda: _preview_or_import(request, caller, budget, account, fields), writes=True)
    finally:
        await fields.close()


def _preview_or_import(request: Request, caller: Caller, budget: str, account: str, fields: FormData) -> Response:
    try:
        sent, checksum, form = _statement_in(fields, account)
    except Refusal as error:
        if "HX-Request" in request.headers:
            raise
        return _page(request, caller, budget, account, Form().refused(FieldError("file", error.message)))
    if "import" not in form:
        return _preview(request, caller, budget, sent, checksum)
    try:
        done = save(import_statement, caller, sent, budget, as_previewed(form))
    except Outdated as error:
        return _preview(request, caller, budget, sent, checksum, error.message)
    counts = done.model_dump(include={"account", "added", "matched", "skipped"})
    say(message("Imported into {account}: {added:,} new, {matched:,} matched, {skipped:,} skipped", **counts))
    return lead_to(request, request.url.path.removesuffix("/import"), load=True)


def _statement_in(fields: FormData, account: str) -> tuple[SentStatement, str, Form]:
    """Options, and the Import button, count only for the file whose preview they were a part of."""
    upload = fields.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise FieldError("file", "Choose a file from your bank.")
    content = Content.of(upload.file)
    checksum = content.checksum()
    texts = [(name, text) for name, text in fields.multi_items() if isinstance(text, str)]
    form = Form(texts if fields.get("previewed") == checksum else ())
    options = options_from(form, password=Form(texts)["password"])
    return SentStatement.of_file(account, upload.filename, content, options), checksum, form


def _preview(
    request: Request, caller: Caller, budget: str, sent: SentStatement, checksum: str, outdated: Message | None = None
) -> Response:
    options = StatementOptions.model_validate(sent.given(*StatementOptions.model_fields))
    save_typed_rate(caller, budget)
    try:
        preview = _with_rates(caller, budget, sent)
    except (InvalidInput, TooLarge) as error:
        form = form_for(options, None)
        form.status = 200 if "HX-Request" in request.headers else 422  # The earlier file's preview must go.
        return _page(
            request, caller, budget, sent.account, form, error=error.message, is_locked=isinstance(error, Locked)
        )
    form = form_for(options, preview.reading)
    found = {"preview": preview, "checksum": checksum, "is_locked": bool(sent.password), "error": outdated}
    return _page(request, caller, budget, sent.account, form, **found)


def _with_rates(caller: Caller, budget: str, sent: SentStatement) -> StatementPreview:
    """A dry run fetches the rates that are missing, where it can."""
    preview = preview_statement(caller, sent, budget)
    if not (preview.missing_rate and preview.outcome):
        return preview
    try:
        run(import_statement, caller, sent, budget, dry_run=True)
    except MissingRate as error:
        needed = RateNeeded(currency=error.code, date=error.days[0])
        return StatementPreview(reading=preview.reading, refusal=error.message, missing_rate=needed)
    return preview_statement(caller, sent, budget)


def _page(request: Request, caller: Caller, budget: str, account: str, form: Form, **found: Any) -> Response:
    with reading(caller, budget) as context:
        values = {
            "account": get_account.within(context, parse_request(OneAccount, {"account": account})),
            "form": form,
            "preview": None,
            "error": None,
            "is_locked": False,
            "role_labels": ROLE_LABELS,
            "column_choices": column_choices,
            "largest_bytes": limits.UPLOAD_BYTES,
        }
        return render_in_budget(request, context, "statements/import.html", form.status, **values | found)
