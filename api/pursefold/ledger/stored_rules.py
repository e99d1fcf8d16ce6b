"""A budget's rules, ready to run, and what they look at."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import cast

from pursefold.core.context import Context
from pursefold.core.resolve import payees_meant
from pursefold.domain.aliases import Alias, earlier_names
from pursefold.domain.rules.engine import RuleSet
from pursefold.domain.rules.model import Action, Condition, Match, Rule, Stage
from pursefold.domain.rules.transactions import Facts, RuleTransaction
from pursefold.ledger.drafts import Draft, DraftLine
from pursefold.store import sql
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.automation import StoredRule
from pursefold.store.tables.ledger import Account, Category, Group, Payee, Tag


def load_rules(context: Context, *where: sql.Condition) -> list[Rule]:
    """Oldest first."""
    stored = sorted(context.all(StoredRule, *where), key=lambda row: row.position)
    return [
        Rule(
            tuple(Condition(**fields) for fields in row.conditions),
            tuple(Action(**fields) for fields in row.actions),
            cast(Stage, row.stage),
            cast(Match, row.match),
            row.id,
        )
        for row in stored
    ]


def budget_rules(context: Context) -> tuple[RuleSet, RuleSet]:
    return context.derived("rule sets", [StoredRule], lambda: compiled(load_rules(context)))


def compiled(rules: Iterable[Rule]) -> tuple[RuleSet, RuleSet]:
    """Rules that ask about a transaction's schedule come second, when it is known."""
    plain: list[Rule] = []
    on_schedules: list[Rule] = []
    for rule in rules:
        (on_schedules if any(one.field == "schedule" for one in rule.conditions) else plain).append(rule)
    return RuleSet(plain), RuleSet(on_schedules)


def _tag_keys(context: Context) -> dict[str, str]:
    return context.derived("tag keys", [Tag], lambda: {tag.id: tag.key for tag in context.all(Tag)})


def facts_of(context: Context, payee_ids: Iterable[str] = ()) -> Facts:
    """Those payees are read at once, and any other when a rule asks about it."""

    def layout() -> tuple[dict[str, str], dict[str | None, str], dict[str | None, bool], set[str]]:
        accounts, categories = context.by_id(Account).values(), context.by_id(Category).values()
        return (
            {one.id: one.name for one in (*accounts, *categories, *context.by_id(Group).values())},
            {category.id: category.group_id for category in categories},
            {account.id: account.off_budget for account in accounts},
            {account.id for account in accounts if account.closed},
        )

    def payee_named(name: str) -> str | None:
        return next((payee.id for payee in payees_meant(context, [name]).values()), None)

    names: dict[str, str] = {}
    known_aliases: dict[str, dict[str, Alias]] = {}

    def read_aliases(ids: Sequence[str]) -> None:
        known_aliases.update({payee_id: {} for payee_id in ids})
        for one in context.having(PayeeAlias, payee_id=ids):
            known_aliases[one.payee_id][one.key] = Alias(one.name, one.renamed_to)

    def aliases(payee_id: str) -> dict[str, Alias]:
        if payee_id not in known_aliases:
            read_aliases([payee_id])
        return known_aliases[payee_id]

    for ids in sql.chunks(set(payee_ids)):
        names |= {payee.id: payee.name for payee in context.having(Payee, id=ids)}
        read_aliases(ids)

    return Facts(
        *context.derived("rule facts", [Account, Category, Group], layout),
        payee_name=cache(lambda payee_id: names.get(payee_id) or context.get(Payee, payee_id).name),
        payee_named=cache(payee_named),
        earlier_names=cache(lambda payee_id, came_as: earlier_names(aliases(payee_id), came_as, context.currency.code)),
        currency=context.currency.code,
        currencies={id_: one.code for id_, one in context.foreign_accounts.items()},
        more_decimals={id_: one.exponent - context.currency.exponent for id_, one in context.foreign_accounts.items()},
        calendar=context.calendar,
        income_groups={group.id for group in context.by_id(Group).values() if group.income},
    )


def rule_transaction(context: Context, facts: Facts, draft: Draft) -> RuleTransaction:
    """A transaction that no bank sent has its payee's name as its imported_payee."""
    is_split = draft.is_split
    line = DraftLine(0) if is_split else draft.lines[0]
    payee = line.transfer_account_id or draft.payee_id
    name = (facts.names.get(payee) or facts.payee_name(payee)) if payee else None
    return RuleTransaction(
        draft.account_id,
        draft.date,
        draft.amount,
        payee,
        name,
        draft.imported_payee or name,
        line.category_id,
        draft.notes,
        draft.cleared,
        draft.reconciled,
        draft.schedule_id,
        parent=is_split,
        typed_payee=None if draft.imported_payee or line.transfer_account_id else draft.payee_id,
        tags=[_tag_keys(context)[tag_id] for tag_id in draft.tag_ids],
    )


def categories_by_rules(context: Context, drafts: Sequence[Draft]) -> dict[str | None, str]:
    """By stored transaction, the category that rules would give it if it had none."""
    rule_sets = [rules for rules in budget_rules(context) if rules]
    if not rule_sets:
        return {}
    facts = facts_of(context, (draft.payee_id for draft in drafts if draft.payee_id))
    found: dict[str | None, str] = {}
    for draft in (draft for draft in drafts if not draft.is_split):
        transaction = rule_transaction(context, facts, draft)
        transaction.category = None
        for rules in rule_sets:
            rules.run(transaction, facts)
        if transaction.category and not transaction.lines:
            found[draft.id] = transaction.category
    return found
