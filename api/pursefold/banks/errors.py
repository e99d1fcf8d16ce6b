"""Why a provider gave no answer, sorted by what fixes it."""

from datetime import timedelta
from enum import StrEnum

from pursefold.domain.messages import Message, message


class SyncError(StrEnum):
    UNAVAILABLE = "unavailable"
    RATE_LIMIT = "rate_limit"
    DAILY_READS = "daily_reads"  # a rate limit that holds only while the account's holder is away
    UNREADABLE = "unreadable"
    CREDENTIALS = "credentials"
    CONSENT = "consent"
    AT_PROVIDER = "at_provider"  # a bank login or a bill, on the provider's own site
    ACCOUNT = "account"  # gone from the provider, or of no use to this budget
    MISSING_RATE = "missing_rate"  # The provider answered, but the budget cannot book that yet.

    @property
    def may_pass(self) -> bool:
        return self.is_rate_limit or self in (SyncError.UNAVAILABLE, SyncError.UNREADABLE, SyncError.MISSING_RATE)

    @property
    def is_rate_limit(self) -> bool:
        return self in (SyncError.RATE_LIMIT, SyncError.DAILY_READS)


class BankError(Exception):
    """The message is for the budget's members. It may quote the provider, so it is never logged."""

    def __init__(self, kind: SyncError, message: Message, wait: timedelta | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.wait = kind, message, wait


def not_listed() -> BankError:
    return BankError(SyncError.ACCOUNT, message("The provider no longer lists this account."))
