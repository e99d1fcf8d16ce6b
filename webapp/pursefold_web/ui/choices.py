"""What the editors offer to choose from."""

from pursefold.categories.groups import GroupFilter, GroupView, list_groups
from pursefold.core.context import Context
from pursefold.payees.service import all_payees


def all_groups(context: Context) -> list[GroupView]:
    return list_groups.within(context, GroupFilter(include_hidden=True)).items


def payee_names(context: Context) -> list[str]:
    return context.cached("payee names", lambda: [one.name for one in all_payees(context)])
