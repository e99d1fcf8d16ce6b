"""Writing PDFs from text that is laid out as it would be printed."""

import re
from hashlib import md5

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher

PAGE_BREAK = "~~~\n"
SCAN = "<scan>\n"
CHECKING = """
Statement period 1 March 2026 to 31 March 2026
Opening balance      100.00
Closing balance    2,187.50

Date      Description        Paid out     Paid in      Balance
2 Mar     Bakery                12.50                    87.50
14 Mar    Salary                         2,100.00     2,187.50
"""
# Nothing in it says that it is a card's.
UNTOLD_CARD = """
Previous balance      100.00
New balance            20.00

Date          Description          Amount      Balance
2026-03-02    Bakery                12.50       112.50
2026-03-03    Florist                7.50       120.00
2026-03-14    Northbank 0042       100.00        20.00
"""

# The standard's own filling for a password.
CARD = """
Opening/Closing Date      12/11/25 - 01/10/26
Previous Balance     Payments     Purchases     New Balance
$300.00              $300.00      $71.50        $71.50
Minimum Payment Due     $25.00
Credit Limit         $5,000.00

Trans Date    Post Date     Description                     Amount
Dec 9         Dec 11        24 HOUR FITNESS                 $40.00
Dec 20        Dec 20        PAYMENT                       - $300.00
Jan 2         Jan 3         HOTEL PARIS                     $31.50
                            29.00 EUR at 1.0862
Total fees charged in 2026                                   $0.00
"""
_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
_FILE_ID, _PERMISSIONS = b"0123456789abcdef", -4


def as_pdf(text, password=None, watermark=""):
    """Two spaces part the cells of a line. A cell that ends in a figure is set flush right, and others flush left."""
    pages = text.split(PAGE_BREAK)
    key, lock = _lock(password) if password is not None else (None, "")
    kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        number, drawn = len(objects) + 2, _drawn(page, watermark)
        if key:
            drawn = _rc4(_md5(key + number.to_bytes(3, "little") + b"\0\0")[:10], drawn)
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {number} 0 R>>".encode())
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(drawn), drawn))
    data, index = b"%PDF-1.4\n", "0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        index += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, one)
    trailer = f"<</Size {len(objects) + 1}/Root 1 0 R/ID[<{_FILE_ID.hex()}><{_FILE_ID.hex()}>]{lock}>>"
    return data + f"xref\n0 {len(objects) + 1}\n{index}trailer\n{trailer}\nstartxref\n{len(data)}\n%%EOF\n".encode()


def _drawn(page, watermark):
    if page == SCAN:
        return b"595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\n"
    steps = [f"BT /F 40 Tf .7 .7 -.7 .7 60 640 Tm <{watermark.encode().hex()}> Tj ET"]
    for row, line in enumerate(page.splitlines()):
        for cell in re.finditer(r"\S+(?: \S+)*", line):
            left = 30 + 5.5 * cell.start()
            if re.fullmatch(r"[\d,. ]+[.,]\d\d", cell[0]):
                left = 30 + 5.5 * cell.end() - sum(4.45 if one.isdigit() else 2.22 for one in cell[0])
            steps.append(f"BT /F 8 Tf {left:.2f} {810 - 11 * row} Td <{cell[0].encode('cp1252').hex()}> Tj ET")
    return "\n".join(steps).encode()


def _lock(password):
    padded = (password.encode("latin-1") + _PADDING)[:32]
    owner = _rc4(_md5(b"the bank's own")[:5], padded)
    key = _md5(padded + owner + _PERMISSIONS.to_bytes(4, "little", signed=True) + _FILE_ID)[:5]
    return key, f"/Encrypt<</Filter/Standard/V 1/R 2/P {_PERMISSIONS}/O<{owner.hex()}>/U<{_rc4(key, _PADDING).hex()}>>>"


def _md5(data):
    return md5(data, usedforsecurity=False).digest()


def _rc4(key, data):
    # A key that is written twice gives the same stream, and the library takes no key of five bytes.
    return Cipher(ARC4((key * 2)[:10]), None).encryptor().update(data)
