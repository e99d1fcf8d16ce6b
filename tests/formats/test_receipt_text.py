from datetime import date
from decimal import Decimal

import pytest

from pursefold.formats.receipts.reading import Reading, read_receipt_text

TODAY = date(2026, 6, 20)


def read(text, **options):
    return read_receipt_text(text.replace(" | ", "\n").splitlines(), TODAY, **options)


RECEIPTS = {
    "US": (
        "Welcome to Maple Grocer | 12 Elm St, Dayton, OH 45402 | MILK 3.49 | 2 EGGS 150.00 | SUBTOTAL 153.49"
        " | TAX 7% 10.74 | TOTAL 164.23 | CASH 200.00 | CHANGE DUE 35.77 | TOTAL SAVINGS 300.10"
        " | Return by 06/02/26 | 03/04/26 14:02",
        ("2026-03-04", "164.23", "Maple Grocer"),
    ),
    "UK": (
        "Harbour Foods Ltd | VAT No 123 4567 89 | Tea £2.10 | Sub-total £14.60 | Savings -£1.00"
        " | BALANCE DUE £13.60 | Visa Debit £13.60 | CHANGE £0.00 | 03/04/26 09:15",
        ("2026-04-03", "13.60", "Harbour Foods"),
    ),
    "German": (
        "Kassenbon | Bäckerei Sonne GmbH | Brot 3,20 A | SUMME EUR 1.204,90 | Geg. BAR EUR 1.250,00"
        " | Rückgeld EUR 45,10 | MwSt Netto Brutto | A 7% 78,83 1.126,07 1.204,90"
        " | Datum: 03.04.2026 Uhrzeit: 08:01",
        ("2026-04-03", "1204.90", "Bäckerei Sonne"),
    ),
    "French": (
        "LA BONNE CAVE | Le 3 avril 2026 à 18h20 | Total HT 1 041,67 € | TVA 20,00 % 208,33 €"
        " | Total TTC 1 250,00 € | Espèces 1 300,00 € | Rendu 50,00 €",
        ("2026-04-03", "1250.00", "LA BONNE CAVE"),
    ),
    "Spanish": (
        "FRUTAS OLMO, S.L. | FACTURA SIMPLIFICADA | Fecha: 03-04-2026 | TOTAL (IVA incluido) 8,25"
        " | ENTREGADO 10,00 | CAMBIO 1,75 | IVA BASE CUOTA | 10% 7,50 0,75 | TOTAL 7,50 0,75",
        ("2026-04-03", "8.25", "FRUTAS OLMO"),
    ),
    "Brazilian": (
        "MERCADO AURORA LTDA | CNPJ 12.345.678/0001-90 | Qtd. total de itens 4 | Valor total R$ 52,40"
        " | Descontos R$ 2,40 | Valor a Pagar R$ 50,00 | Dinheiro 100,00 | Troco R$ 50,00 | Tributos Totais 9,12"
        " | Emissão: 03/04/2026 10:11:12",
        ("2026-04-03", "50.00", "MERCADO AURORA"),
    ),
    "Malaysian": (
        "KEDAI MELATI SDN. BHD. (12345-X) | Tarikh: 3 Mac 2026 | Total Excl. GST 21.34 | GST 6% 1.28"
        " | Total Incl. GST 22.62 | Rounding Adj -0.02 | Total RM22.60 | Tunai 50.00 | Baki 27.40"
        " | GST Summary Amount Tax | Total 21.34 1.28",
        ("2026-03-03", "22.60", "KEDAI MELATI"),
    ),
}


@pytest.mark.parametrize("month_first", [False, True])
@pytest.mark.parametrize("country", RECEIPTS)
def test_a_receipt_reads_the_same_wherever_its_reader_lives(country, month_first):
    text, (day, total, shop) = RECEIPTS[country]
    assert read(text, month_first=month_first) == (date.fromisoformat(day), Decimal(total), shop)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Subtotal 40.00 | Tax 3.20 | Total 43.20 | Tip 8.00 | Total 51.20", "51.20"),
        ("Total 43.20 | Suggested tip | 18% 7.78 Total 50.98 | 20% 8.64 Total 51.84", "43.20"),
        ("Total 9.98 | Rounding 0.02 | Total 10.00", "10.00"),
        ("Total 10.02 | Rounding 10.00 | Cash 20.00", "10.00"),
        ("Total 10.02 | Rounding -0.02 | 10.00 | Cash 20.00 | Change 10.00", "10.00"),
        ("Total 30.00 | Discount 3.00 | Total 27.00", "27.00"),
        ("Total 60.00 | Gift card 25.00 | Visa 35.00 | Card balance 90.00", "60.00"),
        ("Total 60.00 | Visa 40.00 | Cash 20.00 | Change 0.00", "60.00"),
        ("Total 23.10 | Debit 43.10 | Cash back 20.00", "23.10"),
        ("Invoice total 99.00 | Paid 99.00 | Amount due 0.00", "99.00"),
        ("TOTAL | $ 7.45 | CASH | 10.00", "7.45"),
        ("T0TAL 7. 45", "7.45"),
        ("TOTALAMOUNT:RM7.45 | CASHTENDERED 10.00", "7.45"),
        ("Total Qty: 3 7.45 | Cash 10.00 | Change 2.55", "7.45"),
        ("TOTAL......7.45", "7.45"),
        ("Total 2 150.00", "150.00"),
        ("Total $1,234.50", "1234.50"),
        ("Cash 20.00 | Change 12.55", "7.45"),
        ("Refund | TOTAL -12.00 | Visa -12.00", "-12.00"),
        ("Total ---------12.00", "12.00"),
        ("Total 03.04.2026 | Tax 6.00% | Milk 3.49", None),
    ],
)
def test_the_total(text, total):
    assert read(text).total == (total and Decimal(total))


def test_a_total_has_the_decimals_of_its_currency():
    assert read("Total ¥1,280 | Cash 2,000 | Change 720", decimals=0).total == 1280
    assert read("Total 4.250", decimals=3).total == Decimal("4.250")


@pytest.mark.parametrize(
    ("text", "month_first", "day"),
    [
        ("03/04/2026", True, "2026-03-04"),
        ("03/04/2026", False, "2026-04-03"),
        ("03.04.26", True, "2026-04-03"),
        ("25/04/2026", True, "2026-04-25"),
        ("01/09/2026", False, "2026-01-09"),  # September is yet to come.
        ("Date 03/04/2026 | Valid until 28/04/2026", True, "2026-04-03"),
        ("Due date: 2026-05-01 | Invoice date: 2026-04-03", False, "2026-04-03"),
        ("03/04/202614:02", False, "2026-04-03"),
        ("03/04/20268:02 PM", False, "2026-04-03"),
        ("03/04/2614:02", False, "2026-04-03"),
        ("03/04/2020:15", False, "2020-04-03"),
        ("April 3rd, 2026", False, "2026-04-03"),
        ("03-APR-26 10:00", True, "2026-04-03"),
        ("3 de abril de 2026", True, "2026-04-03"),
        ("3. März 2026", True, "2026-03-03"),
        ("Tel 03-2141-2026 | 31/02/2026 | Item 1.10.5 | 2027-01-01", False, None),
    ],
)
def test_the_date(text, month_first, day):
    assert read(text, month_first=month_first).date == (day and date.fromisoformat(day))


def test_nothing_is_made_up():
    assert read("") == read("12345 | *** | Thank you") == Reading()
