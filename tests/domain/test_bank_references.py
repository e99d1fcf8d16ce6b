import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.bank_references import without_references


@pytest.mark.parametrize(
    ("bank_text", "name"),
    [
        ("CARTE 14/03 BOULANGERIE", "BOULANGERIE"),
        ("CARTE 14/03 Carte Noire", "Carte Noire"),
        ("CARTE X4821 14/03 Café de l'Été", "Café de l'Été"),
        ("FACTURE CARTE DU 140326 FROMAGERIE CARTE 4974XXXXXXXX4821", "FROMAGERIE"),
        ("PAIEMENT CB 14/03/26 A LA BONNE TABLE 12h45", "A LA BONNE TABLE"),
        ("POS14MAR CORNER SHOP", "CORNER SHOP"),
        ("POSC02APR CORNER SHOP", "CORNER SHOP"),
        ("14MAR CORNER SHOP", "CORNER SHOP"),
        ("(..4821) 2026-03-14 09:32 Pagar OU\\Turu 3\\Tartu", "Pagar OU\\Turu 3\\Tartu"),
        ("PURCHASE AUTHORIZED ON 03/14 GREEN GROCER CA S386073512345678 CARD 4821", "GREEN GROCER CA"),
        ("CHECKCARD 0314 GREEN GROCER 24431066073000123456789", "GREEN GROCER"),
        ("Green Grocer on 14 Mar 2026 at 9:05 PM", "Green Grocer"),
        ("Green Grocer, Mar 14, 2026", "Green Grocer"),
        ("Green Grocer **** **** **** 4821", "Green Grocer"),
        ("Green Grocer 4000 1234 5678 4821", "Green Grocer"),
        ("Green Grocer card ending in 4821", "Green Grocer"),
        ("Kartenzahlung 14.03.2026 18:02 Bäckerei Müller", "Bäckerei Müller"),
        ("Bäckerei Müller//Köln/DE 2026-03-14T18:02:11", "Bäckerei Müller//Köln/DE"),
        ("*4821 14.03 Kiosken", "Kiosken"),
        ("Kortköp 260314 Kiosken", "Kiosken"),
        ("Water Board Ref: 2026/00481234", "Water Board"),
        ("Bookshop 302-1234567-7654321", "Bookshop"),
        ("Bookshop.com*2K4LL1AB2", "Bookshop.com"),
        ("BOOKSHOP48123456", "BOOKSHOP"),
        ("CARD FACTORY 14/03", "CARD FACTORY"),
        ("GIFT CARD 14/03", "GIFT CARD"),
        ("Пекарня 14.03.2026", "Пекарня"),
        ("CARTE 14/03", "CARTE"),
    ],
)
def test_what_changes_with_each_purchase_is_dropped(bank_text, name):
    assert without_references(bank_text) == name


@pytest.mark.parametrize(
    "bank_text",
    [
        *("CARTE NOIRE", "POS  Supplies ", "7-11", "7-ELEVEN 2041", "24/7 Fitness", "Forever 21", "1-800-FLOWERS"),
        *("1800FLOWERS", "24x7Store", "Check 1042", "REMA 1000", "50/50 Bar", "Rua 25 de Abril", "TJ MAXX 1042"),
        *("SQ *BAKERY 12", "Garage 555-010-4477", "20260314", "14/03 12:30"),
    ],
)
def test_a_text_with_nothing_to_drop_or_nothing_else_stays_as_it_is(bank_text):
    assert without_references(bank_text) == bank_text


@given(st.lists(st.sampled_from(["CARTE", "14/03", "on", "*", "(", "XX4821", "123456789", " ", "é", "\0"]), min_size=1))
def test_a_name_is_never_empty(parts):
    assert without_references(" ".join(parts))
