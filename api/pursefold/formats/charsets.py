"""Bytes to text."""

import re

import chardet
from chardet.registry import lookup_encoding

from pursefold.domain.errors import InvalidInput
from pursefold.formats.regions import Region

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Whoever declares one of these writes its Windows form, as browsers assume too.
_MEANT = {"iso8859-1": "cp1252", "shift_jis_2004": "cp932"}
_BYTES_OF_A_HEADER = 2_000
# In the header of OFX, in the declaration of XML, and in the head of HTML.
_DECLARATION = re.compile(
    rb"(?:OFXHEADER[^<]*?CHARSET *: *|<\?xml[^>]*encoding *= *[\"']|<meta[^>]*charset *= *[\"']?)([\w-]+)",
    re.IGNORECASE,
)


def decode(data: bytes, encoding: str | None = None, region: Region = Region()) -> str:  # noqa: B008
    """`encoding` is the user's own word. A few accents are too little to choose among all the world's code pages."""
    if not data:
        raise InvalidInput("The file is empty. Download it again.")
    if encoding is None:
        # Unicode stays beside what is declared, since an editor saves a file as UTF-8 and leaves its header alone.
        pages = _declared(data) or region.code_pages
        encoding = chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=[*_UNICODE, *pages],
            no_match_encoding=pages[0],
            compat_names=False,
        )["encoding"]
    if encoding is None:
        raise InvalidInput("The file is not text, and in no other format that can be read. Download it again as CSV.")
    try:
        return data.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        raise InvalidInput(
            "The file was read as {encoding} text, but byte {place:,} is not. Save it as UTF-8.",
            encoding=encoding,
            place=error.start + 1,
        ) from None


def _declared(data: bytes) -> list[str]:
    """The code page that the file names. OFX gives only its number, as in 1252 or 8859-1."""
    found = _DECLARATION.search(data[:_BYTES_OF_A_HEADER])
    name = found[1].decode() if found else ""
    page = lookup_encoding(name) or lookup_encoding(f"cp{name}") or lookup_encoding(f"iso-{name}")
    return [_MEANT.get(page, page)] if page and page != "ascii" and not page.startswith("utf") else []
