"""Tools for targets, and for looking ahead."""

from collections.abc import Iterable, Sequence

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.tools.budgeting import budgeted_later
from pursefold.mcp.tools.reports import describe_summary
from pursefold.mcp.wording import category_name, describe_deleted, labelled, listed, paragraph, starting_apart
from pursefold.services.planning import affording, cards, forecast, funding, net_worth, overview, progress, targets
from pursefold.services.planning.affording import Affordability, SourceView
from pursefold.services.planning.bills import BillView
from pursefold.services.planning.cards import CardCoverage, CardView
from pursefold.services.planning.forecast import Forecast, Low, MoveView
from pursefold.services.planning.funding import Allotted, Filled, Funded, Share
from pursefold.services.planning.net_worth import NetWorth, Worth
from pursefold.services.planning.overview import BILL_DAYS, Overview, SpendingComparison
from pursefold.services.planning.progress import Targets, TargetView
from pursefold.services.planning.targets import TargetSet
from pursefold.services.planning.unfiled import Unfiled
from pursefold.services.reports.summaries import Overspent

_MOST_MOVES = 60


@tool("get_overview", overview.get_overview, CHAT)
def describe_overview(view: Overview) -> str:
    short = [f"{quoted(one.category)} {one.short_by}" for one in view.targets_short]
    return paragraph(
        f"Today is {view.today}. Net worth on {_worth(view.worth)}.",
        describe_summary(view),
        _comparison(view.comparison) if view.comparison else None,
        listed(f"Targets short, by {view.targets_short_by} in all", short),
        *map(_card, view.cards),
        listed(f"Bills missed or due within {BILL_DAYS} days, {view.bills_due} in all", _bills(view.bills)),
        _unfiled(view.uncategorized),
    )


@tool("get_targets", progress.list_targets, FULL)
def describe_targets(view: Targets) -> str:
    if not view.items:
        return "No envelope has a target yet."
    short = [one for one in view.items if one.short_by]
    verdict = f"{len(short)} of {counted(len(view.items), 'target')} behind, by {view.short_by} in all"
    return paragraph(
        f"{view.month}: {verdict if short else 'no target is behind'}. "
        f"In all: {labelled(they_ask=view.asks, to_budget=view.to_budget)}.{budgeted_later(view)}",
        *map(_target, sorted(view.items, key=lambda one: not one.short_by)),
    )


@tool("set_target", targets.set_target, FULL)
def describe_new_target(target: TargetSet) -> str:
    bill = target.schedule
    return paragraph(
        f"Set. In {target.month}: {_target(target)}",
        f"The schedule {quoted(bill.name)} pays {bill.amount} {bill.recurrence.describe()}." if bill else None,
    )


tool("remove_target", targets.remove_target, FULL)(describe_deleted)


@tool("fund_targets", funding.fund_targets, FULL, previews=True)
def describe_funding(funded: Funded) -> str:
    if not funded.items:
        return f"No target is short in {funded.month}, so nothing changes."
    short = [f"{quoted(one.category)} {one.short_by}" for one in funded.items if one.short_by]
    return paragraph(
        _allotted(funded, [one for one in funded.items if one.added]),
        f"Left short, by {funded.short_by} in all: {', '.join(short)}." if short else "None of these is left short.",
        "What is left can fund next month's targets, or be held for it." if (funded.left_to_budget or 0) > 0 else None,
    )


@tool("fill_budget", funding.fill_budget, FULL, previews=True)
def describe_filling(filled: Filled) -> str:
    first, last = filled.source_months[0], filled.source_months[-1]
    return paragraph(_allotted(filled, filled.items), f"Based on {first if first == last else f'{first} to {last}'}.")


@tool("can_afford", affording.can_afford, FULL)
def describe_purchase(view: Affordability) -> str:
    verdict = f"No: short by {view.short_by}." if view.short_by else f"Yes: {view.left_after} would be left."
    later = (
        f", with {view.from_later_months:+} from what is budgeted and entered after {view.month}"
        if view.from_later_months
        else ""
    )
    return paragraph(
        f"{verdict} {quoted(view.category)} holds {view.balance}, less {view.bills_due} of bills due by "
        f"{view.bills_until}{later}, so {view.available} is free for {view.amount}.",
        f"It fits in {view.month}, but a later bill then lacks {view.short_by}, unless its own month budgets that."
        if view.short_by and view.fits_this_month
        else None,
        listed("Those bills", _bills(view.bills)),
        listed("It could come from", list(map(_source, view.sources))),
        f"There is no money anywhere for the other {view.not_found}." if view.not_found else None,
        _unfiled(view.uncategorized),
    )


@tool("forecast_balance", forecast.forecast_balance, FULL)
def describe_forecast(view: Forecast) -> str:
    name = quoted(view.account) if view.account else "The on-budget total"
    verdict = f"goes below zero on {view.first_below_zero}" if view.first_below_zero else "never goes below zero"
    balances = {day.date: day.balance for day in view.days}
    left_out = len(view.moves[_MOST_MOVES:]) + view.moves_left_out
    pay, low = view.next_pay, view.lowest_before_pay
    return paragraph(
        f"{name} is {view.balance} on {view.start_date} and {view.closing_balance} on {view.end_date}, and {verdict}.",
        f"Lowest: {_low(view.lowest)}",
        f"Lowest before {pay.amount} comes in on {pay.date}: {_low(low)}" if pay and low else None,
        *(f"{_move(move)}; the day ends at {balances[move.date]}" for move in view.moves[:_MOST_MOVES]),
        f"{left_out:,} later ones count, but are not shown." if left_out else None,
        f"Assumed: {' '.join(view.assumptions)}",
    )


@tool("get_card_coverage", cards.get_card_coverage, FULL)
def describe_cards(view: CardCoverage) -> str:
    if not view.items:
        return "No on-budget account owes anything."
    others = labelled(budgeted_beyond_income=view.overbudgeted or None, uncategorized=view.uncategorized or None)
    enough = ", which could make that up" if (view.left_to_budget or 0) >= view.short_by else ""
    causes = listed("Missing from the budget", [*_overspent(view.overspent), *filter(None, [others])])
    return paragraph(
        *map(_card, view.items),
        f"Together: {labelled(owed=view.owed, covered=view.covered, short_by=view.short_by)}."
        if view.items[1:]
        else None,
        f"{causes} To Budget is {view.to_budget}{enough}.{budgeted_later(view)}" if view.short_by else None,
    )


@tool("get_net_worth", net_worth.get_net_worth, FULL)
def describe_net_worth(view: NetWorth) -> str:
    moves = [f"{quoted(one.account)} {one.change:+} to {one.balance}" for one in view.accounts]
    return paragraph(
        f"Net worth went from {view.opening} before {view.items[0].month} to {view.closing}, by {view.change:+}."
        + starting_apart(view.starting_balances),
        *map(_worth, view.items),
        listed("By account", moves),
    )


def _target(target: TargetView) -> str:
    figures = labelled(asks=target.asks, budgeted=target.budgeted, balance=target.balance, due=target.next_due)
    state = f"behind by {target.short_by}" if target.short_by else target.state.replace("_", " ")
    return f"{quoted(target.category)} ({target.describe()}) {figures}: {state}"


def _allotted(allotted: Allotted, shares: Sequence[Share]) -> str:
    """It has no tense, so that it also suits a dry run and a proposal."""
    left = "" if allotted.to_budget is None else f", leaving {allotted.to_budget} To Budget"
    return paragraph(
        f"{allotted.month}: {allotted.added:+} for {counted(len(shares), 'envelope')}{left}.{budgeted_later(allotted)}",
        *(f"{quoted(share.category)} {share.added:+} to {share.budgeted}" for share in shares),
    )


def _source(source: SourceView) -> str:
    words = f"{'To Budget' if source.category is None else quoted(source.category)} {source.amount}"
    if source.target and source.target_slips_by:
        words += f", whose target ({source.target.describe()}) would slip by {source.target_slips_by}"
    return words


def _comparison(view: SpendingComparison) -> str:
    changes = [
        f"{category_name(one.category)} {one.more_spent:+} ({-one.spent_before} to {-one.spent})"
        for one in view.largest_changes
    ]
    return paragraph(
        f"Spending from {view.start_date} to {view.end_date} against {view.earlier_start_date} to "
        f"{view.earlier_end_date}: {view.more_spent:+}.",
        listed("Largest changes", changes),
    )


def _card(card: CardView) -> str:
    verdict = f"short by {card.short_by}" if card.short_by else "it can be paid in full"
    return f"{quoted(card.account)} owes {card.owed}, of which the envelopes cover {card.covered}: {verdict}."


def _worth(worth: Worth) -> str:
    parts = labelled(assets=worth.assets, debts=worth.debts, starting_balances=worth.starting_balances or None)
    return f"{worth.date}: {worth.net_worth} ({worth.change:+}), {parts}"


def _low(low: Low) -> str:
    return f"{low.balance} on {low.date}, after {low.money_out} out and {low.money_in} in."


def _move(move: MoveView) -> str:
    return f"{move.date} {quoted(move.name) if move.name else move.id} {move.amount} ({move.source})"


def _overspent(envelopes: Iterable[Overspent]) -> list[str]:
    return [f"{quoted(one.category)} {one.balance}" for one in envelopes]


def _bills(bills: Iterable[BillView]) -> list[str]:
    return [f"{quoted(bill.schedule)} {bill.amount} on {bill.due_date}" for bill in bills]


def _unfiled(unfiled: Unfiled) -> str:
    if not unfiled.transactions:
        return "Nothing is uncategorized."
    sums = labelled(money_out=unfiled.money_out, money_in=unfiled.money_in or None)
    return f"Uncategorized, and so in no envelope yet: {counted(unfiled.transactions, 'transaction')}, {sums}."
