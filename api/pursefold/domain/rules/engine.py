"""Running a budget's rules over transactions, in their order."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import get_args

from pursefold.domain.rules.actions import apply_action, split, takes_category
from pursefold.domain.rules.conditions import Test, compile_condition, lowered_choices
from pursefold.domain.rules.model import IDENTITY_OPS, Action, Rule, Stage
from pursefold.domain.rules.transactions import Facts, RuleTransaction

_SCORES = {"is": 10, "isNot": 10, "oneOf": 9, "notOneOf": 9, "isapprox": 5, "isbetween": 5} | dict.fromkeys(
    ("gt", "gte", "lt", "lte"), 1
)
_EXACT_OPS = {*IDENTITY_OPS, "isapprox"}
_FIELD_OF_OP = {
    "prepend-notes": "notes",
    "append-notes": "notes",
    "link-schedule": "schedule",
    "delete-transaction": "deleted",
}


def ranked(rules: Iterable[Rule]) -> list[Rule]:
    """By stage, then the most exact last, so that it has the last word. Ties keep their order."""
    stages = get_args(Stage)
    return sorted(rules, key=lambda rule: (stages.index(rule.stage), _score(rule)))


def _score(rule: Rule) -> int:
    ops = [condition.op for condition in rule.conditions]
    return sum(_SCORES.get(op, 0) for op in ops) * (2 if _EXACT_OPS.issuperset(ops) else 1)


class _Compiled:
    """A rule is compiled when the first transaction reaches it."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    @cached_property
    def tests(self) -> list[Test]:
        return [compile_condition(condition) for condition in self.rule.conditions]

    @cached_property
    def transaction_actions(self) -> list[Action]:
        return [action for action in self.rule.actions if not (action.line or action.not_run)]

    @cached_property
    def line_actions(self) -> list[Action]:
        """None at all if a line's amount is a formula: the other lines would get the wrong shares."""
        aimed = [action for action in self.rule.actions if action.line]
        if any(action.not_run and action.op == "set-split-amount" for action in aimed):
            return []
        return [action for action in aimed if not action.not_run]

    def matches(self, transaction: RuleTransaction, facts: Facts) -> bool:
        decisive = self.rule.match == "any"
        for test in self.tests:
            if test(transaction, facts) == decisive:
                return decisive
        return not decisive

    def apply(self, transaction: RuleTransaction, facts: Facts) -> None:
        for action in self.transaction_actions:
            field = _FIELD_OF_OP.get(action.op) or ("payee_name" if action.field == "payee" else str(action.field))
            before = getattr(transaction, field)
            apply_action(action, transaction, facts)
            if getattr(transaction, field) != before:
                transaction.set_by_rules = (*transaction.set_by_rules, (self.rule.id, field.removesuffix("_name")))


class RuleSet:
    """Most rules are for one payee or one bank text. An index offers a transaction only those that can match."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = [_Compiled(rule) for rule in ranked(rules) if rule.conditions]
        self._places: dict[tuple[str, str] | None, list[int]] = defaultdict(list)
        for place, compiled in enumerate(self._rules):
            for key in _index_keys(compiled.rule):
                self._places[key].append(place)

    def __len__(self) -> int:
        return len(self._rules)

    def run(self, transaction: RuleTransaction, facts: Facts) -> bool:
        """Change it in place, and tell whether any rule matched. Each rule sees what the earlier ones did."""
        if not self._rules:
            return False
        before = (transaction.account, transaction.payee, transaction.category)
        splitter: _Compiled | None = None
        matched = False
        for compiled in self._candidates(transaction, facts):
            if compiled.matches(transaction, facts):
                matched = True
                compiled.apply(transaction, facts)
                splitter = compiled if compiled.line_actions else splitter
        if splitter:
            split(splitter.line_actions, transaction, facts, splitter.rule.is_for_money_in)
            if transaction.lines:
                transaction.set_by_rules = (*transaction.set_by_rules, (splitter.rule.id, "lines"))
        redirected = "category" not in transaction.fixed and before != (
            transaction.account,
            transaction.payee,
            transaction.category,
        )
        if redirected and not takes_category(transaction.account, transaction.payee, facts):
            transaction.category = None
            transaction.set_by_rules = [use for use in transaction.set_by_rules if use[1] != "category"]
        for line in transaction.lines:
            line.category = line.category if takes_category(transaction.account, line.payee, facts) else None
        return matched

    def _candidates(self, transaction: RuleTransaction, facts: Facts) -> Iterator[_Compiled]:
        """In order. When a rule changes the payee, the new payee's later rules join in."""
        offered = self._places.get
        by_text = {
            at for text in facts.imported_payees(transaction) for at in offered(("imported_payee", text.lower()), ())
        }
        passed = -1
        while True:
            payee = transaction.payee
            places = sorted([*offered(None, ()), *offered(("payee", payee or ""), ()), *by_text])
            for place in places[bisect_right(places, passed) :]:
                yield self._rules[place]
                if transaction.payee != payee:
                    passed = place
                    break
            else:
                return


def _index_keys(rule: Rule) -> Sequence[tuple[str, str] | None]:
    """A transaction must have one of these to match. None stands for every transaction."""
    if rule.match == "all" or len(rule.conditions) == 1:
        for condition in rule.conditions:
            if condition.field in ("payee", "imported_payee") and condition.op in ("is", "oneOf") and condition.value:
                return [(condition.field, value) for value in set(condition.ids) or lowered_choices(condition.value)]
    return [None]
