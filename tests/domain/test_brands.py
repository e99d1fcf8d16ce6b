from importlib.resources import files

import pytest

from pursefold.domain.brands import brand_at, words_of


@pytest.mark.parametrize(
    ("text", "name", "trade", "word_count"),
    [
        ("TRADER JOE S #552 PORTLAND", "Trader Joe's", "supermarket", 3),
        ("MCDONALDS 1182", "McDonald's", "fast_food", 1),
        ("INTERMARCHE NANTES", "Intermarché", "supermarket", 1),
    ],
)
def test_a_brand_is_found_however_a_bank_spells_it(text, name, trade, word_count):
    brand = brand_at(words_of(text))
    assert (brand.name, brand.word_count) == (name, word_count)
    assert trade in brand.trades


def test_a_brand_counts_only_where_it_trades():
    assert brand_at(["mercadona"], currency="EUR").name == "Mercadona"
    assert brand_at(["mercadona"], currency="USD") is None


def test_the_brands_ship_small_and_with_their_licence():
    data = files("pursefold.domain") / "data"
    assert len((data / "brands.tsv").read_bytes()) < 1_000_000
    assert "name-suggestion-index contributors" in (data / "brands.LICENSE").read_text()
