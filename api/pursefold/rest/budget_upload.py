"""Routes for files that come in. An upload is no JSON, so its endpoint is written out."""

from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request, Response
from starlette.datastructures import UploadFile

from pursefold.budget_import.service import BudgetImport, ImportOptions, import_budget, require_may_import
from pursefold.core.models import parse_request
from pursefold.core.routes import Route
from pursefold.core.threads import in_worker
from pursefold.domain.errors import InvalidInput
from pursefold.execution.runner import run
from pursefold.formats.apps.uploads import MOST_FILES, Upload
from pursefold.rest.endpoints import IdempotencyKey, WriteOptions, response_for

IMPORT_BUDGET = Route("POST", "/budgets/import", import_budget, 201)


async def upload_budget(
    http: Request, query: Annotated[WriteOptions, Query()], idempotency_key: IdempotencyKey = None
) -> Response:
    """Declares no form fields, since FastAPI would read the body for them before the access is checked."""
    caller = http.state.caller
    require_may_import(caller)
    async with http.form(max_files=MOST_FILES, max_fields=20) as form:
        files = [Upload(one.filename or "", one.file) for one in form.getlist("file") if isinstance(one, UploadFile)]
        if not files:
            raise InvalidInput('Send the export as multipart/form-data, in a part named "file" that has a filename.')
        options = parse_request(ImportOptions, {name: sent for name, sent in form.items() if name != "file" and sent})
        request = BudgetImport(file=files, **dict(options))
        work = partial(run, import_budget, caller, request, dry_run=query.dry_run, idempotency_key=idempotency_key)
        return response_for(await in_worker(work, writes=True), IMPORT_BUDGET.status)


def upload_body() -> dict[str, Any]:
    """What OpenAPI says of the form."""
    file = {"type": "string", "format": "binary", "description": "The export. Repeat it for one of several files."}
    options = ImportOptions.model_json_schema()
    schema = options | {"properties": {"file": file} | options["properties"], "required": ["file"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
