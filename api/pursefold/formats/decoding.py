"""Bytes to text."""

import chardet

from pursefold.domain.errors import InvalidInput


def decode(data: bytes, encoding: str | None = None) -> str:
    """`encoding` is the user's own word: a few accents can be too little to tell one code page from another."""
    if not data:
        raise InvalidInput("The file is empty. Download it again.")
    if encoding is None:
        # By default chardet reads only the start of a file, and can take ASCII for EBCDIC.
        encoding = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise InvalidInput("The file is not text, and in no other format that can be read. Download it again as CSV.")
    try:
        return data.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        raise InvalidInput(
            f"The file was read as {encoding} text, but byte {error.start + 1:,} is not. Save it as UTF-8."
        ) from None
