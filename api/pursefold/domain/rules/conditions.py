"""Turning a condition into a quick test of a transaction."""

import operator
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial
from typing import Any

import re2

from pursefold.domain.approximate import NEAR_DAYS, range_around
from pursefold.domain.recurrence import Recurrence
from pursefold.domain.rules.model import BUDGET_OPS, FIELDS, SEARCH_OPS, TAG_OPS, Condition, in_finer_units
from pursefold.domain.rules.transactions import Facts, RuleTransaction, hashtags
from pursefold.domain.text import name_key

Test = Callable[[RuleTransaction, Facts], bool]

_NEGATIONS = ("isNot", "notOneOf", "doesNotContain")
_COMPARISONS = {"is": operator.eq, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}

_PATTERN_OPTIONS = re2.Options()
_PATTERN_OPTIONS.case_sensitive = False
_PATTERN_OPTIONS.never_capture = True
_PATTERN_OPTIONS.log_errors = False  # The log would hold the user's text.
_PATTERN_OPTIONS.max_mem = 1024**2


def compile_condition(condition: Condition) -> Test:
    if condition.op in TAG_OPS:
        return _tag_test(condition)
    if condition.op in BUDGET_OPS:
        return lambda transaction, facts: facts.off_budget[transaction.account] == (condition.op == "offBudget")
    if condition.op in SEARCH_OPS or FIELDS[condition.field].kind == "text":
        texts_of, holds = _text_reader(condition.field), text_test(condition.op, condition.value)
        of_texts = all if condition.op in _NEGATIONS else any
        return lambda transaction, facts: of_texts(map(holds, texts_of(transaction, facts)))
    if _names_a_month_or_year(condition):
        return lambda transaction, facts: facts.calendar.month_of(transaction.date).startswith(condition.value)
    if condition.field == "amount":
        test_for = cache(partial(_amount_test, condition))
        return lambda transaction, facts: test_for(facts.more_decimals.get(transaction.account, 0))(transaction.amount)
    value_of = _reader(condition.field)
    passes = _VALUE_TESTS[FIELDS[condition.field].kind](condition)
    return lambda transaction, facts: passes(value_of(transaction, facts))


def pattern_fault(pattern: str) -> str | None:
    """Why RE2 does not take a pattern. Such a pattern matches nothing."""
    try:
        re2.compile(pattern, _PATTERN_OPTIONS)
    except re2.error as error:
        return str(error.args[0].decode(errors="replace").partition(":")[0])
    return None


def _reader(field: str) -> Callable[[RuleTransaction, Facts], Any]:
    if field == "category_group":
        return lambda transaction, facts: facts.groups.get(transaction.category)
    if field == "transfer":
        return lambda transaction, facts: facts.is_account(transaction.payee)
    if field == "payee":  # One that is yet to be made is still a payee, and none of those that a rule names.
        return lambda transaction, _: transaction.payee or ("new" if transaction.payee_name else None)
    return lambda transaction, _: getattr(transaction, field)


def _text_reader(field: str) -> Callable[[RuleTransaction, Facts], Sequence[str]]:
    """Only a payee can have more than one text."""
    if field in ("payee", "payee_name"):
        return lambda transaction, facts: facts.payee_names(transaction)
    if field == "imported_payee":
        return lambda transaction, facts: facts.imported_payees(transaction)
    value_of = _reader(field)
    if FIELDS[field].kind == "text":
        return lambda transaction, facts: [value_of(transaction, facts) or ""]
    return lambda transaction, facts: [facts.names.get(value_of(transaction, facts), "")]


def text_test(op: str, value: Any) -> Callable[[str], bool]:
    if op == "matches":
        if pattern_fault(value):
            return lambda _: False
        pattern = re2.compile(value, _PATTERN_OPTIONS)
        return lambda text: pattern.search(text.encode()) is not None  # On bytes, RE2 need not count characters.
    if op in SEARCH_OPS:
        part, wanted = value.lower(), op == "contains"
        return lambda text: (part in text.lower()) == wanted
    choices, wanted = lowered_choices(value), op in ("is", "oneOf")
    return lambda text: (text.lower() in choices) == wanted


def lowered_choices(value: str | list[str]) -> set[str]:
    return {text.lower() for text in (value if isinstance(value, list) else [value])}


def _tag_test(condition: Condition) -> Test:
    wanted = set(map(name_key, hashtags(condition.value)))
    texts_of = _text_reader(condition.field)

    def test(transaction: RuleTransaction, facts: Facts) -> bool:
        found = set(map(name_key, hashtags(" ".join(texts_of(transaction, facts)))))
        if condition.field == "notes":
            found.update(transaction.tags)
        return bool(wanted) and wanted <= found if condition.op == "hasTags" else not wanted.isdisjoint(found)

    return test


def _reference_test(condition: Condition) -> Callable[[str | None], bool]:
    ids, op = set(condition.ids), condition.op
    if op in ("is", "isNot"):
        return lambda id_: (id_ == condition.value) == (op == "is")
    return lambda id_: id_ is not None and (id_ in ids) == (op == "oneOf")


def _amount_test(condition: Condition, more_decimals: int) -> Callable[[int], bool]:
    op, sign = condition.op, -1 if condition.direction == "outflow" else 1
    exact = sorted(in_finer_units(figure, more_decimals) for figure in condition.amounts)
    ends = [int(end) if end.denominator == 1 else end for end in exact]  # An integer is quicker to compare.
    value = ends[0]
    low, high = range_around(round(value)) if op == "isapprox" else (value, ends[-1])

    def test(amount: int) -> bool:
        size = sign * amount
        if condition.direction and size < 0:
            return False
        return bool(_COMPARISONS[op](size, value) if op in _COMPARISONS else low <= size <= high)

    return test


def _names_a_month_or_year(condition: Condition) -> bool:
    is_named = (condition.field, condition.op) == ("date", "is") and isinstance(condition.value, str)
    return is_named and condition.value.count("-") < 2


def _date_test(condition: Condition) -> Callable[[date], bool]:
    op, value = condition.op, condition.value
    if isinstance(value, dict):
        recurrence = Recurrence.from_json(value)
        return cache(lambda day: bool(recurrence.near(day, NEAR_DAYS if op == "isapprox" else 0)))
    if op == "is":
        return lambda day: day.isoformat() == value
    named = date.fromisoformat(value)
    if op == "isapprox":
        return lambda day: abs((day - named).days) <= NEAR_DAYS
    return lambda day: bool(_COMPARISONS[op](day, named))


_VALUE_TESTS: dict[str, Callable[[Condition], Callable[[Any], bool]]] = {
    "reference": _reference_test,
    "date": _date_test,
    "flag": lambda condition: lambda flag: flag == condition.value,
}
