import pytest

from pursefold.formats.charsets import decode
from pursefold.formats.contents import Content
from pursefold.formats.regions import Region


def decoded(data, **options):
    return "".join(decode(Content.of(data), **options).blocks())


def table_with(payee):
    return f"Date;Payee;Amount\n13.03.2026;SHOP 12;-3,50\n14.03.2026;{payee};-10,50\n"


@pytest.mark.parametrize(
    ("currency", "time_zone", "encoding", "payee"),
    [
        *(
            ("EUR", "UTC", "cp1252", payee)
            for payee in ("Gärtnerei", "Hélène", "Ærø", "à la carte", "Peña", "5 € Laden")
        ),
        ("GBP", "Europe/London", "cp1252", "£ Store"),
        ("PLN", "UTC", "cp1250", "Księgarnia Świt"),
        ("EUR", "Europe/Bratislava", "cp1250", "Lekáreň Žilina"),
        ("EUR", "Europe/Athens", "cp1253", "Φούρνος"),
        ("EUR", "Europe/Vilnius", "cp1257", "Kepyklėlė"),
        ("UAH", "Europe/Kiev", "cp1251", "Аптека"),
        ("USD", "Asia/Tokyo", "cp932", "山田書店で買い物"),
        ("CNY", "UTC", "gbk", "书店"),
        *(("JPY", "UTC", encoding, "Café Ж") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
    ],
)
def test_a_few_letters_are_read_in_the_code_page_of_the_region(currency, time_zone, encoding, payee):
    assert decoded(table_with(payee).encode(encoding), region=Region.of(currency, time_zone)) == table_with(payee)


@pytest.mark.parametrize(
    ("header", "encoding", "payee"),
    [
        ("OFXHEADER:100\r\nENCODING:USASCII\r\nCHARSET:8859-1\r\n", "latin-1", "Pâté"),
        ("OFXHEADER:100\nCHARSET:ISO-8859-1\n", "cp1252", "Sœur"),
        ("OFXHEADER:100\nCHARSET:1250\n", "cp1250", "Łódź"),
        ('<?xml version="1.0" encoding="windows-1251"?>', "cp1251", "Аптека"),
        ('<html><meta content="text/html; charset=iso-8859-2">', "iso8859-2", "Świt"),
        ("OFXHEADER:100\nCHARSET:1252\n", "utf-8", "Crédito"),
        ("OFXHEADER:100\nCHARSET:NONE\n", "cp932", "書店"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "cp932", "書店"),
    ],
)
def test_a_declared_character_set_wins_unless_the_bytes_cannot_be_in_it(header, encoding, payee):
    text = f"{header}<NAME>{payee}</NAME>"
    assert decoded(text.encode(encoding), region=Region.of("JPY")) == text.replace("\r", "")


def test_an_accent_far_into_a_file_is_read():
    text = table_with("SHOP") * 5_000 + table_with("Gärtnerei")
    assert decoded(text.encode("cp1252")) == text
