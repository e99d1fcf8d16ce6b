from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.rules.engine import RuleSet, ranked
from pursefold.domain.rules.model import Action, Condition, Rule
from pursefold.domain.rules.retargeting import retargeted
from pursefold.domain.rules.transactions import Facts, RuleTransaction

FACTS = Facts(
    names={"cash": "Cash", "bank": "Bank", "loan": "Loan", "old": "Old", "food": "Fresh Food", "living": "Living"},
    groups={"food": "living"},
    off_budget={"cash": False, "bank": False, "loan": True, "old": False},
    closed={"old"},
    payee_name=str.title,
    payee_named=lambda name: "baker" if name.lower() == "baker" else None,
    earlier_names=lambda payee, came_as: [],
)
ALWAYS = Condition("cleared", "is", False)
SECOND_MONDAYS = {"start": "2027-01-01", "frequency": "monthly", "patterns": [{"nth": 2, "weekday": "MO"}]}


def after(rules, **fields):
    transaction = replace(
        RuleTransaction("cash", date(2027, 6, 14), -2000, "baker", "Baker", "BAKER ÉCLAIR 77"), **fields
    )
    RuleSet(rules).run(transaction, FACTS)
    return transaction


def rule(condition, *actions, **more):
    return Rule(condition if isinstance(condition, tuple) else (condition,), actions, **more)


def note(text):
    return Action("append-notes", value=text)


def share(line, method, value=None):
    return Action("set-split-amount", value=value, line=line, method=method)


@pytest.mark.parametrize(
    ("condition", "holds_for", "fails_for"),
    [
        (("amount", "isapprox", -2000), {"amount": -2150}, {"amount": -2151}),
        (("amount", "isapprox", 60), {"amount": 55}, {"amount": 54}),
        (("amount", "isbetween", [300, 100]), {"amount": 300}, {"amount": 99}),
        (("amount", "lte", 500, "outflow"), {"amount": -500}, {"amount": 1}),
        (("amount", "isbetween", [1, 9], "outflow"), {"amount": -9}, {"amount": 5}),
        (("amount", "lt", 500, "inflow"), {"amount": 0}, {"amount": -1}),
        (("date", "is", "2027-06"), {}, {"date": date(2027, 7, 1)}),
        (("date", "is", "2027"), {}, {"date": date(2028, 6, 14)}),
        (("date", "isapprox", "2027-06-16"), {}, {"date": date(2027, 6, 13)}),
        (("date", "gt", "2027-06-13"), {}, {"date": date(2027, 6, 13)}),
        (("date", "is", SECOND_MONDAYS), {}, {"date": date(2027, 6, 15)}),
        (("date", "isapprox", SECOND_MONDAYS), {"date": date(2027, 6, 16)}, {"date": date(2027, 6, 17)}),
        (("imported_payee", "contains", "éclair"), {}, {"imported_payee": "ECLAIR"}),
        (("imported_payee", "oneOf", ["x", "Baker Éclair 77"]), {}, {"imported_payee": None}),
        (("imported_payee", "notOneOf", ["x"]), {"imported_payee": None}, {"imported_payee": "X"}),
        (("imported_payee", "matches", r"éclair \d+$"), {}, {"imported_payee": "éclair 7b"}),
        (("imported_payee", "matches", r"^\S+$"), {"imported_payee": "ONE"}, {}),
        (("notes", "matches", "^(a+)+$"), {"notes": "aaa"}, {"notes": "a" * 9000 + "!"}),
        (("notes", "is", ""), {}, {"notes": "x"}),
        (("notes", "doesNotContain", "Gift"), {}, {"notes": "a GIFT"}),
        (("notes", "hasTags", "#tax #Car"), {"notes": "#car", "tags": ["tax"]}, {"notes": "##car #tax #cars"}),
        (("notes", "hasAnyTag", "#tax #car"), {"notes": "for#car"}, {"notes": "car"}),
        (("payee", "contains", "ake"), {}, {"payee": "baker", "payee_name": "Renamed"}),
        (("payee", "is", None), {"payee": None, "payee_name": None}, {"payee": None, "payee_name": "New shop"}),
        (("payee", "notOneOf", ["grocer"]), {}, {"payee": None, "payee_name": None}),
        (("category", "isNot", "food"), {}, {"category": "food"}),
        (("category", "matches", "^fresh"), {"category": "food"}, {}),
        (("category_group", "oneOf", ["living"]), {"category": "food"}, {}),
        (("account", "offBudget"), {"account": "loan"}, {}),
        (("transfer", "is", True), {"payee": "bank"}, {}),
    ],
)
def test_conditions(condition, holds_for, fails_for):
    rules = [rule(Condition(*condition), Action("delete-transaction"))]
    assert (after(rules, **holds_for).deleted, after(rules, **fails_for).deleted) == (True, False)


def test_rules_run_by_stage_and_then_the_most_exact_last():
    is_baker, is_spending = Condition("payee", "is", "baker"), Condition("amount", "lt", 0)
    rules = [
        rule(is_spending, note("f"), stage="post"),
        rule(is_baker, note("d")),
        rule(is_baker, note("e")),
        rule((is_baker, is_spending), note("c")),
        rule(Condition("imported_payee", "contains", "77"), note("b")),
        rule((is_baker, ALWAYS), note("a"), stage="pre"),
        rule((), note("never")),
    ]
    assert after(rules).notes == "abcdef"


def test_a_rule_that_is_not_run_or_cannot_be_read_does_nothing():
    template = Action("set", "notes", "{{date}}", not_run="template")
    formula = replace(share(1, None, "=1"), not_run="formula")
    rules = [
        rule(ALWAYS, template, formula, share(2, "remainder")),
        rule(Condition("notes", "matches", "(?!x)"), note("x")),
    ]
    assert after(rules) == after([])


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        (Action("set", "payee", "cash"), {}),
        (Action("set", "payee", "old"), {}),
        (Action("set", "payee", "bank"), {"category": "food", "fixed": ["category"]}),
        (Action("set", "payee_name", "Other"), {"fixed": ["payee"]}),
        (Action("set", "account", "old"), {}),
        (Action("set", "account", "bank"), {"payee": "bank"}),
        (Action("set", "category", "food"), {"account": "loan"}),
        (Action("set", "category", "food"), {"payee": "bank"}),
        (Action("set", "amount", 1), {"parent": True}),
        (share(1, "fixed-amount", -1), {"payee": "bank"}),
        (note("x"), {"notes": "n" * 10_000}),
    ],
)
def test_an_action_that_the_ledger_would_refuse_does_nothing(action, fields):
    assert after([rule(ALWAYS, action)], **fields) == after([], **fields)


def test_a_split_takes_fixed_amounts_then_percentages_then_even_parts():
    shares = [
        share(1, "remainder"),
        share(2, "fixed-percent", "12.5"),
        share(3, "fixed-amount", -96),
        share(4, "remainder"),
    ]
    assert [line.amount for line in after([rule(ALWAYS, *shares)], amount=-1004).lines] == [-397, -113, -96, -398]


SHARES = st.one_of(
    st.tuples(st.just("fixed-amount"), st.integers(-5000, 5000)),
    st.tuples(st.just("fixed-percent"), st.sampled_from(["0.5", "33.3333", "100"])),
    st.just(("remainder", None)),
)


@given(st.integers(-(10**12), 10**12), st.lists(SHARES, min_size=2, max_size=6))
def test_a_split_always_adds_up(amount, shares):
    actions = [share(line, *one) for line, one in enumerate(shares, 1)]
    transaction = after([rule(ALWAYS, *actions)], amount=amount)
    assert sum(line.amount for line in transaction.lines or [transaction]) == amount


PAYEES = st.sampled_from(["baker", "grocer", "chemist"])
CONDITIONS = st.one_of(
    st.builds(Condition, st.just("payee"), st.sampled_from(["is", "isNot"]), PAYEES),
    st.builds(Condition, st.just("payee"), st.just("oneOf"), st.lists(PAYEES, min_size=1)),
    st.builds(Condition, st.just("imported_payee"), st.sampled_from(["is", "isNot"]), st.sampled_from(["Till", "x"])),
)
RULES = st.builds(
    Rule,
    st.lists(CONDITIONS, min_size=1, max_size=2).map(tuple),
    st.tuples(st.builds(Action, st.just("set"), st.just("payee"), PAYEES)),
    st.sampled_from(["pre", "default", "post"]),
    st.sampled_from(["all", "any"]),
)


def holds(one, payee):
    def condition_holds(condition):
        actual = payee if condition.field == "payee" else "Till"
        return (
            actual in condition.value
            if condition.op == "oneOf"
            else (actual == condition.value) == (condition.op == "is")
        )

    return {"all": all, "any": any}[one.match](map(condition_holds, one.conditions))


@given(st.lists(RULES, max_size=8))
def test_the_index_offers_every_rule_that_a_plain_walk_would_run(rules):
    rules = [replace(one, actions=(*one.actions, note(str(place)))) for place, one in enumerate(rules)]
    payee, notes = "baker", ""
    for one in ranked(rules):
        if holds(one, payee):
            payee, notes = one.actions[0].value, notes + one.actions[1].value
    transaction = after(rules, imported_payee="TILL")
    assert (transaction.payee, transaction.notes or "") == (payee, notes)


@given(RULES, PAYEES, PAYEES)
def test_losing_a_payee_never_makes_a_rule_match_more(original, gone, payee):
    left = retargeted(original, lambda id_: None if id_ == gone else id_)
    if left:
        assert gone not in left.ids
        assert holds(left, payee) <= holds(original, payee)
