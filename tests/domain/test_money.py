from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain.errors import InvalidInput
from pursefold.domain.money import Currency

USD = Currency.from_code("usd")


@given(st.sampled_from(["USD", "JPY", "KWD"]), st.integers(-(10**13) + 1, 10**13 - 1))
def test_an_amount_survives_being_written_and_read(code, minor_units):
    currency = Currency.from_code(code)
    written = str(currency.to_major(minor_units))
    assert len(written.partition(".")[2]) == currency.exponent
    assert currency.to_minor(Decimal(written)) == minor_units


@pytest.mark.parametrize(("amount", "minor_units"), [("1.500", 150), ("1e2", 10_000), ("-0", 0), ("0e-999999", 0)])
def test_other_spellings_of_an_exact_amount_are_taken(amount, minor_units):
    assert USD.to_minor(Decimal(amount)) == minor_units


@pytest.mark.parametrize("amount", ["1.005", "1e-999999", "1." + "0" * 40 + "1"])
def test_an_amount_is_never_rounded(amount):
    with pytest.raises(InvalidInput, match="too many decimals"):
        USD.to_minor(Decimal(amount))


@pytest.mark.parametrize("amount", ["100000000000.00", "-100000000000", "1e999999999", "NaN", "-Infinity"])
def test_an_amount_past_the_limit_is_refused(amount):
    with pytest.raises(InvalidInput, match="out of range"):
        USD.to_minor(Decimal(amount))
