"""Logging which rules set which fields in a change."""

from collections import defaultdict
from collections.abc import Iterable

from pursefold.core.change import Change
from pursefold.domain.ids import new_id
from pursefold.ledger.drafts import Draft
from pursefold.store.sql import insert_into
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import RuleUse


def log_rule_uses(change: Change, saved: Iterable[Draft]) -> None:
    acted_on: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for draft in saved:
        for rule_and_field in draft.set_by_rules:
            acted_on[rule_and_field].append(draft.id)
    own = {"budget_id": change.budget.id, "change_id": change.id}
    rows = [
        own | {"id": new_id(RuleUse.id_prefix), "rule_id": rule_id, "field": field, "transaction_ids": ids}
        for (rule_id, field), ids in acted_on.items()
    ]
    if rows:
        change.connection.execute(insert_into(table_of(RuleUse)), rows)
