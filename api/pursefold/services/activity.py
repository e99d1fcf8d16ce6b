"""Reading the change log."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field
from sqlmodel import col

from pursefold.domain import limits
from pursefold.domain.errors import NotFound
from pursefold.domain.text import quoted
from pursefold.services.core.context import Context
from pursefold.services.core.models import Page, PageSize, Request, Result
from pursefold.services.core.operation import reads
from pursefold.store.sql import fetch_all
from pursefold.store.tables.log import LoggedChange, LoggedRow
from pursefold.store.tables.people import User


class ChangeView(Result):
    id: str
    made_at: datetime
    actor: str
    """A person's email, or a token's name and id."""
    operation: str
    summary: str


class ChangedRow(Result):
    table: str
    id: str
    before: dict[str, Any] | None
    """As stored, so amounts are minor units. Null for an insert; for an update, only the fields that changed."""
    after: dict[str, Any] | None


class ChangeDetail(ChangeView):
    rows: list[ChangedRow]
    has_more_rows: bool


class ChangeQuery(Request):
    limit: PageSize = 50
    cursor: Annotated[str, Field(pattern="^[0-9]{1,18}$")] | None = None


class OneChange(Request):
    change_id: str


@reads
def list_changes(context: Context, request: ChangeQuery) -> Page[ChangeView]:
    """Who changed what, newest first."""
    older = [col(LoggedChange.version) < int(request.cursor)] if request.cursor else []
    found = context.all(LoggedChange, *older, order_by=[col(LoggedChange.version).desc()], limit=request.limit + 1)
    changes = found[: request.limit]
    return Page(
        items=_views(context, changes), next_cursor=str(changes[-1].version) if len(found) > len(changes) else None
    )


@reads
def get_change(context: Context, request: OneChange) -> ChangeDetail:
    """One change, with each row before and after."""
    found = context.all(LoggedChange, col(LoggedChange.id) == request.change_id)
    if not found:
        raise NotFound(f"There is no change {quoted(request.change_id)}.")
    order = [col(LoggedRow.table_name), col(LoggedRow.row_id)]
    rows = context.all(
        LoggedRow, col(LoggedRow.change_id) == found[0].id, order_by=order, limit=limits.ITEMS_PER_PAGE + 1
    )
    return ChangeDetail(
        **_views(context, found)[0].model_dump(),
        rows=[
            ChangedRow(table=row.table_name, id=row.row_id, before=row.before, after=row.after)
            for row in rows[: limits.ITEMS_PER_PAGE]
        ],
        has_more_rows=len(rows) > limits.ITEMS_PER_PAGE,
    )


def _views(context: Context, changes: list[LoggedChange]) -> list[ChangeView]:
    users = fetch_all(context.connection, User, col(User.id).in_({change.user_id for change in changes} - {None}))
    emails: dict[str | None, str] = {user.id: user.email for user in users}

    def actor(change: LoggedChange) -> str:
        if change.user_id is None:
            return change.actor_name if change.actor_name and not change.grant_id else "A former member"
        return f"{change.actor_name} ({change.grant_id})" if change.grant_id else emails[change.user_id]

    return [
        ChangeView(id=one.id, made_at=one.made_at, actor=actor(one), operation=one.operation, summary=one.summary)
        for one in changes
    ]
