"""Making one payee, envelope or tag of several."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlmodel import col

from pursefold.domain import limits
from pursefold.domain.envelopes import History, Mode, figures_by_month
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import Month, add_months, month_of
from pursefold.domain.suggestions import name_words
from pursefold.domain.text import counted, first_few, name_key, quoted
from pursefold.services.categories import OneCategory, remove_categories
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.core.models import CategoryRef, Money, PayeeRef, Request, Result, TagRef
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import resolve, resolve_or_create
from pursefold.services.months import history_of
from pursefold.services.payee_aliases import inherit_names
from pursefold.services.payees import NewPayee, PayeeView, create_payee, payee_to_remove
from pursefold.services.rules.forgetting import follow_tag, forget
from pursefold.services.tags import OneTag, TagView, get_tag
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.ledger import Category, Line, Payee, Tag, Tagging, Transaction
from pursefold.store.tables.targets import Target

_MOST_NAMED = 10


class PayeeMerge(Request):
    payees: Annotated[list[PayeeRef], Field(min_length=1, max_length=limits.ITEMS_PER_BATCH)]
    into: PayeeRef
    """The one that stays, or a new name."""


class PayeesMerged(Result):
    id: str
    name: str
    merged: list[str]
    transactions: int
    """How many changed payee."""
    summary: str


class CategoryMerge(OneCategory):
    into: CategoryRef


class TagMerge(OneTag):
    into: TagRef


class MonthMoved(Result):
    month: str
    balance_before: Money
    """Of the two envelopes together."""
    balance_after: Money
    to_budget_before: Money | None
    """Null in a tracking budget."""
    to_budget_after: Money | None


class CategoriesMerged(Result):
    id: str
    name: str
    summary: str
    months: list[MonthMoved]
    """Each month whose figures move, oldest first: one envelope's money now covers the other's overspending."""


@writes
def merge_payees(change: Change, request: PayeeMerge) -> PayeesMerged:
    """Make one payee of several. Transactions, rules and schedules follow, and the other names stay as aliases."""
    named = [payee_to_remove(change, reference) for reference in request.payees]
    heir = _heir(change, request.into, named)
    gone = {payee.id: payee for payee in named if payee.id != heir.id}
    if not gone:
        raise InvalidInput(f"{quoted(heir.name)} cannot be merged into itself. Name the other spellings in payees.")
    moved = {line.transaction_id for line in change.all(Line, col(Line.payee_id).in_(gone))}
    moved.update(row.id for row in change.all(Transaction, col(Transaction.payee_id).in_(gone)))
    for model in (Transaction, Line):
        change.update_where(model, col(model.payee_id).in_(gone), payee_id=heir.id)
    inherit_names(change, heir, gone.values())
    change.delete_where(Payee, col(Payee.id).in_(gone))
    names = [payee.name for payee in gone.values()]
    listed = first_few(list(map(quoted, names)), _MOST_NAMED)
    change.summary = (
        f"Merged {counted(len(names), 'payee')} ({listed}) into {quoted(heir.name)}, "
        f"moving {counted(len(moved), 'transaction')}{forget(change, dict.fromkeys(gone, heir.id))}"
    )
    return PayeesMerged(id=heir.id, name=heir.name, merged=names, transactions=len(moved), summary=change.summary)


@writes
def merge_categories(change: Change, request: CategoryMerge) -> CategoriesMerged:
    """Move a category's whole history, rules and schedules into another, and remove it. Past months may move."""
    source, heir = resolve(change, Category, request.category), resolve(change, Category, request.into)
    if source.id == heir.id:
        raise InvalidInput(f"{quoted(heir.name)} cannot be merged into itself. Name another category.")
    before = history_of(change)
    contents = _hand_over_target(change, source, heir) + remove_categories(change, [source], heir)
    contents += forget(change, {source.id: heir.id})
    change.summary = f"Merged the category {quoted(source.name)} into {quoted(heir.name)}{contents}"
    months = list(_months_moved(change, before, history_of(change), source.id, heir.id))
    return CategoriesMerged(id=heir.id, name=heir.name, summary=change.summary, months=months)


@writes
def merge_tags(change: Change, request: TagMerge) -> TagView:
    """Give a tag's transactions another tag, and remove it."""
    source, heir = resolve(change, Tag, request.tag), resolve(change, Tag, request.into)
    if source.id == heir.id:
        raise InvalidInput(f"{quoted(heir.name)} cannot be merged into itself. Name another tag.")
    has_heir = select(col(Tagging.transaction_id)).where(change.owns(Tagging), col(Tagging.tag_id) == heir.id)
    of_source = col(Tagging.tag_id) == source.id
    uses = change.delete_where(Tagging, of_source, col(Tagging.transaction_id).in_(has_heir.correlate(None)))
    uses += change.update_where(Tagging, of_source, tag_id=heir.id)
    change.delete(Tag, source.id)
    change.summary = f"Merged the tag {quoted(source.name)} into {quoted(heir.name)}, on {counted(uses, 'transaction')}"
    change.summary += follow_tag(change, source.name, heir.name)
    return get_tag.within(change, OneTag(tag=heir.id))


def payees_alike(context: Context) -> list[list[PayeeView]]:
    """Sets of payees whose names differ only in punctuation and numbers, the largest first."""

    def compute() -> list[list[PayeeView]]:
        by_words = defaultdict(list)
        for payee in context.by_id(Payee).values():
            by_words[name_words(payee.name)].append(PayeeView(id=payee.id, name=payee.name))
        return sorted((same for words, same in by_words.items() if words and len(same) > 1), key=len, reverse=True)

    return context.cached("payees alike", compute)


def _heir(change: Change, into: str, merged: list[Payee]) -> Payee:
    """An alias of one of the merged payees is taken for the name that they are to have."""
    key = name_key(into)
    is_their_alias = change.having(PayeeAlias, key=key, payee_id=[payee.id for payee in merged])
    if is_their_alias and not change.having(Payee, key=key):
        return change.get(Payee, create_payee.within(change, NewPayee(name=into)).id)
    return resolve_or_create(change, Payee, into)


def _hand_over_target(change: Change, source: Category, heir: Category) -> str:
    """An envelope has one target, so an heir that has its own keeps that."""
    if change.first(Target, col(Target.category_id) == heir.id):
        return ""
    moved = change.update_where(Target, col(Target.category_id) == source.id, category_id=heir.id)
    return ", which takes over its target" if moved else ""


def _months_moved(change: Change, before: History, after: History, *ids: str) -> Iterator[MonthMoved]:
    months = _months_spanning({*before.budgeted, *before.spent, month_of(change.today)})
    old, new = (figures_by_month(months, history, change.mode) for history in (before, after))
    for month in months:
        balances = [sum(side[month].balances.get(id_, 0) for id_ in ids) for side in (old, new)]
        if balances[0] != balances[1] or old[month].to_budget != new[month].to_budget:
            has_envelopes = change.mode is Mode.ENVELOPE
            yield MonthMoved(
                month=month,
                balance_before=change.money(balances[0]),
                balance_after=change.money(balances[1]),
                to_budget_before=change.money(old[month].to_budget) if has_envelopes else None,
                to_budget_after=change.money(new[month].to_budget) if has_envelopes else None,
            )


def _months_spanning(some: set[Month]) -> list[Month]:
    months, last = [min(some)], max(some)
    while months[-1] < last:
        months.append(add_months(months[-1], 1))
    return months
