"""The signs, codes and names by which a file tells its currency."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from babel import Locale
from babel.numbers import list_currencies

from pursefold.domain.text import name_key

# Each with the currencies that it can mean. A lone letter that could also mean debit or credit is no sign here.
_SIGNS = """
    $ = USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BRL NIO BBD BMD BND BSD BZD CVE FJD GYD JMD KYD LRD
    MOP NAD SBD SRD TOP TTD WST XCD ZWL;
    £ = GBP EGP FKP GIP LBP SHP SSP SYP; ¥ = JPY CNY; 元 = CNY TWD HKD MOP; kr = DKK ISK NOK SEK EEK;
    Fr = CHF BIF CDF DJF GNF KMF RWF XAF XOF XPF; Rs रु रू = INR LKR MUR NPR PKR SCR; C$ = CAD NIO;
    Bs = BOB VES; р руб = RUB BYN; Br = BYN ETB; lei leu = RON MDL; L. = HNL MDL ALL; CFA FCFA = XAF XOF;
    ريال ریال = IRR OMR QAR SAR YER; ₱ = PHP CUP; € euro euros евро ευρώ = EUR; US$ U$S $US U$ = USD;
    CA$ CAN$ $CA = CAD; A$ AU$ $AU = AUD; NZ$ = NZD; HK$ = HKD; S$ SG$ = SGD; NT$ = TWD; MX$ = MXN; R$ = BRL;
    RD$ = DOP; $U = UYU; N$ = NAD; J$ = JMD; TT$ = TTD; EC$ = XCD; MOP$ = MOP; E£ ج.م = EGP; 円 JP¥ = JPY;
    RMB CNH CN¥ = CNY; ₩ 원 = KRW; ₹ = INR; ₪ NIS ש"ח = ILS; ₽ RUR = RUB; ₴ грн = UAH; ₺ TL = TRY;
    zł zl = PLN; Kč Kc = CZK; Ft = HUF; лв = BGN; дин din = RSD; ден den = MKD; KM КМ = BAM; kn = HRK;
    Lek Lekë = ALL; Lt = LTL; Ls = LVL; SFr = CHF; Dkr = DKK; Nkr = NOK; Skr = SEK; ₾ ლ = GEL; ֏ դր = AMD;
    ₼ ман = AZN; ₸ тг = KZT; сом = KGS; сум сўм soʻm = UZS; ₮ = MNT; ฿ บาท = THB; ₫ đ = VND; ₭ = LAK;
    ៛ = KHR; ৳ Tk = BDT; Rp = IDR; RM = MYR; Rf = MVR; Nu. = BTN; රු = LKR; ؋ = AFN; د.إ Dhs = AED;
    ر.س = SAR; ر.ق = QAR; ر.ع = OMR; ر.ي = YER; د.ك KD = KWD; د.ب = BHD; د.ا د.أ = JOD; د.ع = IQD; د.ج = DZD;
    د.م DH = MAD; د.ت = TND; د.ل = LYD; ل.ل = LBP; ل.س = SYP; R = ZAR; ₦ = NGN; ₵ GH₵ GH¢ = GHS; KSh = KES;
    TSh = TZS; USh = UGX; Kz = AOA; MTn = MZN; ብር = ETB; S/ = PEN; B/ = PAB; Q = GTQ; ₡ = CRC; ₲ Gs = PYG;
    Afl = AWG; FCFP = XPF
"""
_LANGUAGES = "en de fr es it pt nl pl ru tr zh zh_Hant ja ko"
_NO_CURRENCY = ("XXX", "XTS")
_ALSO_WORDS = frozenset(
    {"ALL", "TOP", "TRY", "CUP", "PEN", "BOB", "MAD", "SOS", "GEL", "BEL", "SUR", "DEN", "DIN", "DEM"}
)
_LONGEST_HEADING = 100
_LETTER = r"[^\W\d_]"


def meant_by(sign: str) -> frozenset[str]:
    """The currencies that a sign or a code can mean; none if it is neither."""
    key = _key(sign)
    return _by_sign().get(key) or _by_sign().get(f"{key}.") or _by_sign().get(key.rstrip("."), frozenset())


def named_by(text: str) -> frozenset[str]:
    """For a cell that is known to hold a currency, and so may spell its name out."""
    return meant_by(text) or _by_name().get(name_key(text), frozenset())


def sign_in_heading(heading: str) -> str:
    """As in "Amount (EUR)", "Betrag in €" or "amount_usd". Many codes are words too, so those need brackets."""
    heading = unicodedata.normalize("NFKC", heading[:_LONGEST_HEADING])
    for found in _any_sign().finditer(heading):
        sign, before, after = found[0], heading[: found.start()].rstrip(), heading[found.end() :].lstrip()
        is_bracketed = before.endswith(("(", "[", "(in")) and after.startswith((")", "]"))
        is_code = len(sign) == 3 and sign.isascii() and sign.isalpha()
        is_set_off = sign.isupper() and not heading.isupper()
        is_plain_code = is_code and (is_set_off or (sign.upper() not in _ALSO_WORDS and not after))
        if any(unicodedata.category(letter) == "Sc" for letter in sign) or (is_plain_code and (before or after)):
            return sign
        if is_bracketed and (len(sign) > 1 or not sign.isascii()) and sign.lower() != "all":
            return sign
    return ""


def sure_code(sign: str) -> str | None:
    """The pounds of other countries are written with more than the bare sign wherever they could be mistaken."""
    codes = named_by(sign)
    return "GBP" if "GBP" in codes else min(codes) if len(codes) == 1 else None


@lru_cache(maxsize=256)
def split_off_signs(text: str) -> tuple[tuple[str, ...], str]:
    """The currency signs and codes in the text that stands beside a number, and what is left of it."""
    return tuple(_any_sign().findall(text)), _any_sign().sub(" ", text)


def _key(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).lower()


@cache
def _by_sign() -> dict[str, frozenset[str]]:
    found = {code.lower(): frozenset([code]) for code in list_currencies() if code not in _NO_CURRENCY}
    for signs, codes in (entry.split("=") for entry in _SIGNS.split(";")):
        found |= dict.fromkeys(map(_key, signs.split()), frozenset(codes.split()))
    return found


@cache
def _any_sign() -> re.Pattern[str]:
    """A sign that begins or ends with a letter is not a part of a longer word."""
    signs = (
        f"(?<!{_LETTER})" * sign[0].isalpha() + re.escape(sign) + rf"(?!{_LETTER})" * sign[-1].isalpha()
        for sign in sorted(_by_sign(), key=len, reverse=True)
    )
    return re.compile(rf"(?:{'|'.join(signs)})(?:(?<![$€£¥])\.)?", re.IGNORECASE)


@cache
def _by_name() -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for language in _LANGUAGES.split():
        for code, name in Locale.parse(language).currencies.items():
            found[name_key(name)].add(code)
    return {name: frozenset(codes) for name, codes in found.items()}
