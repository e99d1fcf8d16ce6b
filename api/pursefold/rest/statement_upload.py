"""Routes for what banks report. An upload is no JSON, so its endpoint is written out."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import UploadFile

from pursefold.core.models import parse_request
from pursefold.core.routes import B
from pursefold.core.threads import in_worker
from pursefold.domain.errors import InvalidInput
from pursefold.execution.runner import run
from pursefold.rest.endpoints import IdempotencyKey, WriteOptions, response_for
from pursefold.statements.requests import SentStatement, StatementOptions
from pursefold.statements.service import import_statement, require_may_import

_TAG = "Statements"
_ACCOUNT = B + "/accounts/{account}"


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
        request = await in_worker(lambda: SentStatement.of_file(account, upload.filename, upload.file.read(), options))

    def work() -> Response:
        outcome = run(import_statement, caller, request, budget, dry_run=query.dry_run, idempotency_key=idempotency_key)
        return response_for(outcome, 201)

    return await in_worker(work, writes=True)


def _upload_body() -> dict[str, Any]:
    """What OpenAPI says of the form. Its enumerations are among the schemas already, through the JSON routes."""
    options = StatementOptions.model_json_schema(ref_template="#/components/schemas/{model}")
    properties = {"file": {"type": "string", "format": "binary"}} | options["properties"]
    schema = {"type": "object", "properties": properties, "required": ["file"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}
