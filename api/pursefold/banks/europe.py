"""What the two providers under Europe's payment services rules share."""

import datetime as dt
from collections.abc import Mapping

from pursefold.banks.errors import BankError, Trouble
from pursefold.banks.protocol import Balance
from pursefold.banks.replies import Amount, Shape, Text
from pursefold.banks.wire import Quota

EEA = (
    *("AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE"),
    *("IS", "IT", "LI", "LT", "LU", "LV", "MT", "NL", "NO", "PL", "PT", "RO", "SE", "SI", "SK"),
)
HISTORY = dt.timedelta(days=89)
LONGEST_CONSENT_DAYS = 180

# By their ISO 20022 codes, best first. An available balance comes last, since it may hold an overdraft limit.
_BALANCE_KINDS = ("ITBD", "CLBD", "XPCD", "ITAV", "CLAV")


class Money(Shape):
    amount: Amount
    currency: Text = None


def daily_quota(of: str) -> Quota:
    """A bank need allow only four reads of an account a day while its holder is away."""
    return Quota(of, 4, dt.timedelta(days=1))


def banks_limit() -> BankError:
    """The bank's own, of which the provider does not know when it lifts."""
    return BankError(Trouble.RATE_LIMIT, "The bank has had too many requests.", dt.timedelta(hours=6))


def known_currency(code: str | None) -> str | None:
    return None if code == "XXX" else code


def best_balance(by_kind: Mapping[str | None, tuple[Money, dt.date | None]]) -> Balance | None:
    for kind in _BALANCE_KINDS:
        if kind in by_kind:
            money, day = by_kind[kind]
            as_of = day if kind == "CLBD" else None
            return Balance(money.amount, kind not in ("ITBD", "CLBD"), as_of, known_currency(money.currency))
    return None


def account_name(description: str | None, number: str | None) -> str:
    return " ".join(filter(None, [description or "Account", number and number[-4:]]))
