"""Random statements are written in each format and dialect and read back, whole and then damaged."""

import csv
import io
import random
from datetime import date, timedelta
from html import escape
from itertools import accumulate

import pytest

from pursefold.domain.errors import Refusal
from tests.support.statements import (
    ROWS,
    Booked,
    as_camt,
    as_csv,
    as_mt940,
    as_ods,
    as_ofx,
    as_qif,
    as_xls,
    as_xlsx,
    booked,
    number,
    read,
)

PAYEES = ["Corner Shop", "Smith, Jones & Co", "O'Neill's", 'The "Ship" Inn', "Total", "Café Zoë", "7-Eleven; 24h"]
# Date, payee, amount, out, in, sign, balance, and the sign's two words.
LANGUAGES = [
    "Date|Description|Amount|Money out|Money in|Type|Balance|Debit|Credit",
    "Buchungstag|Empfänger|Betrag (USD)|Soll|Haben|S/H|Kontostand|S|H",
    "Date opération|Libellé|Montant|Débit|Crédit|Sens|Solde|D|C",
    "Fecha|Concepto|Importe|Cargo|Abono|Tipo|Saldo|Debe|Haber",
    "Data contabile|Descrizione|Importo|Uscite|Entrate|Segno|Saldo|-|+",
    "Datum|Omschrijving|Bedrag|Af|Bij|Af Bij|Saldo na mutatie|Af|Bij",
    "Data księgowania|Opis|Kwota|Obciążenia|Uznania|Typ|Saldo po operacji|Obciążenie|Uznanie",
    "Bokföringsdag|Text|Belopp|Uttag|Insättning|Typ|Saldo|Uttag|Insättning",
]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%d-%m-%Y %H:%M"]
MARKS = [(".", ""), (".", ","), (",", ""), (",", "."), (",", "\N{NO-BREAK SPACE}"), (".", "'")]
SPELLINGS = [
    ("-{}", "{}"),
    ("{}-", "{}"),
    ("({})", "{}"),
    ("-${}", "${}"),
    ("\N{MINUS SIGN}{} $", "+{} $"),
    ("{} DR", "{} CR"),
]


def random_rows(chance):
    """Mostly spending, and with a day past the twelfth, as a real statement has."""
    first = date(chance.randint(2001, 2039), chance.randint(1, 12), chance.randint(13, 20))
    days = accumulate(chance.choices(range(4), k=chance.randint(2, 30)), initial=0)
    return [
        Booked(first + timedelta(day), chance.randint(1, 10 ** chance.randint(2, 7)) * (1 if n % 3 == 1 else -1), payee)
        for n, day in enumerate(days)
        for payee in [chance.choice(PAYEES)]
    ]


def random_table(chance, rows):
    day, payee, amount, out, into, sign, balance, out_word, in_word = chance.choice(LANGUAGES).split("|")
    marks, spellings, day_format = chance.choice(MARKS), chance.choice(SPELLINGS), chance.choice(DAYS)
    sizes = [number(abs(row.cents), *marks) for row in rows]
    signed = list(zip(sizes, (row.cents < 0 for row in rows), strict=True))
    columns = {day: [f"{row.date:{day_format}}" for row in rows], payee: [row.payee for row in rows]}
    money = chance.choice(
        [
            {amount: [spellings[not is_out].format(size) for size, is_out in signed]},
            {out: [size * is_out for size, is_out in signed], into: [size * (not is_out) for size, is_out in signed]},
            {amount: sizes, sign: [out_word if is_out else in_word for _, is_out in signed]},
        ]
    )
    extras = {
        balance: [number(total + 10**5, *marks) for total in accumulate(row.cents for row in rows)],
        "Ref": [str(chance.randint(100000, 999999)) for _ in rows],
        "Valuta": [f"{row.date + timedelta(1):{day_format}}" for row in rows],
        "Unused": [""] * len(rows),
    }
    columns |= money | {name: cells for name, cells in extras.items() if chance.random() < 0.5}
    names = chance.sample(list(columns), len(columns))
    order = chance.choice([1, -1])
    body = [list(cells) for cells in zip(*(columns[name] for name in names), strict=True)][::order]
    body.insert(chance.randrange(len(body)), [])
    above = chance.choice([[], [["Statement of account"], []], [["Account", "123456"], ["Balance", sizes[0]]]])
    below = chance.choice([[], [["Total" if name == payee else sizes[0] * (name in (amount, out)) for name in names]]])
    case = chance.choice([str, str.upper, str.lower])
    return [*above, list(map(case, names)), *body, *below], rows[::order]


def delimited(chance, table):
    text = io.StringIO()
    dialect = {"delimiter": chance.choice(",;\t|"), "lineterminator": chance.choice(["\n", "\r\n", "\r"])}
    csv.writer(text, quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **dialect).writerows(table)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))


def random_file(chance, kind, rows):
    point, group = chance.choice(MARKS)
    if kind == "ofx":
        return as_ofx(rows, chance.random() < 0.5, chance.choice(["", "\n", "\r\n  "]), point)
    if kind == "qif":
        return as_qif(rows, chance.choice([*DAYS, "%m/%d'%y"]), point, group)
    if kind == "camt":
        return as_camt(rows, chance.choice(["Stmt", "Rpt", "Ntfctn"]), chance.random() < 0.5)
    return as_mt940(rows, chance.choice(["166?00GUTSCHRIFT?32{}", "/BENM//NAME/{}/REMI/x", "{}"]))


@pytest.mark.parametrize("batch", range(4))
def test_a_table_in_any_dialect_gives_its_rows(batch):
    for seed in range(batch * 60, batch * 60 + 60):
        chance = random.Random(seed)
        table, rows = random_table(chance, random_rows(chance))
        statement = read(delimited(chance, table))
        assert (booked(statement), statement.warnings) == (rows, []), seed


@pytest.mark.parametrize("kind", ["ofx", "qif", "camt", "mt940"])
def test_each_other_format_gives_its_rows(kind):
    for seed in range(40):
        chance = random.Random(seed)
        rows = random_rows(chance)
        statement = read(random_file(chance, kind, rows).encode())
        assert (booked(statement), statement.warnings) == (rows, []), seed


@pytest.mark.parametrize("seed", range(3))
def test_spreadsheets_give_their_rows_from_typed_cells_and_from_text(seed):
    chance = random.Random(seed)
    rows = random_rows(chance)
    typed = [["Date", "Payee", "Amount"], *([row.date, row.payee, row.cents / 100] for row in rows)]
    assert booked(read(as_xlsx({"Notes": [["Hello"]], "Rows": typed}))) == booked(read(as_ods(typed))) == rows
    assert booked(read(as_xls(typed))) == rows
    table, rows = random_table(chance, rows)
    assert booked(read(as_xls(table))) == rows
    page = (
        "<html><table>" + "".join("<tr>" + "".join(f"<td>{escape(c)}" for c in cells) for cells in table) + "</table>"
    )
    assert booked(read(as_xlsx({"Rows": table}))) == booked(read(page)) == rows


def mutated(chance, data):
    start = chance.randrange(len(data))
    end = start + chance.choice([1, 1, 3, 40])
    junk = chance.choice([b"", b"\0", b"\xff", b'"', b"<", b"\n", b",", b"-", b"9" * 70, b"&#0;", data[start:end] * 2])
    return data[:start] + junk + data[end:] * (chance.random() > 0.1)


@pytest.mark.parametrize("kind", ["table", "ofx", "qif", "camt", "mt940"])
def test_a_damaged_file_is_read_or_refused_with_a_sentence(kind):
    refused = 0
    for seed in range(150):
        chance = random.Random(seed)
        rows = random_rows(chance)[:5]
        data = (
            delimited(chance, random_table(chance, rows)[0])
            if kind == "table"
            else random_file(chance, kind, rows).encode()
        )
        try:
            read(mutated(chance, data))
        except Refusal as error:
            refused += 1
            assert str(error).endswith("."), seed  # noqa: PT017
    assert 0 < refused < 150


@pytest.mark.parametrize("write", [as_csv, as_ofx, as_qif, as_camt, as_mt940])
@pytest.mark.parametrize("what", ["date", "amount"])
def test_a_row_that_cannot_be_read_is_named_by_its_line_and_can_be_left_out(write, what):
    text = write(ROWS)
    spellings = ["2026-03-14", "20260314", "03/14/2026", "2603140314"] if what == "date" else ["2100.00", "2100,00"]
    good = next(spelling for spelling in spellings if spelling in text)
    text = text.replace(good, good.replace("14", "74") if what == "date" else "21#0.00")
    line = text[: text.index(good.replace("14", "74") if what == "date" else "21#0")].count("\n") + 1
    line -= what == "amount" and write in (as_ofx, as_qif)  # The record begins with its date.
    with pytest.raises(Refusal, match=f"Line {line}:"):
        read(text)
    statement = read(text, skip_lines=frozenset([line]))
    assert (booked(statement), [remark.line for remark in statement.skipped]) == (ROWS[::2], [line])
