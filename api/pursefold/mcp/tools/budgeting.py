"""Tools for months and envelopes."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.mcp.wording import flags
from pursefold.services import budgeting, months
from pursefold.services.budgeting import EnvelopesChanged
from pursefold.services.months import EnvelopeView, MonthView


@tool("get_budget_month", months.get_month, CHAT)
def describe_month(month: MonthView) -> str:
    rows = [
        f"{month.month} ({month.currency}): income {month.income}, budgeted {month.budgeted}, spent {month.spent}, "
        f"balance {month.balance}."
    ]
    if month.to_budget is not None:
        rows.append(
            f"To Budget {month.to_budget}; overspent last month {month.last_month_overspent}, "
            f"held for next month {month.held_for_next_month}."
        )
    for group in month.groups:
        shown = [one for one in group.categories if one.budgeted or one.spent or one.balance or not one.hidden]
        rows.append(quoted(group.name) + flags(income=group.income, not_counted=not group.counted, hidden=group.hidden))
        rows += [f"  {describe_envelope(one, group.income)}" for one in shown]
    return "\n".join(rows)


@tool("update_budget_amount", budgeting.set_budgeted, CHAT)
def describe_envelopes(changed: EnvelopesChanged) -> str:
    to_budget = "" if changed.to_budget is None else f" To Budget is {changed.to_budget}."
    return f"In {changed.month}: {'; '.join(map(describe_envelope, changed.envelopes))}.{to_budget}"


def describe_envelope(envelope: EnvelopeView, income: bool = False) -> str:
    figures = {
        "budgeted": envelope.budgeted,
        "received" if income else "spent": envelope.spent,
        "balance": envelope.balance,
    }
    listed = ", ".join(f"{name} {amount}" for name, amount in figures.items() if amount is not None)
    return f"{quoted(envelope.name)}{flags(hidden=envelope.hidden, carries_over=envelope.carryover)} {listed}"
