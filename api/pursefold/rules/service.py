"""Listing, making, changing and deleting rules."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema
from sqlalchemy import func, select

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.deletes import Confirmed, Deleted, confirm_delete
from pursefold.core.models import Page, PageSize, RefersTo, Request
from pursefold.core.operation import reads, writes
from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.rules.engine import ranked
from pursefold.domain.rules.model import Match, Rule, Stage
from pursefold.domain.text import name_key
from pursefold.ledger.stored_rules import load_rules
from pursefold.rules.inputs import ActionFields, ConditionFields, ConditionValue, actions_from, condition_from
from pursefold.rules.queries import load_rule, remove_rule, store_rule
from pursefold.rules.summaries import rule_summary
from pursefold.rules.views import RuleView, rule_views
from pursefold.store.tables.automation import StoredRule

RuleRef = Annotated[str, RefersTo(StoredRule)]
_Conditions = Annotated[list[ConditionFields], Field(min_length=1, max_length=limits.PARTS_PER_RULE)]
_Actions = Annotated[list[ActionFields], Field(min_length=1, max_length=limits.PARTS_PER_RULE)]


class RuleQuery(Request):
    contains: str = ""
    """Only rules that mention this name or text."""
    limit: PageSize = 100
    cursor: Annotated[str, Field(pattern="^[0-9]{1,9}$")] | None = None


class OneRule(Request):
    rule_id: RuleRef


class NewRule(Request):
    conditions: _Conditions
    actions: _Actions
    match: Match = "all"
    """Whether all conditions must hold, or any one."""
    stage: Stage = "default"


class SimpleRule(Request):
    condition_field: Literal[
        "payee", "payee_name", "imported_payee", "category", "category_group", "account", "amount", "notes", "date"
    ]
    """imported_payee is the text that a transaction arrives with, so it catches a shop's first charge."""
    condition_op: str
    """is, isNot, oneOf, notOneOf, contains, doesNotContain, matches; for amount: is, isapprox, isbetween, gt, lt."""
    condition_value: Annotated[
        ConditionValue, WithJsonSchema({"type": ["string", "number", "array"], "items": {"type": ["string", "number"]}})
    ]
    """Text, a name, an id or a signed amount. A list for oneOf, notOneOf and isbetween."""
    action_field: Literal["category", "payee", "notes", "account"]
    action_value: str
    """A name or id that exists, or the notes."""
    stage: Stage | None = None


class RuleEdit(OneRule):
    conditions: _Conditions | None = None
    """Replaces its conditions."""
    actions: _Actions | None = None
    """Replaces its actions."""
    match: Match | None = None
    stage: Stage | None = None


class RuleToDelete(Confirmed, OneRule):
    pass


@reads
def list_rules(context: Context, request: RuleQuery) -> Page[RuleView]:
    """Rules in the order in which they run: a later one has the last word."""
    rules, start = ranked(load_rules(context)), int(request.cursor or 0)
    if wanted := name_key(request.contains):
        views = rule_views(context, rules)
        rules = [rule for rule, view in zip(rules, views, strict=True) if view.mentions(wanted)]
    end = start + request.limit
    return Page(items=rule_views(context, rules[start:end]), next_cursor=str(end) if end < len(rules) else None)


@reads
def get_rule(context: Context, request: OneRule) -> RuleView:
    """One rule."""
    return _view(context, request.rule_id)


@writes
def create_rule(change: Change, request: NewRule) -> RuleView:
    """Add a rule. It fills in new transactions; stored ones change only when it is run over them."""
    so_far = change.connection.scalar(select(func.count()).select_from(StoredRule).where(change.owns(StoredRule)))
    if (so_far or 0) >= limits.RULES_PER_BUDGET:
        raise InvalidInput(
            "A budget holds at most {most:,} rules. Delete or combine some.", most=limits.RULES_PER_BUDGET
        )
    view = _view(change, store_rule(change, rule_from(change, request)))
    change.record(message("Added the rule: {rule}", rule=rule_summary(view)))
    return view


@writes
def create_simple_rule(change: Change, request: SimpleRule) -> RuleView:
    """Add a rule with one condition and one action. It fills in what a new transaction leaves open."""
    condition = ConditionFields(field=request.condition_field, op=request.condition_op, value=request.condition_value)
    action = ActionFields(field=request.action_field, value=request.action_value)
    rule = NewRule(conditions=[condition], actions=[action], stage=request.stage or "default")
    return create_rule.within(change, rule)


@writes
def update_rule(change: Change, request: RuleEdit) -> RuleView:
    """Change the parts of a rule that are named."""
    rule = replace(load_rule(change, request.rule_id), **request.given_values("match", "stage"))
    if request.conditions:
        rule = replace(rule, conditions=tuple(condition_from(change, one) for one in request.conditions))
    if request.actions:
        rule = replace(rule, actions=actions_from(change, request.actions))
    view = _view(change, store_rule(change, rule))
    change.record(message("Changed the rule {rule_id:id} to: {rule}", rule_id=rule.id, rule=rule_summary(view)))
    return view


@writes
def delete_rule(change: Change, request: RuleToDelete) -> Deleted:
    """Delete a rule. The transactions that it changed stay as they are."""
    view = _view(change, request.rule_id)
    remove_rule(change, view.id)
    return confirm_delete(change, request, view.id, message("the rule: {rule}", rule=rule_summary(view)))


def rule_from(context: Context, request: NewRule) -> Rule:
    conditions = tuple(condition_from(context, one) for one in request.conditions)
    return Rule(conditions, actions_from(context, request.actions), request.stage, request.match)


def _view(context: Context, rule_id: str) -> RuleView:
    return rule_views(context, [load_rule(context, rule_id)])[0]
