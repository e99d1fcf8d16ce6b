"""What a table's figures and words settle, and what is asked because nothing does."""

from datetime import date

import pytest

from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import ColumnRole
from tests.support.statements import amounts, read, table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Datum;Text;Typ;Betrag / D1;Ausgleich;Lastschrift;9,00 / D2;A;Gutschrift;2,00 / D3;B;Online;-1,00",
            [9, 2, -1],
        ),
        (
            "Date;Libellé;Type;Montant / D1;A;Débit;9,00 / D2;B;Crédit;2,00 / D3;C;Magasin;-1,00 / D3;D;Web;-3,00",
            [9, 2, -1, -3],
        ),
        ("Date,Text,Type,Amount / D1,A,Purchase,9.00 / D2,B,Purchase,2.00 / D3,C,Payment,-1.00", [-9, -2, 1]),
        (
            "Date,Text,Amount / D1,Purchase A,9.00 / D2,Purchase B,2.00 / D3,Autopay,-1.00 / D3,Refund A,-3.00",
            [-9, -2, 1, 3],
        ),
        ("Fecha;Tarjeta;Concepto;Importe / D1;*1;Compra A;9,00 / D2;*1;Compra B;2,00 / D3;*1;Pago;-1,00", [-9, -2, 1]),
        ("Date,Card,Text,Amount / D1,*1,A,-9.00 / D2,*1,Refund A,2.00 / D3,*1,Payment,1.00", [-9, 2, 1]),
        ("日期,摘要,借贷,金额 / D1,甲,借Dr,9.00 / D2,乙,贷/Cr,2.00", [-9, 2]),
        ("Date,Text,Type,Amount / D1,A,D - Debit,9.00 / D2,B,Crédit (Credit),2.00", [-9, 2]),
        ("Date,Text,Amount 1,Amount 2 / D1,A,0,-9.00 / D2,B,0.00,-2.00", [-9, -2]),
        ("Date,Text,Billed amount,Amount / D1,A,0.00,-9.00", [-9]),
        ("Date,Text,Overseas amount,Amount (in $) / D1,A,0,-9.00 / D2,B,-5.00,-2.00", [-9, -2]),
        ("Date,Text,Amount,Split amount / D1,A,-9.00,0 / D2,B,0,-2.00 / D2,B,-2.00,0", [-9, 0, -2]),
        ("Date,Text,Type,Amount / D1,A,Debit,9.00 / D2,B,Debit,2.00 / D3,C,Purchase,-1.00", [9, 2, -1]),
        ("Date,Text,Amount / D1,Online payment to card,-9.00 / D2,Jo,2.00 / D3,Shop,-1.00", [-9, 2, -1]),
        ("Details,Date,Description,Amount / DEBIT,D1,Online payment,-9.00 / CREDIT,D2,Jo,2.00", [-9, 2]),
        ("Date,Text,Amount / D1,Return ticket,-9.00", [-9]),
        ("Date,Merchant,Amount,Balance / D1,A,9.00,9.00 / D2,B,-2.00,7.00", [9, -2]),
        ("Date,Text,Amount,Status,Balance / D1,A,-9,Done,-9 / D1,B,9,Pending,0", [-9, 9]),
        ("Date,Text,Amount,Status,Balance / D1,B,9,Pending,9 / D1,A,-9,Done,0", [9, -9]),
        ("Date,Text,Debit,Credit,Amount / D1,A,0.00,0.00,-9.00", [-9]),
        ("Date,Text,Amount,Fee / D1,Plan,0.00,2.00 / D2,A,-9.00,1.00", [-2, -10]),
        ("Date,Text,Amount,Fee,Balance / D1,Opening balance,,,20.00 / D2,A,-9.00,1.00,10.00", [-10]),
        ("Date,Text,Amount,Fee / D1,Opening balance,20.00, / D2,A,-9.00,1.00 / D3,Closing balance,11.00,", [-9]),
        ("Date,Text,Amount (total),Amount (fee) / D1,A,-9.00,1.00", [-9]),
        (
            "Date,Text,Amount,Status,Balance / D1,A,-9,Done,1 / D2,B,4,Pending,5 / D3,C,-2,Done,3 / D3,D,7,Pending,10",
            [-9, 4, -2, 7],
        ),
        ("Datum;Text;Betrag;Status;Saldo / D3;C;-2;Gebucht;3 / D2;B;4;Ausstehend;5 / D1;A;-9;Gebucht;1", [-2, 4, -9]),
        ("Date,Text,Amount,Status,Balance / D1,A,-9,Done,20 / D2,B,-4,Done,16 / D3,C,-2,Pending,14", [-9, -4]),
        ("Date,Text,Amount,Status,Balance / D1,A,-9,Done,20 / D2,B,-4,Pending,20 / D3,C,-2,Done,18", [-9, -2]),
        ("Date,Payee,Amount / D1,A,-9.00 / D2,Balance,-2.00", [-9, -2]),
        ("Date,Payee,Amount / D1,A,-9.00 / D2,Balance,2.00 / D3,B,-1.00", [-9, 2, -1]),
        ("Date,Payee,Amount,Balance / D1,A,-9.00,1.00 / D2,Balance,2.00,3.00", [-9, 2]),
        (
            "Data;Histórico;Valor / D1;Saldo anterior;5,00 / D2;A;-9,00 / D2;Saldo;-4,00 / D3;B;-1,00 / D3;Saldo;-5,00",
            [-9, -1],
        ),
        ("Date,Payee,Amount,Balance / D1,A,-9.00,1.00 / D2,Balance,,1.00", [-9]),
        ("Date,Text,Amount / D1,A,-9.00 / Opening balance,Total out,Closing balance / 20.00,9.00,11.00", [-9]),
        ("Datum;Text;Betrag / D1;A;-9,00 /  / Zinssatz;Laufzeit;Rahmen / 1,50;12;500,00", [-9]),
        ("Date,Text,Amount / D1,A,-9.00 / D2,B,-2.00 / Date,Total out,Closing balance / D3,11.00,9.00", [-9, -2]),
        ("Date,Text,Amount / D1,A,-9.00 / Total in,Total out,Balance / 0.00,9.00,11.00 / D2,B,-2.00", [-9, -2]),
    ],
)
def test_the_amounts_follow_the_evidence(text, expected):
    assert amounts(table(text)) == [100 * amount for amount in expected]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Date,Text,Amount / D1,A,9 / D1,Refund B,-1 / D2,Return C,-2 / D2,Cashback,-3 / D3,D,-4 / D3,E,-5", "signs"),
        ("Date,Card No.,Text,Amount / D1,*1,A,9 / D1,*1,B,8 / D2,*1,C,-2 / D2,*1,D,-3 / D3,*1,E,-4", "signs"),
        ("Datum;Text;Betrag / D1;Zahlung erhalten;-9,00 / D2;Erstattung A;-2,00", "signs"),
        ("Date,Text,Amount / D1,Apple Pay A,9.00 / D2,Apple Pay B,2.00 / D3,Autopay,-11.00", "signs"),
        ("Date,Text,Amount / D1,Purchase A,9.00 / D2,Purchase B,2.00 / D3,Refund A,-1.00", "signs"),
        ("Date,Text,Amount,Fee / D1,A,-9.00,1.00", "columns"),
        ("Date,Text,Amount,Fee,Balance / D1,A,-9.00,1.00,20.00 / D2,B,-2.00,0.00,18.00", "columns"),
        ("Date,Text,Amount / 24/06/15,A,-9.00", "date_order"),
        ("Date,Text,Amount / 24/06/15,A,-9.00 / 24/07/15,A,-9.00", "date_order"),
        ("Date,Text,Amount / 03.04.2026,A,-9.00 / 03.05.2026,B,-2.00", "date_order"),
    ],
)
def test_what_has_no_evidence_is_asked(text, option):
    with pytest.raises(Ambiguous, match=f"Set {option} to"):
        read(table(text), today=date(2026, 10, 1))


def test_a_currency_that_begins_with_in_is_not_money_in():
    assert amounts(table("Date,Withdrawal Amount (INR),Deposit Amount (INR) / D1,9.00,0.0"), "INR") == [-900]


def test_a_last_row_that_may_be_a_balance_or_a_payee_is_asked_about():
    text = table("Date,Payee,Amount / D1,A,-9.00 / D2,Balance,2.00")
    with pytest.raises(Ambiguous, match='Set skip_lines to "3" or "0"'):
        read(text)
    assert [amounts(text, skip_lines=frozenset([line])) for line in (3, 0)] == [[-900], [-900, 200]]


def test_either_answer_about_fees_settles_them():
    text = table("Date,Text,Amount,Fee / D1,A,-9.00,1.00")
    assert [amounts(text, columns={ColumnRole.FEE: answer}) for answer in ("4", "none")] == [[-1000], [-900]]


@pytest.mark.parametrize(
    ("line", "currency", "day"),
    [
        ("03.04.2026;-9.00", "CHF", "2026-04-03"),
        ("03.04.2026;-9,00", "USD", "2026-04-03"),
        ("03.14.2026;-9.00", "EUR", "2026-03-14"),
        ("14.03.19;-9,00", "EUR", "2019-03-14"),
        ("14/03/26;-9.00", "USD", "2026-03-14"),
        ("26/03/14;-9", "JPY", "2026-03-14"),
        ("31/01/16;-9.00", "GBP", "2016-01-31"),
        ("04/04/12;-9.00", "GBP", "2012-04-04"),
    ],
)
def test_a_lone_date_is_settled_by_the_region_and_the_calendar(line, currency, day):
    assert str(read(f"Date;Amount\n{line}", currency, today=date(2026, 10, 1)).entries[0].date) == day


@pytest.mark.parametrize(
    "text",
    [
        "Date,Activity,Description,Amount / D1,Inn,No description,-1 / D2,Shop,No description,-2",
        "Date,Description,Memo,Amount / D1,Debit card purchase,Inn,-1 / D2,Direct debit,Shop,-2",
        "Datum;Buchungstext;Verwendungszweck;Betrag / D1;Kartenzahlung;Inn;-1 / D2;SEPA-Lastschrift;Shop;-2",
        "Date;Libellé;Information;Montant / D1;Paiement par carte;Inn;-1 / D2;Virement émis;Shop;-2",
        "Date,Payee,Description,Amount / D1,Unknown,Inn,-1 / D2,Shop,Goods,-2",
        "Date,Counterparty type,Name,Amount / D1,Business,Inn,-1 / D2,Person,Shop,-2",
        "Date,Merchant state,Merchant account name,Amount / D1,Ohio,Inn,-1 / D2,Utah,Shop,-2",
        "Date,Merchant city,Description,Amount / D1,Leeds,Inn,-1 / D2,York,Shop,-2",
        "Date,Payer/Payee,Payee/Payer,Amount / D1,Jo Doe,Inn,-1 / D2,Jo Doe,Shop,2",
        "Date,Counterparty,Beneficiary,Amount / D1,Inn,Jo Doe,-1 / D2,Shop,Jo Doe,2",
        "Fecha;Ordenante;Beneficiario;Importe / D1;Ana;Inn;-1 / D2;Ana;Shop;2",
        "Date,From,To,Amount / D1,Jo Doe,Inn,-1 / D2,Shop,Jo Doe,2",
        "Date,Name,Type,Amount / D1,Inn,Card,-1 / D2,,Shop,-2 / D3,Bar,Card,-3",
    ],
)
def test_the_payee_is_the_other_party(text):
    assert [entry.payee for entry in read(table(text)).entries][:2] == ["Inn", "Shop"]


def test_one_payee_on_every_row_stays_the_payee():
    text = "Date,Description,Category,Memo,Amount / D1,Bus,Travel,To work,-1 / D2,Bus,Fun,Home,-1 / D3,Bus,Fun,Out,-1"
    assert {entry.payee for entry in read(table(text)).entries} == {"Bus"}


@pytest.mark.parametrize(
    ("text", "closing"),
    [
        ("Date,Text,Amount,Balance / D1,A,-1.00,9.00", (14, 900)),
        ("Date,Text,Amount,Balance / D3,A,-1.00, / D2,B,-2.00,7.00 / D1,C,-3.00,9.00", (15, 700)),
        ("Date,Text,Amount,Balance / D1,A,-1.00,9.00 / D2,B,-2.00,7.00 / D3,C,-3.00,1.00", (16, 100)),
        ("Date,Text,Amount / D1,A,-1.00 / D3,Closing balance,0.00", (16, 0)),
        ("Date,Text,Amount / D1,Opening balance,5.00 / D2,A,-1.00 / ,Closing balance,6.00", (15, -600)),
        ("Kontostand vom 31.03.2026:;9,00 / Datum;Text;Betrag / 14.03.2026;A;-1,00", (31, 900)),
        ("Date,Text,Amount / D1,A,-1.00 / Brought forward,Entries,Carried forward / 10.00,1,9.00", (14, 900)),
        ("Balance,9.00 / Date,Text,Amount / D1,A,-1.00", None),
    ],
)
def test_the_closing_balance_is_found_wherever_the_file_shows_it(text, closing):
    assert read(table(text)).closing == (closing and (date(2026, 3, closing[0]), closing[1]))
