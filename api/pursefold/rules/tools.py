"""Tools for rules."""

from pursefold.core.models import Page
from pursefold.core.tool_text import describe_deleted, labelled, lines, next_page, not_counted, paragraph
from pursefold.core.tools import FULL, tool
from pursefold.rules.runs import RulesRun, run_rules
from pursefold.rules.service import create_simple_rule, delete_rule, list_rules
from pursefold.rules.views import RuleView


@tool("get_rules", list_rules, FULL, leave_out={"limit"})
def describe_rules(page: Page[RuleView]) -> str:
    return paragraph(lines(map(_describe_rule, page.items), "There is no rule yet."), next_page(page.next_cursor))


@tool("create_rule", create_simple_rule, FULL, destructive=False)
def describe_new_rule(rule: RuleView) -> str:
    text = f"Added {_describe_rule(rule)}\nIt applies to new transactions; run_rules applies it to stored ones."
    if rule.actions[0].field == "account":
        text += (
            " A transaction that you enter stays in the account that you name, so this moves only imported ones,"
            " and one moved off budget loses its category."
        )
    return text


tool("delete_rule", delete_rule, FULL)(describe_deleted)


@tool(
    "run_rules",
    run_rules,
    FULL,
    only={"rule_id", "account", "start_date", "end_date", "overwrite", "confirm"},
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
