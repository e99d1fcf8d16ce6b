"""A program that turns a picture, or a PDF's first page, into an upright JPEG of bounded size with no metadata.

A file can make its decoder fill the memory, so `files.py` runs this in a process of its own.
"""

import io
import math
import sys

import pi_heif
from PIL import Image, ImageOps

_LONGEST_SIDE = 16_000
_MOST_PIXELS_DECODED = 70_000_000


def main(most_pixels: int, most_bytes: int, is_pdf: int) -> None:
    data = sys.stdin.buffer.read()
    picture = _first_page(data, most_pixels) if is_pdf else _upright(data, most_pixels)
    while len(encoded := _as_jpeg(picture)) > most_bytes:
        picture = picture.resize(_fitted(picture.size, picture.width * picture.height * 3 // 4))
    sys.stdout.buffer.write(encoded)


def _upright(data: bytes, most_pixels: int) -> Image.Image:
    pi_heif.register_heif_opener(decode_threads=1, thumbnails=False)
    Image.MAX_IMAGE_PIXELS = None  # A JPEG is decoded at a fraction of its size, so the check comes after that.
    picture: Image.Image = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "WEBP", "HEIF"])
    size = _fitted(picture.size, most_pixels)
    picture.draft("RGB", size)
    if picture.width * picture.height > _MOST_PIXELS_DECODED:
        raise MemoryError
    if picture.mode.startswith("I"):  # Sixteen bits of grey, which converting would clip to white.
        picture = picture.point(lambda value: value / 256)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    picture = picture if picture.mode == mode else picture.convert(mode)
    picture.load()
    small = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    small = ImageOps.exif_transpose(small)
    # Only the pixels go onto a new sheet, so no location, comment or profile comes along.
    sheet = Image.new("RGB", small.size, "white")
    sheet.paste(small, mask=small if mode == "RGBA" else None)
    return sheet


def _first_page(data: bytes, most_pixels: int) -> Image.Image:
    import pypdfium2  # A picture need not wait for it to load.

    page = pypdfium2.PdfDocument(data)[0]
    width, height = page.get_size()
    scale = min(math.sqrt(most_pixels / (width * height)), _LONGEST_SIDE / max(width, height))
    drawn: Image.Image = page.render(scale=scale).to_pil()
    return drawn.convert("RGB")


def _fitted(size: tuple[int, int], most_pixels: int) -> tuple[int, int]:
    """By area, so that a long receipt stays wide enough to read."""
    width, height = size
    scale = min(1, math.sqrt(most_pixels / (width * height)), _LONGEST_SIDE / max(size))
    return max(1, int(width * scale)), max(1, int(height * scale))


def _as_jpeg(picture: Image.Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=80, optimize=True)
    return encoded.getvalue()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
