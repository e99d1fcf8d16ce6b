"""Which envelopes are for everyday spending, and what they have for it."""

from collections import Counter
from collections.abc import Mapping

from pursefold.budgeting.target_progress import progress_in
from pursefold.core.cards import debt_envelopes
from pursefold.core.context import Context
from pursefold.domain.account_kinds import AccountKind, kind_named
from pursefold.domain.months import Month, add_months
from pursefold.domain.targets import TargetKind
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import by_group, history_of, month_figures

_KINDS_THAT_SET_ASIDE = (TargetKind.BY_DATE, TargetKind.SCHEDULES, TargetKind.PERCENT, TargetKind.PAYOFF)


def everyday_ids(context: Context, month: Month) -> list[str]:
    """Those that do not save. One saves if its target or a name says so, or if it kept money and spent none."""
    figures, spent_before = month_figures(context, month), history_of(context).spent.get(add_months(month, -1), {})
    saving = {one.category.id for one in progress_in(context, month) if one.terms.kind in _KINDS_THAT_SET_ASIDE}

    saving |= set(debt_envelopes(context).values())  # Their money is for the card's payment.
    saving |= {
        category.id
        for group, categories in by_group(context)
        for category in categories
        if AccountKind.SAVINGS in (kind_named(group.name), kind_named(category.name))
    }

    def is_kept(id_: str) -> bool:
        is_unused = figures.spent.get(id_, 0) >= 0 and spent_before.get(id_, 0) >= 0
        return is_unused and figures.balances[id_] > figures.budgeted.get(id_, 0)

    return [id_ for id_ in category_ids(context, income=False) if id_ not in saving and not is_kept(id_)]


def free_for_everyday(
    context: Context, month: Month, balances: Mapping[str, int], kept: Counter[str | None]
) -> Counter[str]:
    """What each everyday envelope has beyond what is `kept` for its bills."""
    return +Counter({id_: balances[id_] - kept[id_] for id_ in everyday_ids(context, month)})
