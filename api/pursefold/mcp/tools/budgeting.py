"""Tools for months and envelopes."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.wording import flags, labelled, paragraph, starting_apart
from pursefold.services import budgeting, months
from pursefold.services.budgeting import EnvelopesChanged, Held, MoneyMoved
from pursefold.services.months import EnvelopeView, LeftToBudget, MonthGroupView, MonthView


@tool("get_budget_month", months.get_month, CHAT)
def describe_month(month: MonthView) -> str:
    in_income, in_spent = month.starting_balances_in_income, month.starting_balances_in_spent
    rows = [
        f"{month.month} ({month.currency}): income {month.income - in_income}, budgeted {month.budgeted}, "
        f"spent {month.spent - in_spent}, balance {month.balance}.{starting_apart(in_income + in_spent)}"
    ]
    if month.to_budget is not None:
        rows.append(
            f"To Budget {month.to_budget}; overspent last month {month.last_month_overspent}, "
            f"held for next month {month.held_for_next_month}.{budgeted_later(month)}"
        )
    for group in month.groups:
        shown = [one for one in group.categories if one.budgeted or one.spent or one.balance or not one.hidden]
        state = flags(income=group.income, not_counted=not group.counted, hidden=group.hidden)
        rows.append(f"{quoted(group.name)}{state} {_figures(group, group.income)}")
        rows += [f"  {describe_envelope(one, group.income)}" for one in shown]
    return "\n".join(rows)


@tool("update_budget_amount", budgeting.set_budgeted, CHAT)
def describe_envelopes(changed: EnvelopesChanged) -> str:
    to_budget = "" if changed.to_budget is None else f" To Budget is {changed.to_budget}.{budgeted_later(changed)}"
    return f"In {changed.month}: {'; '.join(map(describe_envelope, changed.envelopes))}.{to_budget}"


@tool("transfer_between_categories", budgeting.move_money, CHAT)
def describe_move(moved: MoneyMoved) -> str:
    source, target = moved.envelopes
    covered = f"That covered {moved.overspending_covered} of overspending in {quoted(target.name)}."
    return paragraph(
        f"Moved {moved.amount}. {describe_envelopes(moved)}",
        covered if moved.overspending_covered else None,
        f"{quoted(source.name)} is now below zero." if (source.balance or 0) < 0 else None,
    )


@tool("hold_for_next_month", budgeting.hold_for_next_month, FULL)
def describe_hold(held: Held) -> str:
    if held.asked <= 0:
        outcome = f"Released {-held.added}." if held.added else "Nothing was released."
    elif held.added == held.asked:
        outcome = f"Held {held.added}."
    elif held.added:
        outcome = f"Held only {held.added} of the {held.asked} asked for: there was no more to budget."
    else:
        outcome = "Held nothing: there is no money left to budget."
    return f"{outcome} {held.month} now holds {held.held_for_next_month} in all, and To Budget is {held.to_budget}."


@tool("set_category_carryover", budgeting.set_carryover, FULL)
def describe_carryover(changed: EnvelopesChanged) -> str:
    state = "on" if changed.envelopes[0].carryover else "off"
    return f"Carry-over is {state} in {changed.month} and every later month. {describe_envelopes(changed)}"


def budgeted_later(view: LeftToBudget) -> str:
    """A sentence to follow one that gives To Budget."""
    if not view.budgeted_later:
        return ""
    return f" Later months have budgeted {view.budgeted_later} of To Budget, which leaves {view.left_to_budget}."


def describe_envelope(envelope: EnvelopeView, income: bool = False) -> str:
    state = flags(hidden=envelope.hidden, carries_over=envelope.carryover)
    return f"{quoted(envelope.name)}{state} {_figures(envelope, income)}"


def _figures(row: EnvelopeView | MonthGroupView, income: bool) -> str:
    moved = {"received" if income else "spent": row.spent - row.starting_balances}
    return labelled(
        budgeted=row.budgeted, **moved, starting_balances=row.starting_balances or None, balance=row.balance
    )
