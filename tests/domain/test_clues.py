import pytest

from pursefold.domain.brands import read_table
from pursefold.domain.clues import find_clue
from pursefold.domain.kinds import category_for, category_meanings, kinds
from pursefold.onboarding.service import STARTER_CATEGORIES


def chosen(kind, names, currency="EUR"):
    return category_for(kinds()[kind], category_meanings({name: name for name in names}, currency))


@pytest.mark.parametrize(
    ("payee", "bank_text", "currency", "kind"),
    [
        ("Kroger", None, "USD", "groceries"),
        (None, "NETFLIX.COM 866-579-7172 CA", "USD", "streaming"),
        ("Shell", None, "EUR", "fuel"),
        ("Carrefour", None, "EUR", "groceries"),
        ("Uber Eats", None, "GBP", "dining"),
        ("Uber", None, "GBP", "transport"),
        ("Shell Beach Dental", None, "USD", "health"),
        ("Tesco", "TESCO PETROL 4471", "GBP", "fuel"),
        ("Starbucks", "STARBUCKS HOSPITAL RD", "USD", "coffee"),
        ("Amazon", "FOREIGN TRANSACTION FEE AMAZON", "USD", "fees"),
        ("Ferretería Ruiz", None, "EUR", "repairs"),
        ("Rosenapotheke", None, "EUR", "health"),
        ("Boulangerie Marot", None, "EUR", "bakery"),
        ("Açougue do Zé", None, "BRL", "groceries"),
        ("Quillon Market", None, "USD", "groceries"),
        ("Quillon", "QUILLON 12 MARKET ST", "USD", None),
        ("Kroger", "ATM WITHDRAWAL KROGER 0412", "USD", None),
        ("Quillon", "QUILLON (APPLE PAY)", "USD", None),
        ("Ana Ruiz", None, "EUR", None),
        ("Ana Ruiz", "ZELLE PAYMENT TO ANA RUIZ RENT 4471", "USD", "rent"),
        ("***", "", "USD", None),
        (None, None, "XXX", None),
    ],
)
def test_the_kind_of_a_payment(payee, bank_text, currency, kind):
    clue = find_clue(payee, bank_text, currency)
    assert (clue and clue.kind.key) == kind


@pytest.mark.parametrize(
    ("payee", "bank_text", "kind"),
    [("Kroger", "KROGER PAYROLL", "salary"), ("Kroger", "KROGER 0412", "groceries"), ("Rent from Ana", None, None)],
)
def test_money_in_is_pay_or_a_brands_refund(payee, bank_text, kind):
    clue = find_clue(payee, bank_text, "USD", money_in=True)
    assert (clue and clue.kind.key) == kind


@pytest.mark.parametrize(
    "names",
    [
        ("🛒 Groceries", "Eating out", "Car expenses", "Gas & electric", "Insurance"),
        ("Supermercado", "Bares y restaurantes", "Gasolina", "Luz y gas", "Seguros"),
        ("Lebensmittel", "Essen gehen", "Tanken", "Strom", "Versicherungen"),
        ("Courses", "Restaurants", "Essence", "Électricité", "Assurances"),
        ("Mercado", "Comer fora", "Combustível", "Contas da casa", "Seguros"),
    ],
)
def test_categories_are_known_in_five_languages(names):
    assert tuple(chosen(kind, names) for kind in ("groceries", "coffee", "fuel", "energy", "insurance")) == names


def test_the_closest_category_wins_and_a_shared_word_is_not_enough():
    assert chosen("fuel", ["Transport", "Car", "Petrol"]) == "Petrol"
    assert chosen("fuel", ["Car insurance"]) is chosen("groceries", ["Pet food"]) is None


def test_gas_is_fuel_only_where_people_call_it_that():
    assert (chosen("fuel", ["Gas"], "USD"), chosen("energy", ["Gas"], "USD")) == ("Gas", None)
    assert (chosen("fuel", ["Gas"], "GBP"), chosen("energy", ["Gas"], "GBP")) == (None, "Gas")
    assert chosen("fuel", ["Gas and electric"], "USD") is None


def test_each_kind_finds_the_category_that_is_named_for_it():
    starters = [name for names in STARTER_CATEGORIES.values() for name in names]
    for kind in kinds().values():
        assert chosen(kind.key, [kind.category]) == kind.category
        if kind.category in starters:
            assert chosen(kind.key, starters) == kind.category


def test_the_lists_name_only_kinds_that_exist():
    fallbacks = {key for kind in kinds().values() for key in kind.fallbacks}
    assert {*read_table("services.toml"), *read_table("trade_words.toml"), *fallbacks} <= kinds().keys()
