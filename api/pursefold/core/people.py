"""What a budget's members call each other."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select
from sqlmodel import col

from pursefold.domain.text import name_key
from pursefold.store.tables.people import Membership, User


class Person(NamedTuple):
    email: str
    display_name: str


def people_of(connection: Connection, budget_id: str, user_ids: Iterable[str | None]) -> dict[str | None, Person]:
    """The members and these users, by id. A name is followed by its email unless it can mean only one member."""
    is_member = col(User.id).in_(select(col(Membership.user_id)).where(col(Membership.budget_id) == budget_id))
    columns = select(col(User.id), col(User.email), col(User.name), is_member.label("is_member"))
    users = connection.execute(columns.where(is_member | col(User.id).in_(set(user_ids) - {None}))).all()
    bearers = Counter(name_key(user.name) for user in users if user.name and user.is_member)

    def person(email: str, name: str | None, is_member: bool) -> Person:
        is_clear = name and is_member and bearers[name_key(name)] == 1
        return Person(email, name if name and is_clear else name_and_email(name, email))

    return {user.id: person(user.email, user.name, user.is_member) for user in users}


def name_and_email(name: str | None, email: str) -> str:
    return f"{name} ({email})" if name else email
