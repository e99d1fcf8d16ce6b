"""Aliases for a budget that comes without any: from an export, or from a release that kept none.

A migration calls this, so it names its own columns and uses no model.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import JSON, Connection, column, select, table

from pursefold.domain.aliases import implied_aliases
from pursefold.domain.ids import new_ids
from pursefold.domain.rules.model import Action, Condition, Rule

_transactions = table("transactions", column("budget_id"), column("imported_payee"), column("payee_id"))
_payees = table("payees", column("budget_id"), column("key"))
_rules = table("rules", column("budget_id"), column("conditions", JSON), column("actions", JSON))


def find_implied_aliases(connection: Connection, budget_id: str) -> Iterator[dict[str, Any]]:
    text = _transactions.c.imported_payee
    imported = select(text, _transactions.c.payee_id).where(_transactions.c.budget_id == budget_id, text.is_not(None))
    payee_keys = set(connection.scalars(select(_payees.c.key).where(_payees.c.budget_id == budget_id)))
    rules = [
        Rule(tuple(Condition(**one) for one in rule.conditions), tuple(Action(**one) for one in rule.actions))
        for rule in connection.execute(select(_rules).where(_rules.c.budget_id == budget_id)).all()
    ]
    found = implied_aliases(connection.execute(imported.distinct()), payee_keys, rules)
    # In order, so that they are appended to the index of keys.
    return (
        {"budget_id": budget_id, "id": id_, "name": found[key][0], "key": key, "payee_id": found[key][1]}
        for id_, key in zip(new_ids("pa", len(found)), sorted(found), strict=True)
    )
