"""Finding one's way in a register."""


def address_of(home, account="Checking"):
    (found,) = [one for one in home.items("/accounts") if one["name"] == account]
    return f"/budgets/{home.id}/accounts/{found['id']}"


def fill(form, **fields):
    for label, text in fields.items():
        form.get_by_label(label, exact=True).fill(text)


def entry_form(page):
    return page.get_by_role("form", name="Add a transaction")


def edit_form(page):
    return page.get_by_role("form", name="Edit a transaction")


def edit(page, payee):
    page.locator(".transaction .payee", has_text=payee).click()
    return edit_form(page)


def from_the_bank(home, *rows, account="Checking"):
    """Imports a statement of (date, amount, payee, the bank's id), whose rows then wait for review."""
    entries = "".join(
        f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{date.replace('-', '')}<TRNAMT>{amount}<FITID>{id_}<NAME>{payee}</STMTTRN>"
        for date, amount, payee, id_ in rows
    )
    statement = (
        "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\n\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>USD"
        f"<BANKTRANLIST>{entries}</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>"
    )
    path = f"/accounts/{address_of(home, account).rpartition('/')[2]}/imports"
    reply = home.request("POST", path, files={"file": ("statement.ofx", statement)})
    assert reply.is_success, reply.text
    return reply.json()


def lines_of(home, row):
    return [(line["amount"], line["category"] or line["payee"]) for line in home.row(row)["lines"]]
