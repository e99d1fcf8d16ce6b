"""Where a report's sums come from, and the filter that opens the transactions behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pursefold.core.context import Context
from pursefold.core.models import Request
from pursefold.core.resolve import find_exact, resolve, resolve_all
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.filters import Flow, RegisterFilter
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import history_of
from pursefold.reports.query_models import FilterArguments, Measure, ReportQuery
from pursefold.reports.query_months import sum_months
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
    with_counts: bool = True
    # A filter names one tag or one account as payee, and so no item within it could be opened. All is then that item.
    only: NamedRow | None = None

    def sums(self, spans: Sequence[Ranged]) -> list[Sums]:
        """Each span begins where the one before ends."""
        if self.is_budgeted:
            return self._budgeted(spans)
        if self.only:
            return [one.under(self.only.id) for one in replace(self, by=None, only=None).sums(spans)]
        context, calendar = self.context, self.context.calendar
        meet_at_months = all(
            one.start_date == calendar.first_day(calendar.month_of(one.start_date)) for one in spans[1:]
        )
        if self.wanted.flow and self.wanted.filters == {"flow"} and meet_at_months:
            return sum_months(context, self.wanted.flow, self.by, spans, self.with_counts)
        return sum_lines(context, self.wanted, self.by, spans)

    @cached_property
    def named(self) -> Mapping[Key, NamedRow]:
        return {self.only.id: self.only} if self.only else named(self.context, self.by) if self.by else {}

    def filter_of(self, key: Key) -> FilterArguments:
        if self.only or not self.by:
            return {}
        if self.by == "account" and key in self.context.foreign_accounts and not self.wanted.account:
            return {"account": str(key), "in_budget_currency": "true"}
        return {self.by: key} if key else {_WITH_NONE[self.by]: "true"}

    def _budgeted(self, spans: Sequence[Ranged]) -> list[Sums]:
        context, wanted = self.context, self.wanted
        categories = [context.by_id(Category)[id_] for id_ in category_ids(context, income=False)]
        if wanted.category:
            ids = {one.id for one in resolve_all(context, Category, wanted.category)}
            categories = [one for one in categories if one.id in ids]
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
    # Bounds on an account's amounts are in its own currency, as in its register.
    if request.account and not filters.keys() & {"min_amount", "max_amount"}:
        filters["in_budget_currency"] = resolve(context, Account, request.account).id in context.foreign_accounts
    only: NamedRow | None = None
    if by == "tag" and request.tag:
        only = resolve(context, Tag, request.tag.removeprefix("#"))
    if by == "payee" and request.payee:
        only = next(iter(find_exact(context, Account, request.payee)), None)
    return Source(context, by, RegisterFilter.model_validate(filters | {"flow": _flow_of(request)}), only=only)


def sums_in(
    context: Context, spans: Sequence[Ranged], measure: Measure = "spending", by: By = "category"
) -> list[Sums]:
    """The query with no filter and no counts, for the reports that have a shape of their own."""
    return replace(source_for(context, ReportQuery(measure=measure, group_by=by)), with_counts=False).sums(spans)


def named(context: Context, by: By) -> Mapping[Any, NamedRow]:
    return context.by_id(_MODELS[by])


def group_name(context: Context, category_id: str) -> str:
    return context.by_id(Group)[context.by_id(Category)[category_id].group_id].name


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
