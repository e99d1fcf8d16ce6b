"""Rules as rows, each with the references that let the database check the ids inside it."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.domain.errors import NotFound
from pursefold.domain.messages import by_reader, message
from pursefold.domain.rules.model import Action, Condition, Rule
from pursefold.ledger.stored_rules import load_rules
from pursefold.store.tables.automation import RuleReference, Schedule, StoredRule
from pursefold.store.tables.base import NamedRow
from pursefold.store.tables.ledger import Account, Category, Group, Payee

REFERENCE_COLUMNS: dict[type[NamedRow], str] = {
    Account: "account_id",
    Category: "category_id",
    Group: "group_id",
    Payee: "payee_id",
    Schedule: "schedule_id",
}
_MODELS = {model.id_prefix: model for model in REFERENCE_COLUMNS}


def model_of(id_: str) -> type[NamedRow]:
    return _MODELS[id_.partition("_")[0]]


def reference_column(id_: str) -> str:
    return REFERENCE_COLUMNS[model_of(id_)]


def load_rule(context: Context, rule_id: str) -> Rule:
    for rule in load_rules(context, col(StoredRule.id) == rule_id):
        return rule
    raise NotFound(
        by_reader(
            programs=message("There is no rule {rule_id:q}. Take the id from the list of rules.", rule_id=rule_id),
            people=message("That rule does not exist. It may have been deleted."),
        )
    )


def rule_columns(rule: Rule) -> dict[str, Any]:
    def as_json(parts: Iterable[Condition | Action]) -> list[dict[str, Any]]:
        return [{name: value for name, value in asdict(part).items() if value is not None} for part in parts]

    return {
        "stage": rule.stage,
        "match": rule.match,
        "conditions": as_json(rule.conditions),
        "actions": as_json(rule.actions),
    }


def store_rule(change: Change, rule: Rule) -> str:
    """Insert or update a rule, and return its id."""
    if rule.id:
        rule_id, old_ids = rule.id, load_rule(change, rule.id).ids
        change.update(StoredRule, rule_id, **rule_columns(rule))
    else:
        rule_id, old_ids = change.insert(StoredRule(position=change.next_position(), **rule_columns(rule))).id, set()
    for id_ in old_ids - rule.ids:
        names_it = getattr(RuleReference, reference_column(id_)) == id_
        change.delete_where(RuleReference, col(RuleReference.rule_id) == rule_id, names_it)
    for id_ in rule.ids - old_ids:
        change.insert(RuleReference(rule_id=rule_id, **{reference_column(id_): id_}))
    return rule_id


def remove_rule(change: Change, rule_id: str) -> None:
    change.delete_where(RuleReference, col(RuleReference.rule_id) == rule_id)
    change.delete(StoredRule, rule_id)
