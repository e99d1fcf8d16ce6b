"""Where a report's sums come from, and the filter that opens the transactions behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pursefold.core.context import Context
from pursefold.core.models import Request
from pursefold.core.resolve import find_exact, resolve, resolve_all
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.filters import Flow, RegisterFilter
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import history_of
from pursefold.reports.query_models import FilterArguments, Measure, ReportQuery
from pursefold.reports.query_sums import By, Key, Sums, sum_lines
from pursefold.reports.ranges import Ranged, months_of
from pursefold.store.tables.base import NamedRow
from pursefold.store.tables.ledger import Account, Category, Group, Payee, Tag

_FLOWS: dict[Measure, Flow] = {"spending": "spending", "income": "income", "net": "budget"}
_MODELS: dict[By, type[NamedRow]] = {
    "category": Category,
    "group": Group,
    "payee": Payee,
    "account": Account,
    "tag": Tag,
}
_WITH_NONE = {"category": "uncategorized", "group": "uncategorized", "payee": "no_payee", "tag": "untagged"}
_DATES = {"start_date", "end_date"}


@dataclass(frozen=True)
class Source:
    """A query without its dates."""

    context: Context
    by: By | None
    wanted: RegisterFilter
    is_budgeted: bool = False
    # A filter names one tag or one account as payee, and so no item within it could be opened. All is then that item.
    only: NamedRow | None = None

    def sums(self, spans: Sequence[Ranged]) -> list[Sums]:
        """Each span begins where the one before ends."""
        if self.is_budgeted:
            return self._budgeted(spans)
        if not self.only:
            return sum_lines(self.context, self.wanted, self.by, spans)
        return [one.under(self.only.id) for one in replace(self, by=None, only=None).sums(spans)]

    def named(self, key: Key) -> NamedRow | None:
        return self.only or (self.context.by_id(_MODELS[self.by])[key] if key and self.by else None)

    def filter_of(self, key: Key) -> FilterArguments:
        if self.only or not self.by:
            return {}
        return {self.by: key} if key else {_WITH_NONE[self.by]: "true"}

    def _budgeted(self, spans: Sequence[Ranged]) -> list[Sums]:
        context, wanted = self.context, self.wanted
        categories = [context.by_id(Category)[id_] for id_ in category_ids(context, income=False)]
        if wanted.category:
            named = {one.id for one in resolve_all(context, Category, wanted.category)}
            categories = [one for one in categories if one.id in named]
        if wanted.group:
            group = resolve(context, Group, wanted.group)
            categories = [one for one in categories if one.group_id == group.id]
        keys = {one.id: one.group_id if self.by == "group" else one.id for one in categories}
        budgeted, found = history_of(context).budgeted, [Sums() for _ in spans]
        for sums, span in zip(found, spans, strict=True):
            for month in months_of(context.calendar, span):
                for id_, amount in budgeted.get(month, {}).items():
                    if amount and id_ in keys:
                        sums.amounts[keys[id_]] += amount
                        sums.amount += amount
        return found


def source_for(context: Context, request: ReportQuery) -> Source:
    if request.group_by == "month" and request.step:
        raise InvalidInput(
            "A report by month has no second grouping. Leave that out, or group by category, group, payee, account or "
            "tag."
        )
    by = None if request.group_by == "month" else request.group_by
    filters = {name: getattr(request, name) for name in request.filters - _DATES}
    if request.measure == "budgeted":
        _require_budgetable(request)
        return Source(context, by, RegisterFilter(**filters), is_budgeted=True)
    only: NamedRow | None = None
    if by == "tag" and request.tag:
        only = resolve(context, Tag, request.tag.removeprefix("#"))
    if by == "payee" and request.payee:
        only = next(iter(find_exact(context, Account, request.payee)), None)
    return Source(context, by, RegisterFilter.model_validate(filters | {"flow": _flow_of(request)}), only=only)


def as_arguments(request: Request) -> dict[str, str]:
    """What is not at its default, as text for an address."""
    values = request.model_dump(mode="json", exclude_defaults=True)
    return {name: "true" if value is True else str(value) for name, value in values.items() if value != ""}


def _flow_of(request: ReportQuery) -> Flow:
    flows = {_FLOWS[request.measure], request.flow or "budget"} - {"budget"}
    if len(flows) > 1:
        raise InvalidInput("Nothing is both spending and income. Measure what the filter keeps, or net amounts.")
    return next(iter(flows), "budget")


def _require_budgetable(request: ReportQuery) -> None:
    if request.group_by not in ("category", "group", "month"):
        raise InvalidInput("Money is budgeted to categories. Group it by category, group or month.")
    if request.step == "week":
        raise InvalidInput("Money is budgeted by the month. Show it by month, quarter or year.")
    if request.filters - {"category", "group", *_DATES}:
        raise InvalidInput("What is budgeted has no transactions. Filter it only by category, group and dates.")
