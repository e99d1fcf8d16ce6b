"""Finding what was paid among a receipt's amounts.

A label is evidence, and so is arithmetic: cash less change, a subtotal with its tax, a total with its rounding or tip.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple


class Label(Enum):
    OTHER = auto()  # It has the word "total" or the like, but is none.
    ITEM = auto()
    SUBTOTAL = auto()
    TAX = auto()
    TOTAL = auto()
    DUE = auto()
    ROUNDING = auto()
    DISCOUNT = auto()
    TIP = auto()
    CASH = auto()
    CARD = auto()
    CHANGE = auto()


_TOTAL = r"t[o0]ta[l1i]"
_TAX = r"(?:tax(?:es)?|vat|gst|sst|hst|pst|mwst|ust|steuer|tva|iva|igic|icms|impuestos?|impostos?|tributos?|cukai)"
# In English, German, French, Spanish, Portuguese and Malay, without case or accents. The first that fits counts.
_LABELS = [
    (
        Label.OTHER,
        r"sav(?:ed|ings?)|points?|punkte|puntos|pontos|suggested|(?:card|remaining|previous|new) bal(?:ance)?"
        rf"|{_TOTAL} (?:qty|quantity|items?|units?|number|de itens|articles?|articulos)(?!.*\d.* \d+[.,]\d)"
        rf"|^\W*\d+ ?%.*{_TOTAL}|ersparnis|economies?|ahorro",
    ),
    (Label.DISCOUNT, r"(?<!after )(?:disc(?:ount)?s?|rabatt|remises?|descuentos?|descontos?|diskaun)"),
    (Label.CHANGE, r"change|r(?:ue?)?ckgeld|zurue?ck|wechselgeld|rendu|monnaie|cambio|vuelto|a devolver|troco|baki"),
    (Label.SUBTOTAL, rf"sub ?-?{_TOTAL}|zwischensumme|sous.?total|total h\.?t|base imponible|netto(?:betrag|summe)?"),
    (Label.SUBTOTAL, rf"{_TOTAL}.*(?:ex(?:cl\w*)?|before|sin|hors)\b\W*(?:of )?(?:\d+ ?% ?)?{_TAX}|excl\w*"),
    (
        Label.DUE,
        rf"(?:grand|final|nett?|rounded) ?{_TOTAL}|{_TOTAL} ?(?:rounded|payable|due|ttc|t\.t\.c)|after (?:adj|round)\w*"
        r"|(?:amount|amt|balance) (?:due|payable)|to pay|zu zahlen|zahlbetrag|endbetrag|rechnungsbetrag|a payer"
        r"|montant (?:du|ttc)|a pagar|jumlah (?:besar|bersih|perlu)",
    ),
    (Label.ROUNDING, r"round\w*|rnd|adj\w*|rundung|arrondi|redondeo|arredondamento|pelarasan|pembundaran"),
    (Label.TOTAL, rf"(?:{_TOTAL}|summe|gesamt|amount|amt)\w*.*(?:in[ck]l?\w*|with|con|com)\b.*{_TAX}"),
    (Label.TOTAL, rf"{_TOTAL} (?:{_TAX} incluido|sales ?\(?incl\w*)"),
    (Label.TAX, rf"{_TAX}(?! invoice)"),
    (Label.TIP, r"tip|gratuity|trinkgeld|pourboire|propina|gorjeta"),
    (
        Label.CARD,
        r"visa|master ?(?:card)?|amex|debit\w*|credit\w*|card|contactless|\w*karte\w*|girocard|carte|cb|tarjeta",
    ),
    (Label.CARD, r"cartao|pix|kad"),
    (Label.CASH, r"cash|tender\w*|paid|payment|received|bar(?:geld)?|gegeben|especes?|efectivo|entregado|dinheiro"),
    (Label.CASH, r"valor (?:pago|recebido)|tunai|bayaran"),
    (Label.TOTAL, rf"{_TOTAL}\w*|summe|gesamt\w*|betrag|montant|importe|jumlah|amount|balance"),
]
_PATTERNS = [(label, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")) for label, words in _LABELS]
_TAX_TABLE = re.compile(rf"{_TAX} ?(?:summary|analysis|breakdown|code)|netto.*brutto|\bht\b.*\bttc\b|base.*cuota")
_NO_WORD = re.compile(r"(?:[^a-z]|rm|myr|eur|usd|gbp|brl|r\$)*")
_WEIGHTS = {Label.DUE: 4.0, Label.TOTAL: 3.0, Label.CARD: 2.0, Label.SUBTOTAL: 1.0, Label.CASH: 0.5}
_TOTALS = (Label.SUBTOTAL, Label.TOTAL, Label.DUE)
_MOST_FIGURES = 40


class Figure(NamedTuple):
    label: Label
    amount: Decimal
    is_in_tax_table: bool


def find_total(lines: Sequence[str], decimals: int) -> Decimal | None:
    """`lines` have no case or accents. It is negative for a refund."""
    figures = list(_figures(lines, decimals or 2)) or ([] if decimals else list(_figures(lines, 0)))
    figures = [one for one in figures if one.label not in (Label.ITEM, Label.OTHER)][:_MOST_FIGURES]
    scores: dict[Decimal, float] = defaultdict(float)
    for figure in figures:
        weight = _WEIGHTS.get(figure.label, 0) * (0.25 if figure.is_in_tax_table else 1)
        size = abs(figure.amount)
        scores[size] = max(scores[size], weight) + 0.1 * min(scores[size], weight)
    for size, weight in set(_sums([one for one in figures if not one.is_in_tax_table])):
        scores[size] += weight if size in scores else weight / 2
    best = max(((score, size) for size, score in scores.items() if size > 0 and score), default=None)
    if best is None:
        return None
    as_printed = [one.amount for one in figures if one.label in _TOTALS and abs(one.amount) == best[1]]
    return max(as_printed, default=best[1])


def _sums(figures: Sequence[Figure]) -> Iterator[tuple[Decimal, float]]:
    """What the receipt's own arithmetic comes to, each with its weight."""

    def sizes(some: Sequence[Figure], *labels: Label) -> list[Decimal]:
        return [abs(one.amount) for one in some if one.label in labels]

    for at, figure in enumerate(figures):
        earlier, later, size = figures[:at], figures[at + 1 :], abs(figure.amount)
        totals = sizes(earlier, *_TOTALS)
        if figure.label is Label.CHANGE:
            # With no change there is no sum to prove, and the cash may be only a part of the payment.
            yield from ((paid - size, 4 if size else 1.5) for paid in sizes(earlier, Label.CASH)[-1:])
        elif figure.label is Label.ROUNDING and 0 < size < 1:
            rounded = {total + step for total in totals[-1:] for step in (size, -size)}
            yield from ((one, 3) for one in rounded.intersection(sizes(later, *_WEIGHTS)))
        elif figure.label is Label.TIP and size:
            yield from ((one, 3) for one in {total + size for total in totals}.intersection(sizes(later, *_WEIGHTS)))
        elif figure.label is Label.DISCOUNT and size:
            yield from ((total - size, 0.75) for total in totals[-1:] if total - size in sizes(later, *_WEIGHTS))
        elif figure.label is Label.SUBTOTAL and (taxes := sizes(later, Label.TAX)):
            yield from ((size + tax, 0.5) for tax in (taxes[0], sum(taxes, Decimal())))


def _figures(lines: Sequence[str], decimals: int) -> Iterator[Figure]:
    """The last amount of each line. One that stands alone belongs to a label above it that has none."""
    waiting, is_in_tax_table = Label.ITEM, False
    for line in lines:
        label = next((label for label, pattern in _PATTERNS if pattern.search(line)), Label.ITEM)
        amounts = _amounts(line, decimals)
        is_in_tax_table |= bool(_TAX_TABLE.search(line))
        if amounts:
            label = waiting if _NO_WORD.fullmatch(line) else label
            is_in_tax_table &= label not in (Label.DUE, Label.CASH, Label.CARD)
            if label is Label.ROUNDING and abs(amounts[-1]) >= 1 and decimals:
                label = Label.DUE  # Some tills print the rounded total under that word.
            yield Figure(label, amounts[-1], is_in_tax_table)
        waiting = Label.ITEM if amounts else label


def _amounts(line: str, decimals: int) -> list[Decimal]:
    fraction = rf"[.,] ?\d{{{decimals}}}" if decimals else ""
    # A space parts thousands only before a decimal comma. Elsewhere it more often follows a quantity.
    whole = r"\d{1,3}(?:[.,']\d{3}){1,3}|\d{1,3}(?: \d{3}){1,3}(?=,)|\d{1,10}" + ("|" if decimals else "")
    sign, ending = r"((?<![-\w])-(?:rm|r?[$£€])? ?)?", r"(?![.,/:-]?\d| ?%)(-(?!-))?"
    found = re.findall(rf"{sign}(?<![\d/])(?<!\d[.,:])((?:{whole}){fraction}){ending}", line)
    return [
        Decimal(re.sub(r"\D", "", digits)).scaleb(-decimals) * (-1 if before or after else 1)
        for before, digits, after in found
    ]
