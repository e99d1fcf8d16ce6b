"""What becomes of a rule when what it names is replaced or gone."""

from collections.abc import Callable
from dataclasses import replace

from pursefold.domain.rules.model import LIST_OPS, TAG_OPS, Action, Condition, Rule
from pursefold.domain.rules.transactions import with_hashtag_renamed

Successor = Callable[[str], str | None]


def retargeted(rule: Rule, successor: Successor) -> Rule | None:
    """None if nothing is left for it to do, or if it needs all its conditions and lost one: it would match more."""
    conditions = tuple(filter(None, (_condition(one, successor) for one in rule.conditions)))
    actions = tuple(filter(None, (_action(one, successor) for one in rule.actions)))
    if not actions or not conditions or (rule.match == "all" and len(conditions) < len(rule.conditions)):
        return None
    return replace(rule, conditions=conditions, actions=actions)


def retagged(rule: Rule, old: str, new: str) -> Rule:
    """With another tag in the conditions that ask for one, and in the notes that it writes."""
    conditions = tuple(
        replace(one, value=with_hashtag_renamed(one.value, old, new))
        if one.field == "notes" and one.op in TAG_OPS
        else one
        for one in rule.conditions
    )
    actions = tuple(
        replace(one, value=with_hashtag_renamed(one.value, old, new)) if _writes_notes(one) else one
        for one in rule.actions
    )
    return replace(rule, conditions=conditions, actions=actions)


def _writes_notes(action: Action) -> bool:
    is_on_notes = action.field == "notes" or action.op in ("prepend-notes", "append-notes")
    return is_on_notes and bool(action.value) and not action.not_run


def _condition(condition: Condition, successor: Successor) -> Condition | None:
    if not condition.ids:
        return condition
    ids = list(dict.fromkeys(filter(None, map(successor, condition.ids))))
    return replace(condition, value=ids if condition.op in LIST_OPS else ids[0]) if ids else None


def _action(action: Action, successor: Successor) -> Action | None:
    if not action.ids:
        return action
    new_id = successor(action.value)
    return replace(action, value=new_id) if new_id else None
