"""Amounts in the number format and with the currency sign that a plan's settings chose."""

import re
from collections import Counter

from pursefold.domain.money import Currency
from pursefold.formats.apps.sheets import currency_in

_LONGEST_CELL = 50
_OF_A_SIGN = r"[^\d\s.,'()+\u2010-\u2015\u2212\u200b-\u200f\u202a-\u202e-]"
# Points and spaces may be inside it. A point at its end follows a letter, as in "Rs.50", and is no decimal mark.
_SIGN = re.compile(rf"{_OF_A_SIGN}(?:\.? ?{_OF_A_SIGN})*(?:(?<=[^\W\d]|/)\.)?")
# Two of YNAB's number formats are 1 234-56 and 1,234/56.
_RARE_DECIMAL_MARK = re.compile(r"(?<=\d)[-/](?=\d\d(?!\d))")
_SIGNS_OF_ONE_CURRENCY = (
    "ден MKD, дин RSD, лв BGN, грн UAH, ₴ UAH, ₽ RUB, Kč CZK, Ft HUF, kn HRK, KM BAM, ₺ TRY, TL TRY, ₾ GEL, ֏ AMD, "
    "₼ AZN, ₸ KZT, ₮ MNT, ₫ VND, ฿ THB, ₭ LAK, ៛ KHR, ৳ BDT, Rp IDR, RM MYR, 円 JPY, ₦ NGN, ₵ GHS, KSh KES, ₡ CRC, "
    "₲ PYG, S/ PEN, د.ك KWD, د.ب BHD, د.ت TND, د.إ AED, د.م MAD, ر.س SAR, ر.ق QAR, ر.ع OMR, ج.م EGP"
)


class CurrencySign:
    """YNAB writes the same one beside every amount, so it is known by that, whatever its letters."""

    def __init__(self, cells: set[str]) -> None:
        plain = [_RARE_DECIMAL_MARK.sub(".", cell) for cell in cells if len(cell) <= _LONGEST_CELL]
        signs = Counter(sign for cell in plain if re.search(r"\d", cell) for sign in set(_SIGN.findall(cell)))
        self._sign = next((sign for sign, count in signs.most_common(1) if 2 * count > len(cells)), "")
        codes = dict(pair.split() for pair in _SIGNS_OF_ONE_CURRENCY.split(", "))
        code = codes.get(self._sign.rstrip("."))
        self.currency = Currency.from_code(code) if code else currency_in(cells)

    def without(self, cell: str) -> str:
        """A cell that is a spreadsheet's number stays one."""
        bare = _RARE_DECIMAL_MARK.sub(".", cell)
        before, sign, after = bare.partition(self._sign) if self._sign else (bare, "", "")
        if sign and not (re.search(r"\d", before) and re.search(r"\d", after)):
            bare = (before + after).strip()
        return cell if bare == cell else bare
