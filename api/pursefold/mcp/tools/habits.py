"""Tools that read the household's habits from its history: how it files, and what it pays again and again."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.tools.transactions import describe_notes
from pursefold.mcp.wording import flags, listed, next_page, not_counted, paragraph
from pursefold.services.recurrences import every
from pursefold.services.transactions.matches import DoubtfulMatch
from pursefold.services.upkeep import repeating, reviewing
from pursefold.services.upkeep.repeating import RepeatingCharge, RepeatingCharges
from pursefold.services.upkeep.reviewing import Accepted, SuggestionGroup, Suggestions, WaitingRow

_CHARGES_IN_A_LIST = 3
_CHARGES_OF_ONE_PAYEE = 40
_PRICE_CHANGES = 3


@tool(
    "suggest_categories",
    reviewing.suggest_categories,
    CHAT,
    only={"account", "start_date", "end_date", "payee", "limit", "cursor"},
)
def describe_suggestions(page: Suggestions) -> str:
    if not (page.items or page.matches):
        return paragraph("No transaction waits for a category or a review.", not_counted(page.other_payees))
    return paragraph(
        f"Waiting: {counted(page.waiting, 'transaction')}. Of the rows below, {page.sure:,} sure, {page.unsure:,} "
        f"unsure, {page.only_to_accept:,} only to accept. File the sure ones with apply_changeset; ask about the "
        "unsure, or leave them open.",
        *map(_group, page.items),
        "Matched by amount and date alone (accept_transactions, or unmatch_transaction):" if page.matches else None,
        *map(_match, page.matches),
        not_counted(page.other_payees),
        next_page(page.next_cursor),
    )


@tool("accept_transactions", reviewing.accept_transactions, CHAT)
def describe_acceptance(done: Accepted) -> str:
    return paragraph(
        f"Accepted {counted(done.accepted, 'transaction')}.",
        f"Reviewed before: {done.already_reviewed:,}." if done.already_reviewed else None,
        f"Still without a category: {done.still_uncategorized:,}." if done.still_uncategorized else None,
    )


@tool("find_repeating_charges", repeating.find_repeating_charges, FULL)
def describe_repeating_charges(found: RepeatingCharges) -> str:
    if not found.items:
        return paragraph(f"No repeating charge was found since {found.searched_from}.", not_counted(found.other_payees))
    lapsed = sum(one.lapsed for one in found.items)
    shown = _CHARGES_OF_ONE_PAYEE if len({one.payee_id for one in found.items}) == 1 else _CHARGES_IN_A_LIST
    return paragraph(
        f"{counted(len(found.items) - lapsed, 'repeating charge')}, costing {found.cost_a_year} a year"
        + (f", and {lapsed:,} lapsed." if lapsed else "."),
        *(_series(one, shown) for one in found.items),
        "Name a payee for more of its charges." if shown == _CHARGES_IN_A_LIST else None,
        not_counted(found.other_payees),
    )


def _match(match: DoubtfulMatch) -> str:
    bank, own = (f"{half.date} {half.amount} {quoted(half.payee or '')}" for half in (match.bank, match.own))
    place = f"{match.transaction.id} in {quoted(match.transaction.account)} ({match.id})"
    return f"{place}: the bank's {bank} was taken for {own}"


def _group(group: SuggestionGroup) -> str:
    payee = quoted(group.payee) if group.payee else "No payee"
    now = f", now in {quoted(group.current_category)}" if group.current_category else ""
    verdict = "no suggestion"
    if group.category:
        verdict = f"{'sure' if group.sure else 'unsure'}, {quoted(group.category)} {group.confidence}%"
    elif group.rows[0].split:
        verdict = "unsure, split_transaction as shown"
    heading = f"{payee}, {counted(len(group.rows), 'row')} of {group.total}{now}: {verdict} ({group.reason})"
    # Of a sure row the id is all that is needed.
    return "\n  ".join([heading, *([" ".join(row.id for row in group.rows)] if group.sure else map(_row, group.rows))])


def _row(row: WaitingRow) -> str:
    split = "".join(f", {line.amount} {quoted(line.category)}" for line in row.split)
    return f"{row.id} {row.date} {row.amount}{f' {describe_notes(row.notes)}' if row.notes else ''}{split}"


def _series(one: RepeatingCharge, most_charges: int) -> str:
    state = f"LAPSED, nothing came on {one.next_date}" if one.lapsed else f"next {one.next_date}"
    if one.schedule:
        state += f", in the schedule {quoted(one.schedule)}"
    prices = [f"{-step.before} to {-step.after} on {step.date}" for step in one.price_changes]
    rows = [
        f"{quoted(one.payee)} {one.cost_a_year} a year: {one.amount}{flags(varies=one.varies)} "
        f"{every(one.frequency, one.interval)} from {quoted(one.account)}; {state}",
        listed("Price changes", prices, _PRICE_CHANGES),
        listed("Charges", [f"{charge.id} {charge.date} {charge.amount}" for charge in one.charges], most_charges),
    ]
    return "\n  ".join(filter(None, rows))
