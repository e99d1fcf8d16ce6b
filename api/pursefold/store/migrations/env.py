"""Alembic's entry point. `migrate` hands it a connection that is already in a transaction."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import String
from sqlmodel import AutoString, SQLModel, UTCDateTime

from pursefold.store.tables import base


def render_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Spell types with SQLAlchemy alone, so that a migration never changes with the code around it."""
    if kind == "type" and isinstance(item, UTCDateTime):
        return "sa.DateTime(timezone=True)"
    if kind == "type" and isinstance(item, AutoString | String):
        return "KEY" if item is base.Key else "sa.String()"
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    render_as_batch=True,
    render_item=render_type,
)
context.run_migrations()
