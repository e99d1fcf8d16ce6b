"""Tools for rules."""

import json
from typing import Any

from pursefold.core.models import Page
from pursefold.core.tool_text import describe_deleted, labelled, lines, next_page, not_counted, paragraph, raise_limit
from pursefold.core.tools import FULL, form, tool
from pursefold.rules.runs import RulePreview, RulesRun, preview_rules, run_rules
from pursefold.rules.service import create_rule, create_simple_rule, delete_rule, list_rules, update_rule
from pursefold.rules.views import RuleView


def _clearing(arguments: dict[str, Any]) -> dict[str, Any]:
    """A rule clears a field with null, which a tool takes as left out."""
    if isinstance(rule := arguments.get("rule"), dict):
        return arguments | {"rule": _clearing(rule)}
    if not isinstance(actions := arguments.get("actions"), list):
        return arguments
    return arguments | {
        "actions": [
            one | {"value": None} if isinstance(one, dict) and one.get("value") == "" else one for one in actions
        ]
    }


@tool("get_rules", list_rules, FULL)
def describe_rules(page: Page[RuleView]) -> str:
    return paragraph(lines(map(_describe_rule, page.items), "There is no rule yet."), next_page(page.next_cursor))


@tool("create_rule", create_simple_rule, FULL, destructive=False)
@form(
    "create_rule",
    create_rule,
    FULL,
    description="For more than one of either, give conditions and actions instead.",
    hints={
        "conditions.op": "As condition_op.",
        "conditions.value": "As condition_value. Left out, it stands for none.",
        "actions.value": '"" clears the field.',
    },
    translate=_clearing,
)
def describe_new_rule(rule: RuleView) -> str:
    text = f"Added {_describe_rule(rule)}\nIt applies to new transactions; run_rules applies it to stored ones."
    if rule.actions[0].field == "account":
        text += (
            " A transaction that you enter stays in the account that you name, so this moves only imported ones,"
            " and one moved off budget loses its category."
        )
    return text


@tool(
    "update_rule",
    update_rule,
    FULL,
    edits=True,
    terse=True,
    description="Replace the parts of a rule that are named, in the shape that create_rule takes.",
    translate=_clearing,
)
def describe_changed_rule(rule: RuleView) -> str:
    return f"It is now {_describe_rule(rule)}"


@tool(
    "preview_rules",
    preview_rules,
    FULL,
    terse=True,
    description="What all rules, a saved one, or one as create_rule takes it would do to stored transactions.",
    translate=_clearing,
)
def describe_preview(preview: RulePreview) -> str:
    changes = [
        f"{one.transaction.id} {one.transaction.describe()}: {json.dumps(one.changes, default=str, ensure_ascii=False)}"
        for one in preview.items
        if one.changes
    ]
    rest = preview.would_change - len(changes)
    return paragraph(
        f"Nothing was changed. Transactions {labelled(matched=preview.matched, would_change=preview.would_change)}.",
        *changes,
        raise_limit(rest),
        not_counted(preview.other_payees),
    )


tool("delete_rule", delete_rule, FULL)(describe_deleted)


@tool(
    "run_rules",
    run_rules,
    FULL,
    previews=True,
)
def describe_run(run: RulesRun) -> str:
    counts = labelled(matched=run.matched, changed=run.changed, deleted=run.deleted or None)
    return paragraph(
        f"Transactions {counts}.",
        f"Call again for {run.remaining:,} more." if run.remaining else None,
        not_counted(run.other_payees),
    )


def _describe_rule(rule: RuleView) -> str:
    stage = "" if rule.stage == "default" else f" (stage {rule.stage})"
    return "\n  ".join([f"{rule.id}{stage}: {rule.description}", *rule.warnings])
