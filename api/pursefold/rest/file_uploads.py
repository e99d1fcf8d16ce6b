"""A file that comes as multipart/form-data, for a request that otherwise holds it as Base64."""

from base64 import b64encode
from typing import Any

from fastapi import Request
from starlette.datastructures import FormData, UploadFile

from pursefold.core.caller import require_access
from pursefold.core.context import reading
from pursefold.core.files import printable_name
from pursefold.core.routes import Route
from pursefold.core.threads import in_worker
from pursefold.domain.errors import InvalidInput
from pursefold.execution.runner import may_call

_FORM = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}, "required": ["file"]}
UPLOAD_BODY = {"requestBody": {"content": {"multipart/form-data": {"schema": _FORM}}}}


async def fields_of_upload(http: Request, route: Route) -> dict[str, Any]:
    """The access is checked before the body is read."""

    def require_may_call() -> None:
        with reading(http.state.caller, http.path_params["budget"]) as context:
            if not may_call(context.access, route.operation):
                require_access(context.access, route.operation.access)

    await in_worker(require_may_call)
    async with http.form(max_files=1, max_fields=20) as form:
        return await in_worker(lambda: file_fields(form)) | {
            name: sent for name, sent in form.items() if name != "file"
        }


def file_fields(form: FormData) -> dict[str, Any]:
    upload = form.get("file")
    if not isinstance(upload, UploadFile):
        raise InvalidInput('Send the file as multipart/form-data, in a part named "file" that has a filename.')
    return {"base64": b64encode(upload.file.read()).decode(), "name": printable_name(upload.filename)}
