"""What the Budget page's forms showed. Each state is read alike for the page and for the check of its form."""

from collections.abc import Callable
from typing import Any

from pursefold.budgeting.category_status import CategoryStatus
from pursefold.budgeting.cover import Covered
from pursefold.budgeting.funding import Funded
from pursefold.budgeting.months import MonthView
from pursefold.budgeting.target_progress import TargetView
from pursefold.core.context import Context
from pursefold.domain.messages import Message, message
from pursefold.execution.preconditions import Precondition, etag
from pursefold_web.ui.forms import Form


def as_shown(seen: str, read: Callable[[Context], Any]) -> Precondition:
    explanation = message("Nothing was changed: these amounts have changed since they were shown. Check them first.")
    return Precondition(seen, read, lambda _: explanation, may_overwrite=False)


def balances_shown(month: MonthView) -> dict[str, str]:
    """By category's id. The blank one is To Budget."""
    envelopes = {one.id: str(one.balance) for group in month.groups if not group.income for one in group.categories}
    return envelopes | {"": f"{month.to_budget}/{month.left_to_budget}"}


def sides_as_shown(form: Form, read_month: Callable[[Context], MonthView]) -> Precondition:
    """The form's `seen` has every balance that it offered, and only the two that were chosen count."""
    shown = {id_: balance for id_, _, balance in (pair.partition("=") for pair in form["seen"].split())}

    def sides(balances: dict[str, str]) -> list[str | None]:
        return [balances.get(form["from"]), balances.get(form["to"])]

    return as_shown(etag(sides(shown)) if shown else "", lambda context: sides(balances_shown(read_month(context))))


def fill_shown(month: MonthView, statuses: dict[str, CategoryStatus], months: int | None = None) -> object:
    """What each category has budgeted, and what would replace it: last month's amount, or an average of `months`."""
    budgeted = {one.id: one.budgeted for group in month.groups for one in group.categories if one.budgeted}
    offers = {id_: one.averages.get(months) if months else one.budgeted_last_month for id_, one in statuses.items()}
    return budgeted, {id_: amount for id_, amount in offers.items() if amount}


def hold_shown(month: MonthView) -> object:
    return month.to_budget, month.held_for_next_month


def funding_shown(funding: Funded) -> object:
    return [(share.category_id, share.added) for share in funding.items if share.added]


def cover_shown(cover: Covered) -> object:
    """What each lacks. Covering itself checks that each source still has what is taken from it."""
    return [(one.category_id, one.added + one.short_by) for one in cover.items]


def target_shown(month: MonthView, target: TargetView | None) -> object:
    """What funding this one target would give it."""
    left = month.left_to_budget
    return target and (target.short_by if left is None else min(target.short_by, left))


def note_changed(note: str | None) -> Message:
    if note:
        return message("Someone else changed this note to “{note}” while you typed.", note=note)
    return message("Someone else cleared this note while you typed.")
