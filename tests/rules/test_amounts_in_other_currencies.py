"""A rule's amount is a figure, which means the same number in any account's currency."""

import pytest

from tests.support.abroad import open_abroad
from tests.support.automation import add_rule, categorized_amounts, sets, share, when
from tests.support.moving import Moved
from tests.support.statements import import_lines


@pytest.fixture(autouse=True)
def accounts(home):
    open_abroad(home)


@pytest.mark.parametrize(
    ("condition", "account", "matching", "other"),
    [
        (when("amount", "is", "-1250"), "Yen", "-1250", "-125000"),
        (when("amount", "lt", "-12.50"), "Yen", "-13", "-12"),
        (when("amount", "isapprox", "1000", direction="outflow"), "Yen", "-1075", "-1076"),
        (when("amount", "isbetween", ["-2", "-1.235"]), "Dinars", "-1.235", "-1.234"),
        (when("amount", "is", "-12.50"), "Dinars", "-12.500", "-1.250"),
        (when("amount", "is", "-12.50"), "Euros", "-12.50", "-11.36"),
    ],
)
def test_a_condition_compares_the_figure(home, condition, account, matching, other):
    add_rule(home, condition, sets("category", "Fun"))
    categories = [home.add(amount, account=account)["lines"][0]["category"] for amount in (matching, other)]
    assert categories == ["Fun", None]


def test_a_figure_may_be_as_fine_as_an_accounts_currency(home):
    rule = add_rule(home, when("amount", "is", "-1.235"), sets("category", "Fun"))
    home.delete(f"/rules/{rule['id']}", confirm=True)
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")
    assert home.get(f"/rules/{rule['id']}")["conditions"][0]["value"] == "-1.235"
    too_fine = {"conditions": [when("amount", "is", "-1.2355")], "actions": [sets("category", "Fun")]}
    assert "too many decimals" in home.refuses(422, "POST", "/rules", **too_fine)


@pytest.mark.parametrize(
    ("fixed", "account", "amount", "lines"),
    [
        ("300", "Yen", "-1000", [("-300", "Food"), ("-700", "Fun")]),
        ("2.50", "Dinars", "-10", [("-2.500", "Food"), ("-7.500", "Fun")]),
        ("2.50", "Yen", "-1000", [("-1000", None)]),
    ],
)
def test_a_fixed_share_is_that_figure_and_is_never_rounded(home, fixed, account, amount, lines):
    shares = [share(1, "fixed-amount", fixed), share(2, "remainder")]
    add_rule(home, when("notes", "is", "x"), *shares, sets("category", "Food", line=1), sets("category", "Fun", line=2))
    assert categorized_amounts(home.add(amount, account=account, notes="x")) == lines


def test_a_rule_sets_the_figure_and_moves_nothing_to_another_currency(home):
    import_lines(home, "03-03,Ramen,-1200", account="Yen")
    add_rule(home, when("imported_payee", "is", "Ramen"), sets("account", "Checking"), sets("amount", "-900"))
    assert home.post("/rules/preview", overwrite=True)["items"][0]["changes"] == {"amount": "-900"}
    home.post("/rules/run", overwrite=True)
    import_lines(home, "03-04,Ramen,-12.00", account="Euros")
    assert [home.balances()[name] for name in ("Checking", "Yen", "Euros")] == ["0.00", "-900", "-900.00"]


def test_the_archive_keeps_a_fine_figure(home, user):
    add_rule(home, when("amount", "isbetween", ["-2", "-1.235"]), sets("category", "Fun"))
    copy = Moved(user, home.request("GET", "/export").content)
    assert copy.items("/rules")[0]["conditions"][0]["value"] == ["-2.00", "-1.235"]
