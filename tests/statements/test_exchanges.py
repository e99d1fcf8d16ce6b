"""A transfer between two currencies meets its banks' reports, in any order."""

from itertools import permutations

import pytest

from tests.support.abroad import both_amounts, open_abroad, set_rate
from tests.support.automation import add_rule, add_schedule, monthly, sets, when
from tests.support.statements import import_lines

pytestmark = pytest.mark.usefixtures("tenth_of_march")

EXCHANGE = {"from_account": "Checking", "to_account": "Yen", "amount": "100.00", "date": "2026-03-05"}
SETTLED = ([("-100.00", "-100.00")], [("14500", "100.00")])


@pytest.fixture(autouse=True)
def accounts(home):
    open_abroad(home)


def typed(home, **more):
    return home.post("/transfers", **EXCHANGE | more)


def yen_arrive(home, text="TRANSFER FROM CHECKING"):
    return import_lines(home, f"03-06,{text},14500", account="Yen")


def dollars_leave(home):
    return import_lines(home, "03-05,TRANSFER TO YEN,-100.00")


def sides(home):
    assert home.faults() == []
    return both_amounts(home, "Checking"), both_amounts(home, "Yen")


def questions(home, kind):
    return home.get("/suggestions")[kind]


@pytest.mark.parametrize(
    "steps",
    [one for one in permutations([typed, yen_arrive, dollars_leave]) if one.index(typed) < one.index(dollars_leave)],
    ids=lambda steps: "-".join(step.__name__ for step in steps),
)
def test_the_banks_amount_settles_an_estimate_and_leaves_the_other_side(home, steps):
    for step in steps:
        step(home)
    assert (sides(home), questions(home, "matches")) == (SETTLED, [])


def test_an_estimate_is_still_one_after_its_days_rate_has_come(home):
    typed(home)
    set_rate(home, "JPY", "2026-03-05", "0.0068")
    assert (yen_arrive(home)["doubtful"], sides(home)) == (0, SETTLED)


@pytest.mark.parametrize("bank_first", [False, True])
@pytest.mark.parametrize(
    ("named", "text", "own"), [({}, "FX 7731", "14925"), ({"to_amount": "15000"}, "TRANSFER FROM CHECKING", "15000")]
)
def test_where_it_is_unsure_review_asks_and_can_part_them(home, bank_first, named, text, own):
    steps = [lambda: typed(home, **named), lambda: yen_arrive(home, text)]
    for step in steps[::-1] if bank_first else steps:
        step()
    (match,) = questions(home, "matches")
    assert (match["bank"]["amount"], match["own"]["amount"], sides(home)) == ("14500", own, SETTLED)
    home.post(f"/transactions/{match['transaction']['id']}/unmatch")
    dollars, yen = sides(home)
    assert (dollars, sorted(yen)) == (SETTLED[0], [("14500", "97.15"), (own, "100.00")])


def test_an_amount_that_no_rate_explains_is_another_transaction(home):
    typed(home)
    assert import_lines(home, "03-05,TRANSFER FROM CHECKING,10000", account="Yen")["added"] == 1


@pytest.mark.parametrize("bank_first", [False, True])
def test_a_scheduled_exchange_is_paid_once(home, bank_first):
    add_schedule(
        home,
        payee="Yen",
        category=None,
        amount="-100.00",
        approximate=True,
        recurrence=monthly("2026-03-05"),
        open_from="2026-03-01",
    )
    steps = [lambda: home.post("/schedules/Rent/post"), lambda: yen_arrive(home)]
    for step in steps[::-1] if bank_first else steps:
        step()
    assert sides(home) == SETTLED
    import_lines(home, "03-05,TRANSFER TO YEN,-102.00")
    assert sides(home) == ([("-102.00", "-102.00")], [("14500", "102.00")])


def test_a_rule_makes_an_estimate_that_the_other_bank_settles(home):
    add_rule(home, when("imported_payee", "contains", "FROM CHECKING"), sets("payee", "Checking"))
    yen_arrive(home)
    assert sides(home)[0] == [("-97.15", "-97.15")]
    dollars_leave(home)
    assert sides(home) == SETTLED


def test_equal_numbers_in_two_currencies_are_no_transfer_and_no_duplicate(home):
    dollars_leave(home)
    import_lines(home, "03-05,TRANSFER FROM CHECKING,10000", account="Yen")
    assert (questions(home, "transfers"), [row["lines"][0]["transfer_account"] for row in home.rows()]) == (
        [],
        [None] * 2,
    )
    home.add("5000", "Salary", "2026-03-09", account="Yen")
    assert typed(home, amount="50.00", date="2026-03-09")["lines"][0]["transfer_amount"] == "7463"


def test_one_exchange_is_not_typed_from_both_ends(home):
    typed(home)
    again = {"account": "Yen", "payee": "Checking", "amount": "14500", "date": "2026-03-05"}
    assert "two sides of one transfer" in home.refuses(409, "POST", "/transactions", **again)


def test_review_asks_about_amounts_that_fit_by_the_rate_and_remembers_the_answer(home):
    dollars_leave(home)
    yen_arrive(home)
    (pair,) = questions(home, "transfers")
    home.post(
        f"/transactions/{pair['sent']['id']}/transfer", other_transaction_id=pair["received"]["id"], is_transfer=True
    )
    assert sides(home) == SETTLED
    import_lines(home, "03-09,TRANSFER TO YEN,-10.00")
    import_lines(home, "03-09,TRANSFER FROM CHECKING,1450", account="Yen")
    assert sides(home)[1] == [("14500", "100.00"), ("1450", "10.00")]
