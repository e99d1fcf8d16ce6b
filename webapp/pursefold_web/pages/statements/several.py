"""The page of imports, which takes several files. The browser keeps them, and sends them with each preview."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile

from pursefold.accounts.service import list_accounts
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import NoInput
from pursefold.core.threads import in_worker
from pursefold.domain import limits
from pursefold.domain.errors import Conflict, InvalidInput, Outdated, TooLarge
from pursefold.domain.money import Currency
from pursefold.execution.runner import run
from pursefold.formats.contents import Content
from pursefold.onboarding.checklist import first_steps
from pursefold.statements.account_files import FileChoice
from pursefold.statements.sent_files import SentStatements
from pursefold.statements.service import list_statement_imports
from pursefold.statements.several import StatementsImported, import_statements
from pursefold_web.pages.statements.choices import choices_from, shown_files
from pursefold_web.pages.statements.options import ROLE_LABELS, column_choices
from pursefold_web.ui.editors import as_previewed
from pursefold_web.ui.forms import FieldError, Form, read_fields
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import as_options, render_in_budget
from pursefold_web.ui.paths import lead_to
from pursefold_web.ui.writes import WriterCurrency, save, save_typed_rate

router = page_router("/budgets/{budget}")

_FIELDS_PER_FILE = 40


@router.get("/imports")
def imports_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _page(request, caller, budget, Form())


@router.post("/imports")
async def send_statements(request: Request, caller: SignedIn, budget: str, currency: WriterCurrency) -> Response:
    fields = await read_fields(request, limits.ITEMS_PER_BATCH, _FIELDS_PER_FILE * limits.STATEMENTS_AT_ONCE)
    try:
        return await in_worker(lambda: _preview_or_import(request, caller, budget, currency, fields), writes=True)
    finally:
        await fields.close()


def _preview_or_import(request: Request, caller: Caller, budget: str, currency: Currency, fields: FormData) -> Response:
    """Choices, and the Import button, count only for the files whose preview they were a part of."""
    uploads = [one for one in fields.getlist("file") if isinstance(one, UploadFile) and one.filename]
    files = [(one.filename, Content.of(one.file)) for one in uploads]
    checksum = sha256(repr([(name, content.checksum()) for name, content in files]).encode()).hexdigest()
    is_previewed = fields.get("previewed") == checksum
    form = Form([(name, text) for name, text in fields.multi_items() if isinstance(text, str) and is_previewed])
    outdated = None
    try:
        if not files:
            raise FieldError("file", "Choose the files from your bank.")
        save_typed_rate(caller, budget)
        choices = choices_from(form, currency)
        if password := fields.get("password"):
            choices.append(form.parse(FileChoice, password=password))
        if "import" in form:
            try:
                save(import_statements, caller, SentStatements.of_files(files, choices), budget, as_previewed(form))
                return lead_to(request, _next_step(caller, budget), load=True)
            except Outdated as error:
                outdated = error.message
        sent = SentStatements.of_files(files, choices, partial=True)
        preview = run(import_statements, caller, sent, budget, dry_run=True).result
    except (InvalidInput, TooLarge, Conflict) as error:
        is_in_place = "HX-Request" in request.headers
        if is_in_place and (is_previewed or not files):
            raise
        form = Form().refused(error)
        form.status = 200 if is_in_place else 422  # The earlier files' preview must go.
        return _page(request, caller, budget, form, error=error.message)
    return _page(request, caller, budget, Form(), preview, choices, checksum=checksum, error=outdated)


def _next_step(caller: Caller, budget: str) -> str:
    with reading(caller, budget) as context:
        steps = first_steps(context)
        return f"/budgets/{context.budget.id}/{'first-budget' if steps and not steps.has_budgeted else 'review'}"


def _page(
    request: Request,
    caller: Caller,
    budget: str,
    form: Form,
    preview: StatementsImported | None = None,
    choices: Sequence[FileChoice] = (),
    **found: Any,
) -> Response:
    with reading(caller, budget) as context:
        accounts = as_options(one for one in list_accounts.within(context, NoInput()).items if not one.closed)
        values = {
            "imports": list_statement_imports.within(context, NoInput()).items,
            "form": form,
            "several": preview,
            "shown": shown_files(preview, choices, accounts) if preview else [],
            "error": None,
            "is_locked": any(one.password for one in choices)
            or bool(preview and any(one.needs_password for one in preview.files)),
            "form_of": Form,
            "role_labels": ROLE_LABELS,
            "column_choices": column_choices,
            "most_files": limits.STATEMENTS_AT_ONCE,
            "largest_bytes": limits.UPLOAD_BYTES,
        }
        return render_in_budget(request, context, "statements/list.html", form.status, **values | found)
