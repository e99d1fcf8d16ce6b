"""What the banks' texts of two opposite amounts say about their being one transfer.

A word that is in none of these lists, nor in the other account's name, is taken for the name of a shop or a person.
"""

import re
from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from pursefold.domain.text import name_key

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d{4,}")
_YEAR = re.compile(r"(19|20)\d\d")


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(phrase.strip() for phrase in phrases.split(','))})\b")


_TRANSFER = _any_of(
    """transfer, transfers, xfer, tfr, trf, trnsfr, transf, own account, transferencia, traspaso, trasp, cuenta propia,
    umbuchung, ubertrag, uebertrag, kontoubertrag, uberweisung, ueberweisung, eigenes konto, virement, vir, virt,
    transfert, ted, bonifico, giroconto, overboeking, overschrijving, eigen rekening"""
)
_PAYMENT = _any_of(
    """payment, pymt, pmt, pymnt, epayment, epay, autopay, crcardpmt, ccpymt, repayment, pago, liquidacion, zahlung,
    ausgleich, abrechnung, kreditkartenabrechnung, paiement, reglement, pagamento, pagto, pgto, betaling"""
)
_CREDIT_CARD = _any_of(
    """credit card, credit crd, creditcard, crcardpmt, ccpymt, tarjeta de credito, tarjeta credito, kreditkarte,
    kreditkartenabrechnung, carte de credit, cartao de credito, fatura, carta di credito"""
)
_CARD_ISSUER = _any_of(
    "amex, american express, barclaycard, mastercard, visa, discover, capital one, chase, citi, citibank, mbna"
)
_REFUND = _any_of(
    """refund, refunded, return, returned, reversal, chargeback, cashback, reembolso, devolucion, devolucao, estorno,
    erstattung, ruckerstattung, rueckerstattung, retoure, storno, remboursement, avoir, rimborso, terugbetaling"""
)
_WITH_SOMEONE_ELSE = _any_of(
    """purchase, pos, contactless, compra, kartenzahlung, einkauf, achat, acquisto, zelle, venmo, cash app, bizum,
    salary, payroll, nomina, gehalt, lohn, salaire, salario, interest, fee"""
)
_PLAIN = _any_of(
    """the, from, for, and, via, ref, reference, conf, confirmation, number, transaction, online, internet, web, mobile,
    app, phone, bank, banking, ach, ppd, des, indn, sepa, faster, funds, internal, external, instant, automatic, auto,
    scheduled, recurring, electronic, direct, debit, credit, deposit, withdrawal, received, thank, thanks, you, bill,
    account, acct, checking, chequing, chk, savings, saving, sav, share, current, card, crd, ending, x+, standing order,
    cuenta, ahorro, ahorros, corriente, tarjeta, recibido, recibida, emitida, enviada, gracias, desde, para, por, entre,
    cuentas, recibo, abono, ingreso, konto, girokonto, sparkonto, tagesgeld, von, vom, auf, fur, ihre, gutschrift,
    lastschrift, dauerauftrag, eingang, danke, vielen, dank, compte, courant, epargne, livret, carte, vers, depuis,
    recu, emis, interne, merci, votre, prelevement, prlv, conta, contas, corrente, poupanca, cartao, recebido, recebida,
    efetuado, obrigado, conto, carta, naar, van, rekening, spaarrekening"""
)


class Evidence(IntEnum):
    NONE = 0
    WORDS = 1
    NAME = 2
    EARLIER_ANSWER = 3


class AccountNames(NamedTuple):
    """How a bank's text may point to an account."""

    name: str
    numbers: frozenset[str]  # the last four digits of each

    @classmethod
    def of(cls, name: str, notes: str | None, on_statements: Collection[str]) -> "AccountNames":
        numbers = _NUMBER.findall(" ".join([name, notes or "", *on_statements]))
        return cls(words_of(name), frozenset(one[-4:] for one in numbers if not _YEAR.fullmatch(one)))

    def are_in(self, text: str) -> bool:
        is_named = bool(self.name) and f" {self.name} " in f" {words_of(text)} "
        return is_named or any(number[-4:] in self.numbers for number in _NUMBER.findall(text))


class _Reading(NamedTuple):
    is_transfer: bool
    is_payment: bool
    points_across: bool
    strangers: set[str]


def words_of(text: str) -> str:
    """Without the references, dates and numbers that differ from one time to the next."""
    return " ".join(word for word in _WORD.findall(name_key(text)) if word.isalpha())


def is_refund(text: str) -> bool:
    return bool(_REFUND.search(words_of(text)))


def evidence_in(
    sent: str, received: str, source: AccountNames, target: AccountNames, others: Collection[AccountNames]
) -> Evidence:
    """`sent` is the text in the account `source`, and `others` are the budget's further accounts."""
    for text, across in ((sent, target), (received, source)):
        points_elsewhere = not across.are_in(text) and any(other.are_in(text) for other in others)
        if points_elsewhere or is_refund(text) or _WITH_SOMEONE_ELSE.search(words_of(text)):
            return Evidence.NONE
    out, into = _read(sent, target), _read(received, source)
    if (out.points_across and _fits(into)) or (into.points_across and _fits(out)):
        return Evidence.NAME
    if out.is_transfer and into.is_transfer:
        name_two_people = out.strangers and into.strangers and out.strangers.isdisjoint(into.strangers)
        return Evidence.NONE if name_two_people else Evidence.WORDS
    words = words_of(sent)
    says_it_pays = out.is_payment or out.is_transfer or _CARD_ISSUER.search(words)
    pays_a_card = _CREDIT_CARD.search(words) or (says_it_pays and not out.strangers)
    is_paid = (into.is_payment or into.is_transfer) and not into.strangers
    return Evidence.WORDS if pays_a_card and is_paid else Evidence.NONE


def _read(text: str, across: AccountNames) -> _Reading:
    rest = words = words_of(text)
    for known in (_TRANSFER, _CREDIT_CARD, _PAYMENT, _CARD_ISSUER, _PLAIN):
        rest = known.sub("", rest)
    # Two letters are a preposition or a code, but a whole name in Chinese.
    strangers = {word for word in rest.split() if len(word) > 2 or not word.isascii()} - set(across.name.split())
    is_transfer = bool(_TRANSFER.search(words))
    points_across = across.are_in(text) and (is_transfer or not strangers)
    return _Reading(is_transfer, bool(_PAYMENT.search(words)), points_across, strangers)


def _fits(reading: _Reading) -> bool:
    return reading.is_transfer or not reading.strangers
