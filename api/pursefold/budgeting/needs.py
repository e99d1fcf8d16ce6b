"""What a month's envelopes lack, in the order in which it is funded."""

from collections import Counter
from collections.abc import Collection, Iterator

from pursefold.budgeting.target_progress import progress_in
from pursefold.core.context import Context
from pursefold.domain.envelopes import Mode, needs_covering
from pursefold.domain.funding import Need, Purpose, short_of_bills, without_overlap
from pursefold.domain.months import Month
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import month_figures
from pursefold.schedules.bills import Bill, bills_to_meet, kept_for_bills, next_pay


def needs_in(context: Context, month: Month, envelope_ids: Collection[str], targets_only: bool) -> list[Need]:
    """Overspending, then bills and then targets, each earliest due first."""
    needs = [Need(one.category.id, Purpose.TARGET, one.short_by, one.ask.due) for one in progress_in(context, month)]
    if not targets_only:
        # A tracking budget's amounts are a plan, which spending more does not change.
        overspent = overspending_in(context, month) if context.mode is Mode.ENVELOPE else {}
        first = [Need(id_, Purpose.OVERSPENDING, amount) for id_, amount in overspent.items()]
        needs = [*first, *_for_bills(context, month), *needs]
    return without_overlap(need for need in needs if need.category_id in envelope_ids)


def overspending_in(context: Context, month: Month) -> dict[str, int]:
    """As sizes, in the budget's order. A minus that carries over was chosen, and is not among them."""
    figures = month_figures(context, month)
    return {
        id_: -figures.balances[id_]
        for id_ in category_ids(context, income=False)
        if needs_covering(figures.balances[id_], id_ in figures.carrying_over)
    }


def bills_to_fund(context: Context, month: Month) -> list[Bill]:
    """The month's own. This month's money must also pay those of the next that come before the next pay."""
    pay, last = next_pay(context) if month == context.month(None) else None, context.calendar.last_day(month)
    return [bill for bill in bills_to_meet(context, month) if bill.due <= last or (pay and bill.due < pay.due)]


def _for_bills(context: Context, month: Month) -> Iterator[Need]:
    """One for each bill, so that an envelope's later bills wait behind another's earlier one."""
    figures, bills = month_figures(context, month), bills_to_fund(context, month)
    kept, so_far = kept_for_bills(context, month, bills), Counter[str]()
    for bill in bills:
        if (id_ := bill.schedule.category_id) and id_ in figures.balances:
            so_far[id_] = min(so_far[id_] - bill.amount, kept[id_])
            has = (figures.balances[id_], figures.budgeted.get(id_, 0), id_ in figures.carrying_over)
            yield Need(id_, Purpose.BILLS, short_of_bills(so_far[id_], *has), bill.due)
