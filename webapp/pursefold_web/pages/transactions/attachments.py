"""A transaction's receipts, and reading one for the Add page."""

from collections.abc import Callable
from typing import Any

from fastapi import Request, Response

from pursefold.attachments.receipts import SentReceipt, read_receipt
from pursefold.attachments.service import (
    AttachmentToDelete,
    NewAttachment,
    OneAttachment,
    add_attachment,
    delete_attachment,
    download_attachment,
    list_attachments,
)
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.core.threads import in_worker
from pursefold.domain.errors import Refusal
from pursefold.domain.messages import message
from pursefold.execution.runner import run
from pursefold.rest.downloads import file_response
from pursefold.rest.file_uploads import file_fields
from pursefold.transactions.search import OneTransaction, get_transaction
from pursefold_web.ui.forms import FieldError, Form, Posted, read_fields
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.visits import say
from pursefold_web.ui.writes import ONLY_WRITERS, back, save

router = page_router("/budgets/{budget}")

_PATH = "/transactions/{transaction}/attachments"


@router.get(_PATH)
def attachments_page(request: Request, caller: SignedIn, budget: str, transaction: str) -> Response:
    wanted = parse_request(OneTransaction, {"transaction_id": transaction})
    with reading(caller, budget) as context:
        return render_in_budget(
            request,
            context,
            "transactions/attachments_page.html",
            transaction=get_transaction.within(context, wanted),
            attachments=list_attachments.within(context, wanted).items,
        )


@router.get(_PATH + "/{attachment}")
def attachment_file(caller: SignedIn, budget: str, transaction: str, attachment: str) -> Response:
    wanted = parse_request(OneAttachment, {"transaction_id": transaction, "attachment_id": attachment})
    return file_response(download_attachment(caller, wanted, budget))


@router.post(_PATH, dependencies=[ONLY_WRITERS])
async def attach_file(request: Request, caller: SignedIn, budget: str, transaction: str) -> Response:
    """With `show` in its address, it leads to the transaction's receipts."""

    def attach(file: dict[str, Any]) -> Response:
        added = save(
            add_attachment, caller, parse_request(NewAttachment, file | {"transaction_id": transaction}), budget
        )
        say(message("Attached {name:q}.", name=added.name))
        return redirect(request.url.path) if "show" in request.query_params else back(request, budget)

    return await _with_file(request, attach)


@router.post(_PATH + "/{attachment}/delete", dependencies=[ONLY_WRITERS])
def remove_attachment(
    request: Request, caller: SignedIn, form: Posted, budget: str, transaction: str, attachment: str
) -> Response:
    wanted = form.parse(AttachmentToDelete, transaction_id=transaction, attachment_id=attachment, confirm=True)
    save(delete_attachment, caller, wanted, budget)
    return back(request, budget)


@router.post("/receipts/read", dependencies=[ONLY_WRITERS])
async def read_for_the_form(request: Request, caller: SignedIn, budget: str) -> Response:
    def read(file: dict[str, Any]) -> Response:
        found = read_receipt(caller, parse_request(SentReceipt, file), budget)
        with reading(caller, budget) as context:
            return render_in_budget(request, context, "transactions/receipt_reading.html", found=found)

    return await _with_file(request, read)


def attach_sent_receipt(caller: Caller, budget: str, form: Form, transaction_id: str) -> None:
    """For a form that has just added this transaction. Undoing that takes the receipt along."""
    if not form["receipt"]:
        return
    try:
        run(add_attachment, caller, _sent_receipt(form, transaction_id), budget)
    except Refusal as error:
        say(message("The transaction was saved, but not its receipt. {cause}", cause=error.message))


def attach_instead_of_adding(caller: Caller, budget: str, form: Form, existing_id: str) -> None:
    attached = save(add_attachment, caller, _sent_receipt(form, existing_id), budget)
    say(message("Attached {name:q}, and added no transaction.", name=attached.name))


def _sent_receipt(form: Form, transaction_id: str) -> NewAttachment:
    return form.parse(NewAttachment, transaction_id=transaction_id, base64=form["receipt"], name=form["receipt_name"])


async def _with_file(request: Request, work: Callable[[dict[str, Any]], Response]) -> Response:
    fields = await read_fields(request, max_files=1)
    try:
        if not getattr(fields.get("file"), "filename", None):
            raise FieldError("file", "Choose a picture or a PDF.")
        return await in_worker(lambda: work(file_fields(fields)), writes=True)
    finally:
        await fields.close()
