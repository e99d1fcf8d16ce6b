import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pursefold.domain import limits
from pursefold.domain.errors import InvalidInput
from pursefold.domain.money import Currency
from pursefold.domain.typed_amounts import read_amount

CURRENCIES = st.sampled_from(["USD", "JPY", "KWD"]).map(Currency.from_code)
MINOR_UNITS = st.integers(1 - limits.AMOUNT_MINOR_UNITS, limits.AMOUNT_MINOR_UNITS - 1)


@pytest.mark.parametrize(
    ("code", "text", "minor_units"),
    [
        ("USD", "12", 1200),
        ("USD", ".5", 50),
        ("USD", "12.", 1200),
        ("USD", "12,50", 1250),
        ("USD", "1,234", 123400),
        ("USD", "1,234.50", 123450),
        ("USD", "1.234,50", 123450),
        ("USD", "1.234.567", 123456700),
        ("USD", "1\u202f234,50", 123450),
        ("CHF", "CHF 1’234.50", 123450),
        ("INR", "₹12,34,567.80", 123456780),
        ("USD", " -$8 ", -800),
        ("USD", "$-8", -800),
        ("USD", "−8 usd", -800),
        ("CAD", "$8", 800),
        ("EUR", "12,50 €", 1250),
        ("PLN", "12,50 zł", 1250),
        ("SEK", "12 kr", 1200),
        ("JPY", "￥１，２００", 1200),
        ("KWD", "1.234", 1234),
        ("KWD", "0,125", 125),
        ("USD", "12.40+3", 1540),
        ("USD", "$100 - 0,10 - $0.20", 9970),
    ],
)
def test_what_people_type_is_read(code, text, minor_units):
    assert read_amount(text, Currency.from_code(code)) == minor_units


@pytest.mark.parametrize(
    ("code", "text", "cause"),
    [
        ("USD", "1.234", "too many decimals"),
        ("USD", "1.000", "too many decimals"),
        ("USD", "0,123", "too many decimals"),
        ("USD", "1234,567", "too many decimals"),
        ("JPY", "12.50", "too many decimals"),
        ("KWD", "1,234", "Write 1234 or 1.234"),
        ("USD", "€5", "another currency"),
        ("USD", "CA$5", "not an amount"),
        ("USD", "100000000000", "out of range"),
        ("USD", "99999999999+1", "out of range"),
        ("USD", "1+" * 100 + "1", "at most 200"),
        *(
            ("USD", text, "not an amount")
            for text in ["", ".", "$", "12+", "1--2", "12 50", "1,23,4", "1,234,56", "1.2.3", "1e3", "2*3", "5²", "(5)"]
        ),
        ("EUR", "12€50", "not an amount"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(code, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_amount(text, Currency.from_code(code))


@given(CURRENCIES, MINOR_UNITS)
def test_an_amount_reads_back_as_the_dashboard_shows_it(currency, minor_units):
    assert read_amount(f"{currency.to_major(minor_units):,f}", currency) == minor_units


@given(CURRENCIES, st.text("0123456789.,' $e²", max_size=10))
def test_a_number_that_is_read_keeps_its_digits(currency, text):
    with suppress(InvalidInput):
        assert str(read_amount(text, currency)).strip("0") == re.sub(r"[^0-9]", "", text).strip("0")


@pytest.mark.parametrize(
    ("code", "text", "minor_units"),
    [("EUR", "1.234", 123400), ("EUR", "12.50", 1250), ("EUR", "1.234,5+1", 123550), ("KWD", "1,234", 1234)],
)
def test_a_writer_of_decimal_commas_parts_thousands_with_a_point(code, text, minor_units):
    assert read_amount(text, Currency.from_code(code), ",") == minor_units


@pytest.mark.parametrize(
    ("code", "text", "cause"),
    [("EUR", "1,234", "too many decimals"), ("KWD", "1.234", "Write 1234 or 1,234"), ("EUR", "x", "such as 12,40,")],
)
def test_an_error_speaks_with_the_writers_decimal_mark(code, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_amount(text, Currency.from_code(code), ",")
