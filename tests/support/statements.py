"""Writing statements in each format, and reading or uploading them."""

import io
import zipfile
from datetime import date
from html import escape
from typing import NamedTuple

import xlsxwriter
import xlwt

from pursefold.domain.money import Currency
from pursefold.formats.contents import Content
from pursefold.formats.regions import Region
from pursefold.formats.statements.documents import open_document
from pursefold.formats.statements.model import Choices, Statement


class Booked(NamedTuple):
    date: date
    cents: int
    payee: str


ROWS = [
    Booked(date(2026, 3, 2), -1250, "Bakery"),
    Booked(date(2026, 3, 14), 210000, "Salary"),
    Booked(date(2026, 3, 20), -123456, "Café Größe & Co"),
]
EITHER_WAY = "Date,Payee,Amount\n03/04/2026,Bakery,-2.00\n"
# It has the first of ROWS, three that `type_in_three` enters, a new one and a pending one.
OVERLAPPING = """Date,Payee,Amount,Status
2026-03-02,Bakery,-12.50,Booked
2026-03-21,FUELSTOP 41,-40.00,Booked
2026-03-22,CHEMIST LTD,-8.15,Booked
2026-03-23,SQ *ZQ81,-4.00,Booked
2026-03-24,Florist,-19.00,Booked
2026-03-25,Hotel,-90.00,Pending
"""


def type_in_three(home):
    for amount, payee in (("-40.00", "Fuelstop"), ("-8.15", "Chemist"), ("-4.00", "Coffee cart")):
        home.add(amount, "Fun", date="2026-03-20", payee=payee)


def table(text):
    """A slash between spaces stands for a line break, and D1 to D3 for three days."""
    return text.replace(" / ", "\n").replace("D1", "2026-03-14").replace("D2", "2026-03-15").replace("D3", "2026-03-16")


def read(content, currency="USD", **choices):
    statement = Statement(Currency.from_code(currency), Choices(region=Region.of(currency), **choices))
    content = Content.of(content) if isinstance(content, bytes) else content
    open_document(content, statement.choices.region).read_into(statement)
    return statement


def booked(statement):
    return [Booked(entry.date, entry.amount, entry.payee) for entry in statement.entries]


def amounts(content, *currency, **choices):
    return [entry.amount for entry in read(content, *currency, **choices).entries]


def import_lines(home, *lines, account="Checking", header="Date,Payee,Amount"):
    """Each line is as in "03-14,Bakery,-8.40", in 2026."""
    reply = upload(home, "\n".join([header, *(f"2026-{line}" for line in lines)]), account, signs="as_written")
    assert (reply.status_code, home.faults()) == (201, []), reply.text
    return reply.json()


def upload(home, content, account="Checking", headers=None, query=None, **options):
    files = {"file": ("statement.dat", content if isinstance(content, bytes) else content.encode())}
    return home.request("POST", f"/accounts/{account}/imports", headers, files=files, data=options, params=query)


def number(cents, point=".", group=""):
    return "-" * (cents < 0) + f"{abs(cents) // 100:,}".replace(",", group) + f"{point}{abs(cents) % 100:02}"


def as_csv(rows):
    return "Date,Payee,Amount\n" + "".join(f"{row.date},{row.payee},{number(row.cents)}\n" for row in rows)


def as_ofx(rows, closed=False, gap="\n", point=".", balance=None, ids=None):
    def leaf(tag, value):
        return f"<{tag}>{value}{f'</{tag}>' if closed else ''}{gap}"

    header = '<?xml version="1.0"?><?OFX OFXHEADER="200"?>' if closed else "OFXHEADER:100\nDATA:OFXSGML\n\n"
    body = "".join(
        f"<STMTTRN>{leaf('DTPOSTED', f'{row.date:%Y%m%d}233000[-8:PST]')}{leaf('TRNAMT', number(row.cents, point))}"
        f"{leaf('FITID', ids[place] if ids else f'fit-{place}')}{leaf('NAME', escape(row.payee))}</STMTTRN>{gap}"
        for place, row in enumerate(rows)
    )
    end = "" if balance is None else f"<LEDGERBAL>{leaf('BALAMT', balance)}{leaf('DTASOF', '20260331')}</LEDGERBAL>"
    return f"{header}<OFX><STMTRS>{leaf('ACCTID', 77)}<BANKTRANLIST>{gap}{body}</BANKTRANLIST>{end}</STMTRS></OFX>"


def as_qif(rows, day="%m/%d/%Y", point=".", group=""):
    records = (f"D{row.date:{day}}\nT{number(row.cents, point, group)}\nP{row.payee}\n^\n" for row in rows)
    return "!Type:Bank\n" + "".join(records)


def as_camt(rows, report="Stmt", nested=False, closing=None):
    def money(cents):
        return f'<Amt Ccy="USD">{number(abs(cents))}</Amt><CdtDbtInd>{"DBIT" if cents < 0 else "CRDT"}</CdtDbtInd>'

    def balance(code, cents):
        return f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{money(cents)}<Dt><Dt>2026-03-31</Dt></Dt></Bal>\n"

    def entry(row):
        party, name = "Cdtr" if row.cents < 0 else "Dbtr", f"<Nm>{escape(row.payee)}</Nm>"
        status, name = ("<Cd>BOOK</Cd>", f"<Pty>{name}</Pty>") if nested else ("BOOK", name)
        day = f"<DtTm>{row.date}T23:30:00-08:00</DtTm>" if nested else f"<Dt>{row.date}</Dt>"
        return (
            f"<Ntry>{money(row.cents)}<Sts>{status}</Sts><BookgDt>{day}</BookgDt><ValDt><Dt>2020-01-01</Dt></ValDt>"
            f"<NtryDtls><TxDtls>{money(1)}<RltdPties><{party}>{name}</{party}></RltdPties></TxDtls></NtryDtls></Ntry>\n"
        )

    balances = balance("OPBD", 0) + balance("CLBD", sum(row.cents for row in rows) if closing is None else closing)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<Document xmlns="urn:iso:20022"><BkToCstmr{report}><{report}>\n'
        f"<Acct><Id><IBAN>XX77</IBAN></Id></Acct>\n{balances}{''.join(map(entry, rows))}"
        f"</{report}></BkToCstmr{report}></Document>"
    )


def as_mt940(rows, details="166?00GUTSCHRIFT?32{}", closing=None):
    def money(cents, between=""):
        return f"{'D' if cents < 0 else 'C'}{between}{number(abs(cents), ',')}"

    entries = "".join(
        f":61:{row.date:%y%m%d%m%d}{money(row.cents)}NTRFNONREF\n:86:{details.format(row.payee)}\n" for row in rows
    )
    end = money(sum(row.cents for row in rows) if closing is None else closing, "260331USD")
    return f":20:START\n:25:77\n:28C:1\n:60F:C260301USD0,00\n{entries}:62F:{end}\n-\n"


def as_xlsx(sheets):
    """From each sheet's name to its rows of cells."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, cells in enumerate(rows):
                sheet.write_row(line, 0, cells)
    return file.getvalue()


def as_xls(rows):
    """Excel's old binary format."""
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, as_date = book.add_sheet("Rows"), xlwt.easyxf(num_format_str="dd/mm/yy")
    for line, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(line, column, cell, as_date if isinstance(cell, date) else xlwt.Style.default_style)
    book.save(file)
    return file.getvalue()


def as_ods(rows):
    def cell(value):
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    spaces = "".join(f' xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>" for cells in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content{spaces}><office:body><office:spreadsheet><table:table table:name="One">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def with_balances(rows, opening):
    lines = ["Date,Description,Amount,Balance"]
    for row in rows:
        opening += row.cents
        lines.append(f"{row.date},{row.payee},{number(row.cents)},{number(opening)}")
    return "\n".join(lines)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def first_months():
    """Three months of a checking account, a savings account and a card, under names that tell nothing."""
    checking = [(2, 200000, "ACME PAYROLL"), (3, -118000, "RENT"), (6, -20000, "TRANSFER TO SAVINGS")]
    checking += [(20, -15000, "CARD AUTOPAY")]
    savings = [(6, 20000, "TRANSFER FROM CHECKING"), (22, 150, "INTEREST")]
    card = [(4, -6400, "GROCER 112"), (12, -9200, "FUELSTOP 41"), (21, 15000, "AUTOPAY THANK YOU")]
    files = {}
    for month in (1, 2, 3):
        rows = [[Booked(date(2026, month, day), *rest) for day, *rest in one] for one in (checking, savings, card)]
        files[f"export ({2 * month}).csv"] = with_balances(rows[0], 100000 + 47000 * (month - 1))
        files[f"export ({2 * month + 1}).csv"] = with_balances(rows[1], 500000 + 20150 * (month - 1))
        ofx = as_ofx(rows[2], balance=number(-15000 - 600 * month), ids=[str(row.date) for row in rows[2]])
        ofx = ofx.replace("STMTRS", "CCSTMTRS").replace("20260331", f"2026{month:02}21")
        files[f"download-{month}.qfx"] = ofx.replace("<ACCTID>77", "<ACCTID>4000123412344421")
    return files
