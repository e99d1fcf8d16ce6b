"""Fetching transactions from banks. No provider exists yet, so no account can be linked."""

from pursefold.services.core.change import Change
from pursefold.services.core.models import AccountRef, Request, Result
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import resolve
from pursefold.store.tables.ledger import Account


class SyncRequest(Request):
    account: AccountRef | None = None
    """All by default."""


class Synced(Result):
    not_linked: list[str]
    """The open accounts that were asked for and have no bank to fetch from."""


@writes
def run_bank_sync(change: Change, request: SyncRequest) -> Synced:
    """Fetch new transactions for accounts that are linked to a bank."""
    if request.account:
        return Synced(not_linked=[resolve(change, Account, request.account).name])
    return Synced(not_linked=[account.name for account in change.by_id(Account).values() if not account.closed])
