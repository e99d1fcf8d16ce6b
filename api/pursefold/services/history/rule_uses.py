"""What rules did within a change. A rule makes no change of its own: it acts on the rows of one that sets it off."""

from collections import defaultdict
from collections.abc import Iterable

from sqlmodel import col

from pursefold.domain.ids import new_id
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.core.models import Result
from pursefold.services.rules.stored import load_rules
from pursefold.services.rules.views import rule_views
from pursefold.services.transactions.drafts import Draft
from pursefold.store.sql import insert_into
from pursefold.store.tables.automation import StoredRule
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import RuleUse


class RuleUseView(Result):
    rule_id: str
    rule: str | None
    """As it reads now, or null if it was deleted."""
    fields: list[str]
    """Those that it set: `lines` for a split, and `deleted` for a delete."""
    transactions: int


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


def rule_uses(context: Context, change_id: str, transaction_id: str | None) -> list[RuleUseView]:
    """The busiest rule first. With a `transaction_id`, only what they did to that one."""
    fields: dict[str, set[str]] = defaultdict(set)
    acted_on: dict[str, set[str]] = defaultdict(set)
    for use in context.having(RuleUse, change_id=change_id):
        if ids := {id_ for id_ in use.transaction_ids if transaction_id in (None, id_)}:
            fields[use.rule_id].add(use.field)
            acted_on[use.rule_id] |= ids
    rules = rule_views(context, load_rules(context, col(StoredRule.id).in_(fields))) if fields else []
    descriptions = {rule.id: rule.description for rule in rules}
    views = [
        RuleUseView(rule_id=id_, rule=descriptions.get(id_), fields=sorted(fields[id_]), transactions=len(ids))
        for id_, ids in acted_on.items()
    ]
    return sorted(views, key=lambda view: (-view.transactions, view.rule_id))
