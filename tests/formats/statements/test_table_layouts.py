"""Tables as banks lay them out."""

from datetime import date

import pytest

from pursefold.domain.errors import InvalidInput
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import ColumnRole, Signs
from pursefold.formats.tables.dates import DateOrder
from tests.support.statements import amounts, as_xlsx, read, table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Date,Text,Debit,Credit / D1,A,-5.00, / D2,B,,7.00", [-500, 700]),
        ("Date,Text,Debit,Credit / D1,A,5.00, / D2,B,,-7.00", [-500, 700]),
        ("Date,Text,Debit,Credit / D1,A,5.00,0.00 / D2,B,6.00,- / D3,Taken back,-5.00,", [-500, -600, 500]),
        ("Date,Text,Debit,Credit / D1,A,5.00,", [-500]),
        ("Date,Text,Amount / D1,A,5.00 / D2,B,7.00 CR", [-500, 700]),
        ("Date,Text,Amount, / D1,A,5.00, / D2,B,7.00,CR", [-500, 700]),
        ("Date,Text,Type,Amount / D1,A,Debit,5.00 / D2,B,Credit,-7.00", [-500, 700]),
        ("Date,Text,Type,Amount / D1,A,Debit,-5.00 / D2,B,Credit,-7.00", [-500, -700]),
        ("Date,Text,Original amount,Amount / D1,A,-9.00,-5.00", [-500]),
        ("Date,Text,Amount (EUR),Amount in USD / D1,A,-9.00,-5.00", [-500]),
        ("Date,Name,Gross,Fee,Net / D1,A,-9.00,-1.00,-10.00", [-1000]),
        ("Date,Text,Amount,Fee,Balance / D1,A,-1.00,0,9.00 / D2,B,-2.00,0.50,6.50", [-100, -250]),
        ("Date,Text,Amount,Fee,Balance / D1,A,-1.00,0,9.00 / D2,B,-2.00,0.50,7.00", [-100, -200]),
        ("Date,Text,Debit,Credit,Balance / D1,A,1.00,,11.00 / D2,B,2.00,,13.00 / D3,C,,4.00,9.00", [-100, -200, 400]),
        ("Date,Text,Amount,Balance / D1,Opening balance,,9.00 / D2,A,2.00,7.00 / D3,Salary,4.00,11.00", [-200, 400]),
        ("Siku,Maelezo,Baki,Kiasi / D1,A,9.00,-1.00 / D2,B,7.00,-2.00 / D3,C,11.00,4.00", [-100, -200, 400]),
        ("D1,A,1001,-1.00 / D2,B,1002,2.50", [-100, 250]),
        ("Date,Text,Amount / D1,Interest,0.31 / D2,Interest,0.31", [31, 31]),
        ("Date,Text,Amount / D1,A,-1.00 / Date,Text,Amount / D2,B,-2.00 / ,,-3.00", [-100, -200]),
        ("Date,Text,Amount / D1,A,-1.00 / D2,New Balance,-2.00 / D3,Total,-40.00", [-100, -200, -4000]),
        ("Date,Text,Amount / D1,A,-1.00 / D2,B,-2.00 / D3,Total,-3.00", [-100, -200]),
        ("Date,Text,Amount / D1,Balance transfer,-1.00 / D2,Closing balance,-1.00", [-100]),
        ("Date,Text,Amount,Status / D1,A,-1.00,Done / D2,B,-2.00,Pending / D3,C,-3.00,Declined", [-100]),
        ("Date;Text;Amount;Balance / D1;A;-4.000;1.250,50", [-400000]),
        ("sep=; / Date;Text;Amount / D1;A;-4,50", [-450]),
        ("Date,Text,Amount", []),
        ("Date,Text,Amount,Balance / D1,A,-10,250.00, / D2,B,-20,230.00,", [-1000, -2000]),
        ("Date,Name,Amount,Pending / D1,A,-1.00,False / D2,B,-2.00,True", [-100]),
        ("Date,Text,Type,Amount / D1,A,Scheduled,-1.00 / D2,B,Card,-2.00", [-100, -200]),
        ("Datum;Text;Code;Umsatz; / D1;A;;1,00;S / D2;;Endsaldo;9,00;H", [-100]),
        ("Date,Text,Amount / 20260314120000[0:GMT],A\0,-1.00", [-100]),
        ("Date,Text,Debit to account,Credit to account / D1,A,8.50, / D2,B,,1000", [-850, 100000]),
        ("Date,Amount,Credit,Debit,Amount in USD / D1,-9.00,,-9.00,-5.00 / D2,7.00,7.00,,7.00", [-500, 700]),
        ("Date,Text,Debit,Credit,Part amount / D1,A,-5.00,, / ,B,,,-2.00 / ,C,,,-3.00 / D2,D,,7.00,", [-500, 700]),
        ("Date,Text,Debit,Credit,Billed debit,Billed credit / D1,A,-,-,5.00, / D2,B,-,-,,7.00", [-500, 700]),
        ("Date,Text,Amount,Status,Impact / D1,A,-1,Pending,Debit / D2,B,-2,Done,Memo / D3,C,-3,Done,Debit", [-300]),
        ("Date,Text,Amount / Pending items / D3,A,-1.00 / Posted items / D2,B,-2.00", [-200]),
        ("Date,Text,Amount / Pending items are not listed / D2,B,-2.00", [-200]),
        ("Current account;Mine;1234;D3;;991,33 / D1;Card;Bought;A;-8,50 / D2;Giro;Salary;B;9,00", [-850, 900]),
        ("D1;A;0000037;-1,00 / D2;B;0000038;-2,00 / D3;C;00X0;-3,00", [-100, -200, -300]),
        ("D1,1.00,Debit,9.00 / D2,2.00,Debit,7.00 / D3,4.00,Credit,11.00", [-100, -200, 400]),
        ("Date,Text,Amount / D1,A,-\\4", [-400]),
        ("Date,Text,Amount / D1,A,-1.250E+01 / D2,B,-1.0E7 / D3,C,0E+00", [-1250, -(10**9), 0]),
        ("Date,Text,Amount, / ,,Debit,Credit / D1,A,5.00, / D2,B,,7.00", [-500, 700]),
        ('"Date,Text,Amount" / "D1,""A, B"",-1.00" / "D2,C,-2.00"', [-100, -200]),
        ('Date,Text,Amount / D1,"Invoice / 1 March 2026, thanks",-1.00', [-100]),
        ('Date,Text,Amount / D1\t,"A\t","-1.00\t" / D2\t,"B\t","-2.00\t"', [-100, -200]),
        ("Date,Text,Payments,Purchases / D1,A,,5.00 / D2,B,7.00,", [-500, 700]),
        (
            "Date,Text,Amount / D1,Statement opening balance,9.00 / D2,A,-2.00 / D3,Balance at end of period,7.00",
            [-200],
        ),
        ("Date,Text,Amount / D1,A,-1.00 / D2,PENDING - B,-2.00 / D3,Pending Films,-3.00", [-100, -300]),
    ],
)
def test_the_amounts_are_found(text, expected):
    assert amounts(table(text)) == expected


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Date,Text,Amount / 03/04/2026,A,-1.00", "date_order"),
        ("Date;Text;Amount / D1;A;-4.000", "decimal_mark"),
        ("Date,Text,Amount / D1,Garage,5.00 / D2,Salary,900.00", "signs"),
        ("Date,Text,Amount / D1,Garage,5.00 / D2,Shop,9.00 / D3,PAYMENT - THANK YOU,-14.00", "signs"),
        ("D1,Garage,5.00,,5.00 / D2,Shop,9.00,,14.00 / D3,PAYMENT - THANK YOU,,4.00,10.00", "signs"),
        ("Date,Text,Amount / D1,Garage,5.00 / D2,Shop,9.00 / D3,Shop refund,-4.00", "signs"),
        ("Date,Text,Amount / D1,Garage,5.00 / D2,Shop refund,-4.00 / D3,PAYMENT - THANK YOU,-14.00", "signs"),
        ("D1,A,5.00, / D2,B,,7.00", "columns"),
        ("Date,Text,Amount,Lodged / D1,A,-5.00, / D2,B,,7.00", "columns"),
        ("Date,Text,Amount / D1,Bar,1.00 / D1,Inn,2.00 / D2,Shop,3.00 / D3,Direct debit,-6.00", "signs"),
        ("D1,D2,A,-5.00", "columns"),
        ("Date,Amount / D1,-1.00 / D2,-2.00 / Card / Date,Text,Amount / D1,A,-3.00", "part"),
        ("Date,Text,Amount,Currency / D1,A,-5.00,USD / D2,B,-7.00,EUR", "part"),
    ],
)
def test_what_the_file_leaves_open_is_asked_with_the_option_that_settles_it(text, option):
    with pytest.raises(Ambiguous, match=f"Set {option} to"):
        read(table(text))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Date,Text,Amount / D1,A,-1.00 / ,B,-2.00 / D3,C,-3.00", 3),
        ("Date,Text,Amount / D1,A,-1.00 / D2,B,-2.00 / ,C,-7.00", 4),
        ("Date,Text,Amount / D1,A,-1.00 / D2,B,-1,234.00 / D3,C,-3.00", 3),
        ("Date,Text,Amount / D1,A,-1.00 / D2,Shop, 12,-2.00 / D3,C,-3.00", 3),
        ("Date,Text,Amount / D1,A,-1.00 / D2;B;-2.00 / D3,C,-3.00", 3),
        ("Date,Text,Amount / D1,A,-1.00 / D2,B,-2.005", 3),
        ("Date,Text,Amount / 13/01/2026,A,-1.00 / 14/01/2026,B,-2.00 / 01/15/2026,C,-3.00", 4),
        ("Date;Text;Amount / D1;A;-1,50 / D2;B;-2,50 / D3;C;-3.50", 4),
        ("Date,Text,Type,Amount / D1,A,Debit,1.00 / D2,B,Credit,2.00 / D3,C,Other,3.00", 4),
        ("Date,Text,Debit,Credit / D1,A,,1.00 / D2,B,1.25E+11,", 3),
        ("Date,Text,Amount / D1,A,-1.00 USD / D2,B,-200 JPY", 3),
        ("Date,Text,Amount,Fee / D1,A,-1.00,0 / D2,B,NaN,0.50", 3),
        ("2026-13-45,A,-1.00 / D2,B,-2.00 / D3,C,-3.00", 1),
    ],
)
def test_a_row_that_does_not_fit_is_refused_by_its_line(text, line):
    with pytest.raises(InvalidInput, match=f"^Line {line}:"):
        read(table(text))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Date,Text,Amount,Balance / D1,A,-1.00,9.00 / D2,B,-2.00,7.00 / D3,C,-3.00,1.00", "at line 4"),
        ("Date,Text,Amount / D1,Opening balance,9.00 / D2,A,-2.00 / D3,Closing balance,6.00", "to 7.00, but"),
        ("Date,Text,Amount / D1,A,-1.00 / D2,B,", "want of an amount: line 3"),
        ("Date,Text,Amount / D1,A,-1.00 / ,Balance transfer,-5.00 / D2,B,-2.00", "middle of the table: line 3"),
        ("Date,Text,Amount / D1,A,1.00 / D2,B,2.00 / D3,C,-1.00", "reverse the signs"),
        ("Date,Text,Amount / D1,Balance when we began,9.00 / D2,A,-2.00", "If it is a balance"),
        ("Date,Text,Amount,Balance / D3,A,-1.00, / D2,B,-2.00,7.00 / D1,C,-3.00,9.00", "not be booked: line 2"),
        ("Date,Amount,Principal,Balance / D1,-5.00,-4.00,96.00 / D2,-5.00,-4.50,91.50", 'under "Principal", since'),
    ],
)
def test_what_looks_wrong_is_warned_of(text, warning):
    (found,) = read(table(text)).warnings
    assert warning in found


def test_the_booking_date_wins_and_other_dates_settle_its_order():
    (entry,) = read("Transaction date,Value date,Posted,Text,Amount\n03/30/2026,04/03/2026,04/02/2026,A,-1.00").entries
    assert entry.date == date(2026, 4, 2)


def test_a_date_that_most_rows_lack_is_not_the_booking_date():
    rows = ["D1,A,-1.00,"] * 10 + ["D1,Trade,-2.00,D3"]
    statement = read(table(" / ".join(["Run date,Text,Amount,Settlement date", *rows])))
    assert [entry.date for entry in statement.entries] == [date(2026, 3, 14)] * 11


@pytest.mark.parametrize("text", ["46095", "46095.5", "10:00 14/03/2026", "Sat Mar 14 23:00:00 EST 2026"])
def test_dates_as_programs_write_them(text):
    assert read(f"Date,Amount\n{text},-1.00").entries[0].date == date(2026, 3, 14)


@pytest.mark.parametrize(
    "text",
    [
        "Details,Date,Description,Amount / DEBIT,D1,Shop,-1.00",
        "Date,Counterparty,Name,Amount / D1,XX12BANK0123456789,Shop,-1.00",
        "Date,From,To,Amount / D1,Me,Shop,-1.00",
    ],
)
def test_the_payee_is_no_direction_and_no_account_number(text):
    assert read(table(text)).entries[0].payee == "Shop"


def test_a_description_that_ends_in_a_date_is_no_date():
    (entry,) = read("Buchungstext;Datum;Betrag\nAbschluss 31.03.2026;Mi, 01.04.2026;-1,00").entries
    assert (entry.date, entry.payee) == (date(2026, 4, 1), "Abschluss 31.03.2026")


def test_a_usual_order_gives_way_to_a_file_that_shows_another():
    days = [
        read(f"Date,Amount\n{text},-1.00", usual_date_order=DateOrder.DAY_FIRST).entries[0].date
        for text in ("03/04/2026", "03/14/2026")
    ]
    assert days == [date(2026, 4, 3), date(2026, 3, 14)]


def test_the_payee_is_the_other_party_and_wrapped_lines_join_the_notes():
    text = "Datum;Zahlungspflichtige;Zahlungsempfänger;Verwendungszweck;Betrag / "
    text += "D1;Ich;Laden;Brot;-1,00 / ;;;und Butter; / D2;Firma;Ich;;9,00"
    assert [(entry.payee, entry.notes) for entry in read(table(text)).entries] == [
        ("Laden", "Brot und Butter"),
        ("Firma", None),
    ]


def test_choices_overrule_what_was_found():
    text = table("Date,Text,Amount,Other / D1,A,-1.00,2.00")
    assert amounts(text, columns={ColumnRole.AMOUNT: "other"}, signs=Signs.REVERSED) == [-200]
    with pytest.raises(InvalidInput, match=r'no column "Sum"\. It has: "Date", "Text"'):
        read(text, columns={ColumnRole.AMOUNT: "Sum"})


def test_of_several_sheets_with_rows_one_is_chosen():
    book = as_xlsx({name: [["Date", "Amount"], [date(2026, 3, 4), -n]] for n, name in enumerate(["Mine", "Ours"], 1)})
    with pytest.raises(Ambiguous, match='"Mine" or "Ours"'):
        read(book)
    assert amounts(book, part="ours") == [-200]
