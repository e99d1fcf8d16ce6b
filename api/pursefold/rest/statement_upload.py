"""Routes for what banks report. An upload is no JSON, so its endpoint is written out."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, Json
from starlette.datastructures import UploadFile

from pursefold.core import models
from pursefold.core.models import parse_request
from pursefold.core.routes import B
from pursefold.core.threads import in_worker
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.execution.runner import run
from pursefold.formats.contents import Content
from pursefold.rest.endpoints import IdempotencyKey, WriteOptions, response_for
from pursefold.statements.account_files import FileChoice
from pursefold.statements.requests import SentStatement, StatementOptions
from pursefold.statements.sent_files import SentStatements
from pursefold.statements.service import import_statement, require_may_import
from pursefold.statements.several import import_statements

_TAG = "Statements"
_ACCOUNT = B + "/accounts/{account}"
_FILE = {"type": "string", "format": "binary"}
_SEVERAL_FILES = {
    "file": {"type": "array", "items": _FILE},
    "choices": {"type": "string", "description": "JSON, as in import_statements."},
    "partial": {"type": "boolean"},
}


def add_upload(router: APIRouter) -> None:
    router.add_api_route(
        _ACCOUNT + "/imports",
        upload_statement,
        methods=["POST"],
        status_code=201,
        response_model=import_statement.result_type,
        operation_id="upload_statement",
        description="Import a bank statement as a file, in any of the formats.\n\nNeeds `write` access.",
        tags=[_TAG],
        openapi_extra=_upload_body(),
    )
    router.add_api_route(
        B + "/imports",
        upload_statements,
        methods=["POST"],
        status_code=201,
        response_model=import_statements.result_type,
        operation_id="upload_statements",
        description="Import several statements, or zips of them, as one change.\n\nNeeds `write` access.",
        tags=[_TAG],
        openapi_extra=_body_of(_SEVERAL_FILES),
    )


async def upload_statement(
    http: Request,
    budget: str,
    account: str,
    query: Annotated[WriteOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Declares no form fields, since FastAPI would read the body for them before the access is checked."""
    caller = http.state.caller
    await in_worker(lambda: require_may_import(caller, budget, account))
    async with http.form(max_files=1, max_fields=20) as form:
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise InvalidInput('Send the statement as multipart/form-data, in a part named "file" with a filename.')
        options = parse_request(
            StatementOptions, {name: sent for name, sent in form.items() if name != "file" and sent}
        )

        def work() -> Response:
            request = SentStatement.of_file(account, upload.filename, Content.of(upload.file), options)
            outcome = run(
                import_statement, caller, request, budget, idempotency_key=idempotency_key, **query.model_dump()
            )
            return response_for(outcome, 201)

        return await in_worker(work, writes=True)


class _Fields(models.Request):
    choices: Json[Annotated[list[FileChoice], Field(max_length=limits.ITEMS_PER_BATCH)]] = []  # noqa: RUF012
    partial: bool = False


async def upload_statements(
    http: Request, budget: str, query: Annotated[WriteOptions, Query()], idempotency_key: IdempotencyKey = None
) -> Response:
    caller = http.state.caller
    await in_worker(lambda: require_may_import(caller, budget))
    async with http.form(max_files=limits.ITEMS_PER_BATCH, max_fields=20) as form:
        uploads = [one for one in form.getlist("file") if isinstance(one, UploadFile)]
        if not uploads or len(uploads) < len(form.getlist("file")):
            raise InvalidInput('Send the statements as multipart/form-data, in parts named "file" with filenames.')
        fields = parse_request(_Fields, {name: sent for name, sent in form.items() if name != "file" and sent})

        def work() -> Response:
            files = [(upload.filename, Content.of(upload.file)) for upload in uploads]
            request = SentStatements.of_files(files, fields.choices, partial=fields.partial)
            outcome = run(
                import_statements, caller, request, budget, idempotency_key=idempotency_key, **query.model_dump()
            )
            return response_for(outcome, 201)

        return await in_worker(work, writes=True)


def _upload_body() -> dict[str, Any]:
    """What OpenAPI says of the form. Its enumerations are among the schemas already, through the JSON routes."""
    options = StatementOptions.model_json_schema(ref_template="#/components/schemas/{model}")
    return _body_of({"file": _FILE} | options["properties"])


def _body_of(properties: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": ["file"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
