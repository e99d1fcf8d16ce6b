"""What the two providers under Europe's payment services rules share."""

import datetime as dt
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal

from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import Feed
from pursefold.banks.replies import Amount, Shape, Text
from pursefold.banks.wire import Quota
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.messages import message

EEA = (
    *("AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU", "IE"),
    *("IS", "IT", "LI", "LT", "LU", "LV", "MT", "NL", "NO", "PL", "PT", "RO", "SE", "SI", "SK"),
)
# By the ISO 20022 codes for types of account.
KINDS: dict[str | None, AccountKind] = {
    **dict.fromkeys(("CACC", "TRAN", "SLRY"), AccountKind.CHECKING),
    **dict.fromkeys(("SVGS", "LLSV", "MOMA"), AccountKind.SAVINGS),
    **dict.fromkeys(("LOAN", "MGLD"), AccountKind.LOAN),
    "CARD": AccountKind.CREDIT_CARD,
}
HISTORY = dt.timedelta(days=89)
LONGEST_CONSENT_DAYS = 180

_SHORTER_PERIODS = (HISTORY, dt.timedelta(days=59), dt.timedelta(days=29))
_BILLED = re.compile(r"billingAmount: ?-?(\d{1,14}(?:\.\d{1,4})?)(?![\d.,])")


class PeriodRefused(BankError):
    def __init__(self) -> None:
        super().__init__(SyncError.UNAVAILABLE, message("The bank refuses every period that was asked for."))


class Money(Shape):
    amount: Amount
    currency: Text = None


def daily_quota(of: str) -> Quota:
    """A bank need allow only four reads of an account a day while its holder is away."""
    return Quota(of, 4, dt.timedelta(days=1))


def banks_limit(kind: SyncError = SyncError.RATE_LIMIT) -> BankError:
    """The bank's own, of which the provider does not know when it lifts."""
    return BankError(kind, message("The bank has had too many requests."), dt.timedelta(hours=6))


def known_currency(code: str | None) -> str | None:
    return None if code == "XXX" else code


def longest_feed(since: dt.date, today: dt.date, feed_from: Callable[[dt.date], Feed]) -> Feed:
    """Asks for ever fewer days while the bank refuses the period."""
    for start in [since, *(day for period in _SHORTER_PERIODS if (day := today - period) > since)]:
        with suppress(PeriodRefused):
            return feed_from(start)
    raise PeriodRefused


def as_billed(
    amount: Decimal, currency: str | None, texts: Iterable[str | None]
) -> tuple[Decimal, str | None, str | None]:
    """The amount, its currency and the first text. Entercard gives what it billed for a foreign purchase as a text."""
    said = []
    for text in filter(None, texts):
        if billed := _BILLED.search(text):
            amount, currency = Decimal(billed[1]).copy_sign(amount), None
        said.append(_BILLED.sub("", text).strip())
    return amount, known_currency(currency), next(filter(None, said), None)


def account_name(description: str | None, number: str | None) -> str:
    return " ".join(filter(None, [description or "Account", number and number[-4:]]))
