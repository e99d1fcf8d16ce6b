"""Statements that are printed as PDFs."""

import re

import pytest

from pursefold.domain.errors import InvalidInput, TooLarge
from pursefold.formats import confined
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import Signs
from pursefold.formats.statements.pdf.lines import MOST_PAGES
from tests.support.pdfs import CARD, CHECKING, PAGE_BREAK, SCAN, UNTOLD_CARD, as_pdf
from tests.support.statements import read

SECTIONS = """
March 1, 2026 through March 31, 2026
Beginning Balance                      $500.00
Deposits and Additions                1,200.00
Ending Balance                       $1,510.00

DEPOSITS AND ADDITIONS
DATE      DESCRIPTION                        AMOUNT
03/02     Acme Payroll                    $1,200.00
Total Deposits and Additions              $1,200.00

CHECKS PAID
DATE      NUMBER      AMOUNT      DATE      NUMBER      AMOUNT
03/04     101          50.00      03/09     102          60.00

ELECTRONIC PAYMENTS
DATE      DESCRIPTION                        AMOUNT
03/05     New Balance Athletics               80.00

DAILY ENDING BALANCE
DATE         AMOUNT       DATE         AMOUNT
03/02     $1,700.00       03/05      1,570.00
"""
CARRIED_FORWARD = """
Example Bank                                 Page 1
28 February to 27 March 2026

Date        Payment type and details     Paid out     Paid in     Balance
27 Feb 26   BALANCE BROUGHT FORWARD                                100.00
02 Mar 26   VIS   Corner Shop
                  London                    10.00
            DD    Water                     20.00                   70.00
            BALANCE CARRIED FORWARD                                 70.00
~~~

Example Bank                                 Page 2

Date        Payment type and details     Paid out     Paid in     Balance
            BALANCE BROUGHT FORWARD                                 70.00
            DD    Total Gas                  5.00
14 Mar 26   CR    Salary                               900.00      965.00
27 Mar 26   BALANCE CARRIED FORWARD                                965.00
"""
UNDATED_INTEREST = CARD.replace("$71.50\n", "$75.75\n") + "Interest Charge on Purchases      $4.25\n"
GERMAN = """
Kontoauszug 3/2026 vom 31.03.2026
Bu-Tag    Wert      Vorgang                              Betrag
                    alter Kontostand vom 27.02.2026    1.000,00 H
02.03.    03.03.    Lastschrift                           45,10 S
                    Stadtwerke
                    Abschlag März
16.03.    16.03.    Gehalt                             2.000,00 H
                    neuer Kontostand vom 31.03.2026    2.954,90 H
"""
FRENCH = """
Relevé du 1 mars 2026 au 31 mars 2026
Date     Nature des opérations             Valeur         Débit       Crédit
         SOLDE DEBITEUR AU 28.02.2026                    100,00
02.03    PRLV EDF                          02.03          10,09
05.03    VIR SALAIRE                       05.03                    1 500,00
         TOTAL DES OPERATIONS                             10,09     1 500,00
         SOLDE CREDITEUR AU 31.03.2026                              1 389,91
"""
NO_HEADER = """
Opening balance    100.00

2026-03-02    Bakery          12.50       87.50
2026-03-14    Refund           2.50       90.00
2026-03-15    Florist         30.00       60.00
"""
SIGN_COLUMN = """
Total credits    50.00      Total debits    12.50

Date          Narration      Ref No       Dr/Cr       Amount
15/03/2026    Refund         88123        Cr           50.00
14/03/2026    Bakery         88122        Dr           12.50
"""
DAY_TITLES = """
Date / Description                 Amount      Balance
2 March 2026
    Bakery                         -12.50        87.50
    Florist                         -7.50        80.00
14 March 2026
    Salary                        +900.00       980.00

Pending transactions
15 March 2026
    Hotel                          -90.00
"""
TWO_ACCOUNTS = """
Checking account 1234-5678
Opening balance    100.00
Date          Description        Amount
2026-03-02    Bakery             -12.50
Closing balance     87.50

Savings account 1234-9999
Opening balance    500.00
Date          Description        Amount
2026-03-31    Interest             1.25
Closing balance    501.25
"""
BARE = """
Date          Description        Debit      Credit
2026-03-02    Bakery             12.50
2026-03-14    Salary                        900.00
"""
DATED_PAGES = """
Date          Description        Amount      Balance
20260302      Bakery             -12.50        87.50
~~~
2026-03-31    Statement of account

Date          Description        Amount      Balance
              Florist             -7.50        80.00
"""
UNKNOWN_HEADER = """
Opening balance    100.00
Date          Description        Debit      Lodged      Balance
2026-03-02    Bakery             12.50                    87.50
2026-03-14    Salary                        900.00       987.50
Closing balance    987.50
"""
MARK_BELOW = """
Statement date 10/04/26
Previous Closing Balance     New Credits     New Debits     Closing Balance
£300.00                      £300.00         £52.50         £52.50
Minimum Repayment   £25.00
Credit Limit   £3,000.00

Transaction    Process
Date           Date       Transaction Details          Foreign Spend       Amount £
Mar 12         Mar 12     PAYMENT RECEIVED                                   300.00
                                                                                 CR
Mar 14         Mar 15     TESCO                                               12.50
Mar 20         Mar 21     HOTEL                                46.00          40.00
Total new spend transactions                                                  52.50
"""
TOTALS_OF_DAYS = """
01 DE MARÇO DE 2026 a 31 DE MARÇO DE 2026
Saldo inicial        100,00
Saldo final do período      987,50

02 MAR 2026    Total de saídas              - 12,50
               Compra no débito Padaria       12,50
14 MAR 2026    Total de entradas           + 900,00
               Transferência recebida        900,00
"""
DATE_AFTER_AMOUNTS = """
FEB 27/26 - MAR 31/26
Description          Withdrawals     Deposits     Date      Balance
STARTING BALANCE                                  FEB27      100.00
BAKERY                     12.50                  MAR02       87.50
ACME PAY                               900.00     MAR14      987.50
                           12.50       900.00
"""
PARTS_LISTED = """
Balance summary
Product     Opening balance     Money out     Money in     Closing balance
Account     €100.00             €12.50        €900.00      €987.50

Account transactions from March 1, 2026 to March 31, 2026
Date            Description            Money out     Money in      Balance
Mar 2, 2026     Bakery                 €12.50                      €87.50
                To: Bakery, Paris
                Fee: €0.10             €12.40
Mar 14, 2026    Top-up                               €900.00       €987.50
"""
UNSIGNED = """
Date          Description        Amount      Balance
2026-03-02    Bakery              12.50        87.50
2026-03-14    Acme               900.00       987.50
2026-03-15    Shop                 7.50       980.00
"""
YEN = """
Date          Description     Withdrawals     Deposits      Balance
2026/03/02    Bakery 12       1,250                         8,750
2026/03/14    Refund                          300           9,050
"""


def listed(statement):
    return ", ".join(f"{entry.date:%y-%m-%d} {entry.amount}" for entry in statement.entries)


@pytest.mark.parametrize(
    ("text", "currency", "transactions", "closing"),
    [
        (CHECKING, "GBP", "26-03-02 -1250, 26-03-14 210000", 218750),
        (SECTIONS, "USD", "26-03-02 120000, 26-03-04 -5000, 26-03-09 -6000, 26-03-05 -8000", 151000),
        (CARRIED_FORWARD, "GBP", "26-03-02 -1000, 26-03-02 -2000, 26-03-02 -500, 26-03-14 90000", 96500),
        (CARD, "USD", "25-12-11 -4000, 25-12-20 30000, 26-01-03 -3150", -7150),
        (GERMAN, "EUR", "26-03-02 -4510, 26-03-16 200000", 295490),
        (FRENCH, "EUR", "26-03-02 -1009, 26-03-05 150000", 138991),
        (NO_HEADER, "USD", "26-03-02 -1250, 26-03-14 250, 26-03-15 -3000", 6000),
        (SIGN_COLUMN, "INR", "26-03-15 5000, 26-03-14 -1250", None),
        (DAY_TITLES, "EUR", "26-03-02 -1250, 26-03-02 -750, 26-03-14 90000", 98000),
        (DATED_PAGES, "USD", "26-03-02 -1250, 26-03-02 -750", 8000),
        (UNKNOWN_HEADER, "USD", "26-03-02 -1250, 26-03-14 90000", 98750),
        (MARK_BELOW, "GBP", "26-03-12 30000, 26-03-14 -1250, 26-03-20 -4000", -5250),
        (TOTALS_OF_DAYS, "BRL", "26-03-02 -1250, 26-03-14 90000", 98750),
        (DATE_AFTER_AMOUNTS, "CAD", "26-03-02 -1250, 26-03-14 90000", 98750),
        (YEN, "JPY", "26-03-02 -1250, 26-03-14 300", 9050),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_layout_gives_its_transactions_and_proves_them(text, currency, transactions, closing):
    statement = read(as_pdf(text, watermark="COPY 12.00"), currency)
    assert (listed(statement), statement.closing and statement.closing.amount) == (transactions, closing)
    assert (statement.balances_checked, statement.warnings) == (True, [])


def test_a_description_goes_on_over_several_lines():
    first = read(as_pdf(GERMAN), "EUR").entries[0]
    assert (first.payee, first.notes) == ("Lastschrift Stadtwerke", "Abschlag März")


def test_a_file_with_no_balance_or_total_is_called_unproved():
    statement = read(as_pdf(BARE))
    assert (listed(statement), statement.balances_checked) == ("26-03-02 -1250, 26-03-14 90000", False)
    assert "unproved" in statement.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SECTIONS.replace("80.00", "81.00"), "goes from 500.00 to 1510.00"),
        (CHECKING.replace("Closing balance    2,187.50", "Closing balance    2,100.00"), "goes from 100.00 to 2100.00"),
        (DAY_TITLES.replace("-7.50", "-7.00"), "does not follow from the amounts at line 4"),
        (SIGN_COLUMN.replace("debits    12.50", "debits    19.50"), "a total of 19.50"),
        (BARE.replace("2026-03-02", "2 Mar     ").replace("2026-03-14", "4 Mar     "), "no year"),
        (BARE.replace("Debit     ", "Debit EUR "), "is in EUR"),
        ("Dear customer, our fees change on 1 March 2026.", "No transaction"),
        (BARE.replace("Credit", "Lodged"), "Line 3: its figure stands under no header"),
        (UNSIGNED.replace("12.50", "#REF!"), "Line 2: what stands in its column of amounts is no amount"),
        (BARE.replace("12.50", "1.2E+01"), "Line 2: what stands in its column of amounts is no amount"),
        (SCAN, "scan"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_with_certainty_is_refused(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(as_pdf(text))


def test_a_scanned_page_among_others_is_named():
    assert "were not read: 2." in read(as_pdf(BARE + PAGE_BREAK + SCAN)).warnings[0]


def test_a_table_that_repeats_transactions_is_left_out():
    again = "\nFor your records\nDate      Description        Paid out\n2 Mar     Bakery                12.50\n"
    statement = read(as_pdf(CHECKING + again))
    assert (len(statement.entries), len(statement.skipped), statement.balances_checked) == (2, 1, True)


def test_a_cards_interest_with_no_date_is_added_where_the_balance_counts_it():
    statement = read(as_pdf(UNDATED_INTEREST))
    assert (listed(statement).split(", ")[3:], statement.closing.amount) == (["26-01-03 -425"], -7575)
    assert "interest no date" in statement.warnings[0]


def test_the_parts_of_a_transaction_are_not_others():
    assert listed(read(as_pdf(PARTS_LISTED), "EUR")) == "26-03-02 -1250, 26-03-14 90000"


def test_a_first_amount_whose_sign_nothing_shows_is_not_guessed():
    with pytest.raises(InvalidInput, match="Line 2: neither a sign nor the balance"):
        read(as_pdf(UNSIGNED))
    assert listed(read(as_pdf(UNSIGNED), skip_lines=frozenset({2}), is_debt=False)) == "26-03-14 90000, 26-03-15 -750"


def test_the_head_of_each_page_tells_the_account():
    head = "Everyday Savings\nAccount number: 1234-5678\n"
    statement = read(as_pdf(head + CHECKING + PAGE_BREAK + head))
    assert (statement.account, statement.account_words) == ("1234-5678", "Everyday Savings")


def test_one_of_two_accounts_is_chosen():
    with pytest.raises(Ambiguous, match="2 accounts"):
        read(as_pdf(TWO_ACCOUNTS))
    savings = read(as_pdf(TWO_ACCOUNTS), part="1234-9999")
    assert (listed(savings), savings.balances_checked) == ("26-03-31 125", True)


def test_a_lock_against_editing_needs_no_password():
    assert len(read(as_pdf(CHECKING, password="")).entries) == 2


def test_pages_are_limited():
    assert len(read(as_pdf(CHECKING + PAGE_BREAK * (MOST_PAGES - 1))).entries) == 2
    with pytest.raises(TooLarge, match="at most 200 pages"):
        read(as_pdf(CHECKING + PAGE_BREAK * MOST_PAGES))


def test_time_is_limited(monkeypatch):
    monkeypatch.setattr(confined, "SECONDS", 0)
    with pytest.raises(TooLarge, match="damaged or too large"):
        read(as_pdf(CHECKING))


CARD_WITH_ONE_TERM = """
Previous balance      100.00
New balance            20.00
Minimum payment         5.00

Date          Description          Amount      Balance
2026-03-02    Bakery                12.50       112.50
2026-03-03    Florist                7.50       120.00
2026-03-14    Payment thank you    100.00        20.00
"""
CHECKING_WITH_OVERDRAFT = """
Opening balance       100.00
Credit limit          500.00
Available credit      500.00

Date          Description          Amount      Balance
2026-03-02    Bakery                12.50        87.50
2026-03-03    Florist                7.50        80.00
2026-03-14    Salary               100.00       180.00
"""


@pytest.mark.parametrize(
    ("text", "closing"),
    [
        (CARD_WITH_ONE_TERM, -2000),
        (UNTOLD_CARD.replace("Previous", "Minimum payment    5.00\nCredit limit    900.00\nPrevious"), -2000),
        (CHECKING_WITH_OVERDRAFT, 18000),
        (re.sub(r"(\d\.\d\d)\n", r"\1 DR\n", UNTOLD_CARD), -2000),
    ],
    ids=["repayment", "terms", "salary", "marks"],
)
def test_a_files_words_show_whether_its_balance_is_held_or_owed(text, closing):
    statement = read(as_pdf(text))
    assert ([entry.amount for entry in statement.entries], statement.closing.amount) == ([-1250, -750, 10000], closing)


@pytest.mark.parametrize(
    "text",
    [
        UNTOLD_CARD,
        "Minimum payment    5.00" + UNTOLD_CARD.replace("Bakery  ", "Interest"),
        "Everyday Visa" + UNTOLD_CARD,
        UNTOLD_CARD.replace(" 100.00        20.00", "-100.00        20.00"),
        UNTOLD_CARD.partition("2026-03-14")[0].replace(" 20.00", "120.00"),
    ],
    ids=["bare", "interest", "title", "signed", "only purchases"],
)
def test_a_balance_that_may_be_held_or_owed_is_asked_about(text):
    with pytest.raises(Ambiguous, match="held or owed"):
        read(as_pdf(text))
    assert read(as_pdf(text), signs=Signs.REVERSED).entries[0].amount == -1250
