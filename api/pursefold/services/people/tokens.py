"""Personal tokens, and the grants behind them."""

from datetime import datetime, timedelta
from typing import Annotated, cast

from pydantic import Field
from sqlalchemy import Connection, bindparam, delete, select, update
from sqlmodel import col

from pursefold.domain import limits
from pursefold.domain.access import Access, Toolset
from pursefold.domain.errors import NotFound, Unauthenticated
from pursefold.domain.ids import new_id
from pursefold.services.core import clock
from pursefold.services.core.caller import Caller, budgets_reached, reach_budget
from pursefold.services.core.models import Name, Request, Result
from pursefold.services.core.site import Site
from pursefold.services.people.secrets import hash_of, new_secret
from pursefold.store.sql import fetch_all, insert_row
from pursefold.store.tables.base import table_of
from pursefold.store.tables.grants import Grant, GrantedBudget, Token
from pursefold.store.tables.people import User

_LAST_USE_PRECISION = timedelta(minutes=1)
_GRANT_OF_TOKEN = (
    select(table_of(Grant), col(User.email))
    .join(Token, col(Token.grant_id) == Grant.id)
    .join(User, col(User.id) == Grant.user_id)
    .where(col(Token.secret_hash) == bindparam("secret_hash"))
)


class NewGrant(Request):
    name: Name
    access: Access
    toolset: Toolset = Toolset.FULL
    budgets: Annotated[list[str], Field(min_length=1, max_length=limits.ITEMS_PER_BATCH)] | None = None
    """Ids or names. By default all the user's budgets, later ones too."""


class GrantView(Result):
    id: str
    name: str
    access: Access
    toolset: Toolset
    budgets: list[str] | None
    """Names, or null for all."""
    created_at: datetime
    last_used_at: datetime | None


def create_token(caller: Caller, request: NewGrant) -> str:
    """Returns the token, which cannot be shown again."""
    secret = new_secret("pf_")
    with caller.site.database.write() as connection:
        insert_row(
            connection, Token(secret_hash=hash_of(secret), grant_id=insert_grant(connection, caller, request).id)
        )
    return secret


def insert_grant(connection: Connection, caller: Caller, request: NewGrant) -> Grant:
    caller.require_person()
    grant = Grant(
        id=new_id("gr"),
        user_id=caller.user_id,
        name=request.name,
        access=request.access,
        toolset=request.toolset,
        all_budgets=request.budgets is None,
        created_at=clock.now(),
    )
    insert_row(connection, grant)
    for budget_id in {reach_budget(connection, caller, budget).budget.id for budget in request.budgets or []}:
        insert_row(connection, GrantedBudget(grant_id=grant.id, budget_id=budget_id))
    return grant


def list_grants(caller: Caller) -> list[GrantView]:
    caller.require_person()
    with caller.site.database.read() as connection:
        budgets = [reach.budget for reach in budgets_reached(connection, caller)]
        views = []
        for grant in fetch_all(
            connection, Grant, col(Grant.user_id) == caller.user_id, order_by=[col(Grant.created_at)]
        ):
            ids = _budget_ids(connection, grant)
            names = None if ids is None else [budget.name for budget in budgets if budget.id in ids]
            fields = {name: getattr(grant, name) for name in GrantView.model_fields if name != "budgets"}
            views.append(GrantView(budgets=names, **fields))
        return views


def revoke_grant(caller: Caller, grant_id: str) -> None:
    caller.require_person()
    with caller.site.database.write() as connection:
        own = delete(Grant).where(col(Grant.id) == grant_id, col(Grant.user_id) == caller.user_id)
        if not connection.execute(own).rowcount:
            raise NotFound("There is no such token. It may have been revoked already.")


def caller_for_token(site: Site, secret: str) -> Caller:
    with site.database.read() as connection:
        grant = connection.execute(_GRANT_OF_TOKEN, {"secret_hash": hash_of(secret)}).first()
        if grant is None:
            raise Unauthenticated("This token is unknown or was revoked.")
        caller = Caller(
            site,
            grant.user_id,
            grant.email,
            Access(grant.access),
            grant.id,
            grant.name,
            _budget_ids(connection, cast(Grant, grant)),
            Toolset(grant.toolset),
        )
    now = clock.now()
    if grant.last_used_at is None or now - grant.last_used_at > _LAST_USE_PRECISION:
        site.database.write_unless_busy(update(Grant).where(col(Grant.id) == grant.id).values(last_used_at=now))
    return caller


def _budget_ids(connection: Connection, grant: Grant) -> frozenset[str] | None:
    if grant.all_budgets:
        return None
    return frozenset(
        row.budget_id for row in fetch_all(connection, GrantedBudget, col(GrantedBudget.grant_id) == grant.id)
    )
