"""Payees get the names that a person would write: when they are imported, and by a clean-up afterwards."""

import pytest

from tests.payees.test_aliases import bank_reports, payees, undo_latest
from tests.support.automation import add_rule, sets, when

pytestmark = pytest.mark.usefixtures("tenth_of_march")

OAKLAND, BERKELEY = "SQ *BLUE HERON 0423 OAKLAND CA", "SQ *BLUE HERON 0511 BERKELEY CA"


def category_of(transaction):
    return transaction["lines"][0]["category"]


@pytest.fixture
def untidy(home):
    for price, name in enumerate((OAKLAND, BERKELEY, "ORLA BIKES LTD", "Corner Shop"), 1):
        home.add(f"-{price}.00", payee=name)
    return home


def test_an_import_makes_one_payee_of_a_merchants_spellings(home):
    texts = [OAKLAND, BERKELEY, "BLUEHERON.COM"]
    imported = [bank_reports(home, text, day) for day, text in enumerate(texts, 14)]
    assert ([one["imported_payee"] for one in imported], payees(home)) == (texts, ["Blue Heron"])


def test_a_payee_or_an_alias_that_is_there_wins(home):
    for name in (OAKLAND, "Coffee", "Costco Gas"):
        home.post("/payees", name=name)
    home.patch("/payees/Coffee", add_aliases=["Blue Heron"])
    found = [bank_reports(home, text, day) for day, text in enumerate([OAKLAND, BERKELEY, "COSTCO GAS #0123"], 14)]
    assert [one["payee"] for one in found] == [OAKLAND, "Coffee", "Costco Gas"]


def test_a_rule_on_the_banks_words_for_a_payee_goes_on_working(home):
    add_rule(home, when("payee_name", "contains", "sq *blue"), sets("category", "Food"))
    found = [bank_reports(home, OAKLAND, 14), bank_reports(home, BERKELEY, 15)]
    home.patch("/payees/Blue Heron", name="Coffee")
    found.append(bank_reports(home, OAKLAND, 16))
    assert [category_of(one) for one in found] == ["Food"] * 3


def test_a_clean_up_is_previewed_done_and_undone(untidy, agent):
    before = untidy.items("/payees"), untidy.rows()
    preview = agent.text("clean_up_payees", dry_run=True)
    assert '"ORLA BIKES LTD" -> "Orla Bikes"' in preview
    assert untidy.items("/payees") == before[0]
    assert untidy.post("/payees/clean-up")["merged"] == 1
    assert (payees(untidy), untidy.faults()) == (["Blue Heron", "Corner Shop", "Orla Bikes"], [])
    assert (untidy.get("/payees/Blue Heron")["aliases"], len(untidy.rows(payee="Blue Heron"))) == (
        [OAKLAND, BERKELEY],
        2,
    )
    assert untidy.post("/payees/clean-up")["payees"] == []
    undo_latest(untidy)
    assert (untidy.items("/payees"), untidy.rows()) == before


def test_rules_follow_a_clean_up(untidy):
    add_rule(untidy, when("payee", "is", untidy.get(f"/payees/{BERKELEY}")["id"]), sets("category", "Food"))
    untidy.post("/payees/clean-up")
    assert category_of(bank_reports(untidy, BERKELEY, 14)) == "Food"


def test_a_clean_up_uses_a_payee_that_is_there_and_leaves_a_chosen_name(untidy):
    untidy.post("/payees", name="Blue heron")
    untidy.patch("/payees/Corner Shop", name="CORNER SHOP LTD")
    untidy.post("/payees/clean-up")
    assert payees(untidy) == ["Blue heron", "CORNER SHOP LTD", "Orla Bikes"]


def test_names_that_contradict_each_other_change_nothing(untidy):
    before = payees(untidy)
    chain = [{"payee": OAKLAND, "name": "Corner Shop"}, {"payee": "Corner Shop", "name": "Kiosk"}]
    assert "another name" in untidy.refuses(422, "POST", "/payees/clean-up", payees=chain[::-1])
    assert "twice" in untidy.refuses(422, "POST", "/payees/clean-up", payees=[chain[0], chain[0]])
    assert payees(untidy) == before
