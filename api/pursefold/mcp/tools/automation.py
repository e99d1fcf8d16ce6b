"""Tools for rules and schedules."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.tools.transactions import describe_added
from pursefold.mcp.wording import describe_deleted, flags, labelled, lines, next_page, not_counted, paragraph
from pursefold.services.core.models import Page
from pursefold.services.rules import editing, running
from pursefold.services.rules.running import RulesRun
from pursefold.services.rules.views import RuleView
from pursefold.services.schedules import paying, views
from pursefold.services.schedules.paying import Posted, Skipped
from pursefold.services.schedules.views import ScheduleView
from pursefold.services.upkeep import scheduling
from pursefold.services.upkeep.scheduling import ScheduleSet

_TAKEN_FOR_A_RETRY = "Nothing was changed: this was done in the last ten minutes. For the next date, give due_date."


@tool("get_rules", editing.list_rules, FULL, leave_out={"limit"})
def describe_rules(page: Page[RuleView]) -> str:
    return paragraph(lines(map(_describe_rule, page.items), "There is no rule yet."), next_page(page.next_cursor))


@tool("create_rule", editing.create_simple_rule, FULL)
def describe_new_rule(rule: RuleView) -> str:
    text = f"Added {_describe_rule(rule)}\nIt applies to new transactions; run_rules applies it to stored ones."
    if rule.actions[0].field == "account":
        text += (
            " A transaction that you enter stays in the account that you name, so this moves only imported ones,"
            " and one moved off budget loses its category."
        )
    return text


tool("delete_rule", editing.delete_rule, FULL, destructive=True)(describe_deleted)


@tool(
    "run_rules",
    running.run_rules,
    FULL,
    only={"rule_id", "account", "start_date", "end_date", "overwrite", "confirm"},
    destructive=True,
    previews=True,
)
def describe_run(run: RulesRun) -> str:
    counts = labelled(matched=run.matched, changed=run.changed, deleted=run.deleted or None)
    return paragraph(
        f"Transactions {counts}.",
        f"Call again for {run.remaining:,} more." if run.remaining else None,
        not_counted(run.other_payees),
    )


@tool("get_schedules", views.list_schedules, CHAT)
def describe_schedules(page: Page[ScheduleView]) -> str:
    return lines(map(_describe_schedule, page.items), "There is no schedule yet.")


@tool("set_schedule", scheduling.set_schedule, FULL, leave_out={"min_amount", "max_amount", "exact_date", "open_from"})
def describe_set_schedule(done: ScheduleSet) -> str:
    return f"{'Added' if done.created else 'It is now'} {_describe_schedule(done.schedule)}"


@tool("skip_schedule", paying.skip_schedule, FULL)
def describe_skip(schedule: Skipped) -> str:
    if schedule.repeated:
        return f"{_TAKEN_FOR_A_RETRY} It is still {_describe_schedule(schedule)}"
    return f"Skipped. It is now {_describe_schedule(schedule)}"


@tool("post_schedule", paying.post_schedule, FULL)
def describe_posting(posted: Posted) -> str:
    if posted.outcome == "repeated":
        return f"{_TAKEN_FOR_A_RETRY} {posted.id} pays {posted.due_date}: {posted.describe()}."
    if posted.outcome == "linked":
        return f"Nothing was added: the bank's {posted.id} now pays {posted.due_date}: {posted.describe()}."
    return describe_added(posted)


def _describe_rule(rule: RuleView) -> str:
    stage = "" if rule.stage == "default" else f" (stage {rule.stage})"
    return "\n  ".join([f"{rule.id}{stage}: {rule.description}", *rule.warnings])


def _describe_schedule(schedule: ScheduleView) -> str:
    words = [schedule.id, quoted(schedule.name), str(schedule.amount)]
    if schedule.min_amount != schedule.max_amount:
        words.append(f"({schedule.min_amount} to {schedule.max_amount})")
    names = {
        "in": schedule.account,
        "transfer with" if schedule.transfer_account_id else "payee": schedule.payee,
        "category": schedule.category,
    }
    words += [f"{label} {quoted(name)}" for label, name in names.items() if name]
    states = [
        schedule.recurrence.describe() + flags(posts_by_itself=schedule.auto_post),
        f"next {schedule.next_date} {schedule.state}" if schedule.next_date else schedule.state,
        f"{counted(schedule.missed, 'date')} missed" if schedule.missed > 1 else None,
        f"last {schedule.last.due_date} {schedule.last.state}" if schedule.last else None,
        schedule.warning and f"cannot post: {schedule.warning}",
    ]
    return "; ".join(filter(None, [" ".join(words), *states]))
