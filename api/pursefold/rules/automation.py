"""Putting transactions through a budget's rules and schedules."""

from collections.abc import Iterable

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.core.models import checked_name
from pursefold.core.resolve import resolve_or_create
from pursefold.domain.rules.model import Rule
from pursefold.domain.rules.transactions import Facts, RuleTransaction, SplitLine, hashtags
from pursefold.ledger.drafts import PAYEE_PREFIX, Draft, DraftLine, payee_id_for
from pursefold.ledger.schedule_matcher import Matcher, fill_in
from pursefold.ledger.stored_rules import budget_rules, compiled, facts_of, rule_transaction
from pursefold.store.lock_limit import check_lock_limit
from pursefold.store.tables.ledger import Tag

# Whoever enters a transaction names these, and wants it to exist.
_NAMED_ON_ENTRY = ("account", "amount", "deleted")


class Automation:
    """Make one, and run all the transactions of a job through it."""

    def __init__(self, context: Context, rules: Iterable[Rule] | None = None, payee_ids: Iterable[str] = ()) -> None:
        """With no `rules`, all the budget's. Those payees are read at once."""
        self.facts = facts_of(context, payee_ids)
        self._context = context
        self._matcher = Matcher(context)
        self._rules, self._rules_on_schedules = budget_rules(context) if rules is None else compiled(rules)

    def complete(self, transaction: RuleTransaction) -> None:
        """Change a new transaction in place: rules, then the schedule that it pays, then the rules on that."""
        check_lock_limit()
        self._rules.run(transaction, self.facts)
        if (transaction.schedule or "schedule" not in transaction.fixed) and (
            schedule := self._matcher.schedule_for(transaction)
        ):
            fill_in(transaction, schedule, self.facts)
        self._rules_on_schedules.run(transaction, self.facts)

    def run_rules(self, transaction: RuleTransaction) -> bool:
        """Change a stored transaction in place, and tell whether any rule matched."""
        check_lock_limit()
        return self._rules.run(transaction, self.facts) | self._rules_on_schedules.run(transaction, self.facts)

    def transaction_of(self, draft: Draft) -> RuleTransaction:
        return rule_transaction(self._context, self.facts, draft)


def complete_entry(
    change: Change, draft: Draft, named: Iterable[str], new_payee: str | None = None, typed: str | None = None
) -> None:
    """Fill in what a new draft leaves open. `new_payee` is text that names no payee yet, which a rule may replace."""
    automation = Automation(change)
    transaction = entry_for_rules(automation, draft, named, new_payee, typed)
    entered = transaction.payee_name
    automation.complete(transaction)
    if entered and transaction.payee_name != entered:
        draft.imported_payee = entered
    write_back(change, transaction, draft, automation.facts)


def entry_for_rules(
    automation: Automation, draft: Draft, named: Iterable[str], new_payee: str | None, typed: str | None
) -> RuleTransaction:
    transaction = automation.transaction_of(draft)
    transaction.fixed = {*_NAMED_ON_ENTRY, *named, *fields_in_use(transaction)}
    if new_payee and not transaction.payee:
        transaction.payee_name = transaction.imported_payee = new_payee.strip()
    elif typed and transaction.typed_payee:  # It may be one of the payee's former names.
        transaction.imported_payee = typed.removeprefix(PAYEE_PREFIX)
    return transaction


def fields_in_use(transaction: RuleTransaction) -> set[str]:
    """A category that is there also rules out a split."""
    filled = {name for name in ("payee", "category", "notes", "schedule") if getattr(transaction, name)}
    return filled | {"lines"} if transaction.category else filled


def write_back(change: Change, transaction: RuleTransaction, draft: Draft, facts: Facts) -> None:
    """Make a draft say what rules made of it. A #word that they added to its notes becomes a tag."""
    for word in set(hashtags(transaction.notes)) - set(hashtags(draft.notes)):
        if _can_be_a_name(word):
            draft.tag_ids.add(resolve_or_create(change, Tag, word).id)
    if transaction.schedule != draft.schedule_id:
        draft.schedule_id, draft.due_date = transaction.schedule, None
    draft.account_id, draft.date, draft.notes, draft.cleared = (
        transaction.account,
        transaction.date,
        transaction.notes,
        transaction.cleared,
    )
    draft.set_by_rules = transaction.set_by_rules
    draft.payee_id, transfer_account_id = _payee_and_account(change, transaction, facts)
    if transaction.lines:
        draft.lines = [_draft_line(change, line, facts) for line in transaction.lines]
    elif not draft.is_split:
        line = draft.lines[0]
        line.amount, line.category_id, line.transfer_account_id = (
            transaction.amount,
            transaction.category,
            transfer_account_id,
        )


def _draft_line(change: Change, line: SplitLine, facts: Facts) -> DraftLine:
    payee_id, transfer_account_id = _payee_and_account(change, line, facts)
    return DraftLine(line.amount, line.category, payee_id, line.notes, transfer_account_id)


def _payee_and_account(
    change: Change, transaction: RuleTransaction | SplitLine, facts: Facts
) -> tuple[str | None, str | None]:
    if facts.is_account(transaction.payee):
        return None, transaction.payee
    return transaction.payee or payee_id_for(change, transaction.payee_name), None


def _can_be_a_name(word: str) -> bool:
    try:
        return bool(checked_name(word))
    except ValueError:
        return False
