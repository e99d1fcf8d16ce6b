"""A statement goes only into an account of its own currency."""

import pytest

from pursefold.domain.errors import InvalidInput
from pursefold.formats.ambiguity import Ambiguous
from tests.support.statements import ROWS, amounts, as_camt, as_mt940, as_ofx, as_qif, read, table


@pytest.mark.parametrize(
    "text",
    [
        as_ofx(ROWS).replace("<ACCTID>", "<CURDEF>EUR<ACCTID>"),
        as_ofx(ROWS).replace("<NAME>Bakery", "<CURRENCY><CURRATE>1.1<CURSYM>EUR</CURRENCY><NAME>Bakery"),
        as_camt(ROWS).replace("USD", "EUR"),
        as_mt940(ROWS).replace("USD", "EUR"),
        ":20:A\n:25:77\n:34F:EUR0,\n:61:260314D1,NTRFX",
        as_qif(ROWS).replace("\nT", "\nT€"),
        *map(
            table,
            [
                "Date,Text,Amount,Currency / D1,A,-1.00,EUR / Total,,-1.00,",
                "Date,Text,Amount,Currency / D1,A,-1.00,eur",
                "Datum;Text;Betrag;Währung / D1;A;-1,00;€",
                "日期,摘要,金额,币种 / D1,甲,-1.00,欧元",
                "D1,A,-1.00,EUR",
                "Date,Text,Amount / D1,A,-1.00 €",
                "Date,Text,Amount / D1,A,-1.00 / D2,B,EUR -2.00",
                "Date,Text,Amount (EUR) / D1,A,-1.00",
                "Datum;Text;Soll in €;Haben in € / D1;A;1,00;",
                "date,text,amount_eur / D1,A,-1.00",
                "Date,Text,Amount,Balance (EUR) / D1,A,-1.00,9.00",
                "Currency:,EUR / Date,Text,Amount / D1,A,-1.00",
                "Date,Gross,Fee,Net,Currency / D1,-1.00,-1.00,-2.00,EUR",
                "Date,Amount,Currency,Original amount,Original currency / D1,-1.00,EUR,-2.00,USD",
                "Date,Amount,Currency,Billed amount,Billing currency / D1,-1.00,USD,-2.00,EUR",
                "Date,Amount,Currency,Account currency / D1,-1.00,EUR,USD",
            ],
        ),
    ],
)
def test_another_currency_is_refused_naming_both(text):
    with pytest.raises(InvalidInput, match="in EUR, but the account is in USD"):
        read(text)


@pytest.mark.parametrize(
    ("cell", "own", "other"),
    [("-$1", "CAD", "EUR"), ("-1 kr", "NOK", "USD"), ("-¥1", "CNY", "GBP"), ("-£1", "EGP", "USD")],
)
def test_a_shared_sign_fits_each_currency_that_has_it(cell, own, other):
    text = table(f"Date,Text,Amount / D1,A,{cell}")
    assert amounts(text, own) == [-100]
    with pytest.raises(InvalidInput, match=f"but the account is in {other}"):
        read(text, other)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Amount,Original amount,Original currency / D1,-1.00,-150,JPY / D2,-2.00,-1.80,EUR",
        "Date,Original amount,Currency,Amount / D1,-150,JPY,-1.00 / D2,-300,JPY,-2.00",
        "Date,Amount,Currency,Billed amount / D1,-150,JPY,-1.00 / D2,-2.00,USD,-2.00",
        "Date,Amount,Currency,Billed amount,Billing currency / D1,-150,JPY,-1.00,USD / D2,-1.80,EUR,-2.00,USD",
        "Date,Currency,Amount abroad,Amount / D1,JPY,150,-1.00 / D2,USD,0,-2.00",
        "Date,Currency,Amount (USD) / D1,JPY,-1.00 / D2,EUR,-2.00",
        "Date,Currency,Exchange rate,Amount / D1,JPY,150.00,-1.00 / D2,USD,,-2.00",
        "Date,Currency,Amount / D1,JPY,-1.00 / D2,,-2.00",
        "Date,Currency,Amount,Balance / D1,JPY,-1.00,9.00 / D2,USD,-2.00,7.00",
        "DATE,TYPE,TOP UP AMOUNT / D1,PEN,-1.00 / D2,PEN,-2.00",
    ],
)
def test_an_original_currency_is_not_that_of_the_billed_amount(text):
    assert amounts(table(text)) == [-100, -200]


def test_of_several_currencies_only_the_accounts_is_imported_and_only_on_request():
    text = table("Date,Text,Amount,Currency / D1,A,-1.00,USD / D2,B,-200,JPY / D3,C,-3.00,EUR")
    with pytest.raises(Ambiguous, match=r'in EUR, JPY, but .* in USD\. Set part to "USD"'):
        read(text)
    statement = read(text, part="usd")
    assert ([one.amount for one in statement.entries], [one.line for one in statement.skipped]) == ([-100], [3, 4])
    with pytest.raises(InvalidInput, match="in JPY, but the account is in USD"):
        read(text, part="JPY")
    with pytest.raises(InvalidInput, match="in EUR, but the account is in GBP"):
        read(text, "GBP")
