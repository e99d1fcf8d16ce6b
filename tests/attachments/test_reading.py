import io
from threading import BoundedSemaphore

import pytest
from PIL import Image, ImageDraw, ImageFont

from pursefold.formats.receipts import printed
from tests.support.pdfs import SCAN, as_pdf

pytestmark = pytest.mark.usefixtures("tenth_of_march")

TEXT = """
CORNER BAKERY
Date: 2026-03-08 09:41
Rye loaf        4.20
Subtotal       11.50
Tax             0.92
Total          12.42
Cash           20.00
Change          7.58
"""


def read(home, content):
    return home.request("POST", "/receipts/read", files={"file": ("receipt", content)})


def test_a_pdf_is_read_without_the_extra_and_finds_the_banks_transaction(home, monkeypatch):
    monkeypatch.setattr(printed, "can_read_pictures", lambda: False)
    statement = "Date,Payee,Amount\n2026-03-09,CB 0042,-12.42\n2026-03-09,Other,-12.43\n2026-02-09,Old,-12.42\n"
    home.post("/accounts/Checking/statements", text=statement)
    before, found = home.version(), read(home.seen_with("read"), as_pdf(TEXT)).json()
    assert (found["date"], found["total"], found["payee"]) == ("2026-03-08", "12.42", "Corner Bakery")
    assert ([one["imported_payee"] for one in found["transactions"]], home.version()) == (["CB 0042"], before)

    scan = read(home, as_pdf(SCAN)).json()
    assert (scan["date"], scan["total"], "pursefold[receipts]" in scan["warning"]) == (None, None, True)
    assert [read(home, one).status_code for one in (b"text", as_pdf(TEXT, password="x"))] == [422, 422]


def test_a_picture_is_put_off_while_too_many_wait(home, monkeypatch):
    monkeypatch.setattr(printed, "can_read_pictures", lambda: True)
    monkeypatch.setattr(printed, "_places_in_line", BoundedSemaphore(0))
    reply = read(home, b"\xff\xd8\xff")
    assert (reply.status_code, "Retry-After" in reply.headers) == (429, True)


@pytest.mark.slow
@pytest.mark.skipif(not printed.can_read_pictures(), reason="needs the extra `receipts`")
def test_a_photo_is_read_though_it_is_tilted_and_on_its_side(home):
    paper, font, file = Image.new("RGB", (560, 520), "white"), ImageFont.load_default(30), io.BytesIO()
    for number, line in enumerate(TEXT.splitlines()):
        label, _, amount = line.partition("  ")
        ImageDraw.Draw(paper).text((30, 52 * number), label, "black", font)
        ImageDraw.Draw(paper).text((530, 52 * number), amount.strip(), "black", font, anchor="ra")
    paper.rotate(96, Image.Resampling.BICUBIC, expand=True, fillcolor="grey").save(file, "JPEG")
    found = read(home, file.getvalue()).json()
    assert (found["date"], found["total"], found["payee"]) == ("2026-03-08", "12.42", "Corner Bakery")
