"""Seeing to the rules and schedules that name a row which is being deleted, or a tag whose name goes."""

from collections.abc import Iterable, Mapping

from sqlalchemy import select
from sqlmodel import col

from pursefold.core.change import Change
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import counted, first_few
from pursefold.domain.rules.retargeting import retagged, retargeted
from pursefold.domain.rules.transactions import hashtags
from pursefold.domain.text import quoted
from pursefold.ledger.schedules import remove_schedule
from pursefold.rules.queries import load_rules, reference_column, remove_rule, store_rule
from pursefold.store.tables.automation import RuleReference, Schedule, StoredRule

_MOST_NAMED = 5


def forget(change: Change, heirs: Mapping[str, str | None]) -> str:
    """`heirs` goes from each deleted id to the one that takes over, if any. Returns the end of a sentence."""
    schedules = list(change.by_id(Schedule).values())
    dropped = [one for one in schedules if one.account_id in heirs or one.transfer_account_id in heirs]
    edited = [one for one in schedules if one not in dropped and (one.payee_id in heirs or one.category_id in heirs)]
    for schedule in dropped:
        remove_schedule(change, schedule.id)
    for schedule in edited:
        named = {"payee_id": schedule.payee_id, "category_id": schedule.category_id}
        change.update(
            Schedule, schedule.id, **{name: heirs[id_] for name, id_ in named.items() if id_ and id_ in heirs}
        )
    dropped_rules, edited_rules = _retarget_rules(change, {**heirs, **{one.id: None for one in dropped}})
    outcomes = [
        _outcome("deleting", "schedule", [quoted(one.name) for one in dropped]),
        _outcome("changing", "schedule", [quoted(one.name) for one in edited]),
        _outcome("deleting", "rule", dropped_rules),
        _outcome("changing", "rule", edited_rules),
    ]
    return "".join(outcomes)


def follow_tag(change: Change, old: str, new: str) -> str:
    """Rules name a tag as a #word in their text. Returns the end of a sentence."""
    changed = [after for rule in load_rules(change) if (after := retagged(rule, old, new)) != rule]
    if changed and hashtags(f"#{new}") != [new]:
        raise InvalidInput(
            "The rule {changed_id} names #{old}, and a tag in a rule has no space and no # in it. Choose such "
            "a name, or change the rule first.",
            changed_id=changed[0].id,
            old=old,
        )
    return _outcome("changing", "rule", [store_rule(change, rule) for rule in changed])


def _retarget_rules(change: Change, heirs: Mapping[str, str | None]) -> tuple[list[str], list[str]]:
    dropped, edited = [], []
    for rule in load_rules(change, col(StoredRule.id).in_(_rules_naming(change, heirs))):
        if successor := retargeted(rule, lambda id_: heirs.get(id_, id_)):
            edited.append(store_rule(change, successor))
        else:
            remove_rule(change, rule.id)
            dropped.append(rule.id)
    return dropped, edited


def _rules_naming(change: Change, ids: Iterable[str]) -> set[str]:
    rule_ids = select(col(RuleReference.rule_id)).where(change.owns(RuleReference))
    statements = (rule_ids.where(getattr(RuleReference, reference_column(id_)) == id_) for id_ in ids)
    return {rule_id for statement in statements for rule_id in change.connection.scalars(statement)}


def _outcome(verb: str, noun: str, names: list[str]) -> str:
    return f", {verb} {counted(len(names), noun)} ({first_few(names, _MOST_NAMED)})" if names else ""
