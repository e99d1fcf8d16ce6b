"""A sync that someone asks for: by the button, the route or the tool."""

import datetime as dt
from collections.abc import Collection
from functools import partial

from sqlmodel import col

from pursefold.bank_sync.health import SyncProblem, notices_of
from pursefold.bank_sync.link_sync import Outcome, sync_link
from pursefold.bank_sync.queries import synced_sources
from pursefold.bank_sync.skipped_transactions import SkippedTransaction, skipped_of
from pursefold.banks.wire import Browser
from pursefold.core.caller import Caller, require_access
from pursefold.core.context import Context, reading
from pursefold.core.models import AccountRef, Money, Request, Result
from pursefold.core.operation import InBudget, calls_out
from pursefold.core.resolve import resolve
from pursefold.domain.messages import Message
from pursefold.ledger.in_currency import InCurrency, currency_fields
from pursefold.store.tables.banks import BankAccount, BankLink
from pursefold.store.tables.ledger import Account, Payee, Transaction

MOST_LISTED = 50


class SyncRequest(Request):
    account: AccountRef | None = None
    """All by default."""


class AccountSynced(Result):
    account: str
    account_id: str
    added: int = 0
    matched: int = 0
    """Transactions that were already there, from an earlier sync, a file or a person."""
    updated: int = 0
    """Pending transactions that the bank has booked or altered."""
    removed: int = 0
    """Pending transactions that the bank has dropped."""
    change_id: str | None = None
    problem: SyncProblem | None
    """Why nothing was fetched."""
    remark: Message | None
    signs_corrected: bool = False
    """What earlier syncs brought had the wrong signs, which were reversed."""
    notices: list[SyncProblem]
    """What is left for a person to do."""
    skipped: list[SkippedTransaction]
    """Booked in another currency, and left out by this sync or an earlier one."""


class SyncedTransaction(InCurrency):
    id: str
    account: str
    date: dt.date
    amount: Money
    payee: str | None
    cleared: bool


class Synced(Result):
    added: int
    matched: int
    accounts: list[AccountSynced]
    new: list[SyncedTransaction]
    """The first 50 that were added."""
    not_linked: list[str]
    """The accounts that were asked for and have no bank to fetch from."""


@calls_out
def run_bank_sync(scope: InBudget, request: SyncRequest) -> Synced:
    """Fetch new transactions for accounts that are linked to a bank."""
    with reading(*scope) as context:
        asked = _asked_for(context, request)
    return sync_accounts(scope, asked)


def sync_in_person(caller: Caller, budget: str, request: SyncRequest, browser: Browser) -> Synced:
    """`run_bank_sync` for someone at the dashboard, whose presence a bank may want to know of."""
    caller.require_person()
    with reading(caller, budget) as context:
        require_access(context.access, run_bank_sync.access)
        asked = _asked_for(context, request)
    return sync_accounts(InBudget(caller, context.budget.id), asked, browser)


def _asked_for(context: Context, request: SyncRequest) -> list[str]:
    if request.account:
        return [resolve(context, Account, request.account).id]
    return [one.id for one in context.by_id(Account).values() if not one.closed]


def sync_accounts(scope: InBudget, account_ids: Collection[str], browser: Browser | None = None) -> Synced:
    snapshot = partial(reading, *scope)
    with snapshot() as context:
        accounts = context.by_id(Account)
        asked = [id_ for id_ in accounts if id_ in account_ids]
        link_ids = {
            source.account_id: source.link_id for source in synced_sources(context) if source.account_id in asked
        }
    outcomes = {
        outcome.account_id: outcome
        for link_id in dict.fromkeys(link_ids.values())
        for outcome in sync_link(
            scope.caller.site, snapshot, link_id, lambda source: source.account_id in link_ids, browser
        )
    }
    added_ids = [id_ for outcome in outcomes.values() if outcome.posted for id_ in outcome.posted.taken.added_ids]
    with snapshot() as context:
        new = _new_transactions(context, added_ids[:MOST_LISTED])
        links = {link.id: link for link in context.all(BankLink)}
        sources = {one.account_id: (links[one.link_id], one) for one in synced_sources(context)}
    synced = [_described(accounts[id_], outcomes[id_], sources.get(id_)) for id_ in asked if id_ in outcomes]
    return Synced(
        added=len(added_ids),
        matched=sum(one.matched for one in synced),
        accounts=synced,
        new=new,
        not_linked=[accounts[id_].name for id_ in asked if id_ not in outcomes],
    )


def _described(account: Account, outcome: Outcome, source: tuple[BankLink, BankAccount] | None) -> AccountSynced:
    described = partial(
        AccountSynced,
        account=account.name,
        account_id=account.id,
        problem=outcome.problem,
        remark=outcome.warning,
        notices=list(notices_of(*source)) if source else [],
        skipped=skipped_of(source[1]) if source else [],
    )
    if outcome.posted is None:
        return described()
    taken, change_id = outcome.posted.taken, outcome.posted.change_id
    return described(
        added=taken.added,
        matched=taken.matched,
        updated=taken.updated,
        removed=taken.removed,
        change_id=change_id,
        signs_corrected=outcome.posted.signs_corrected,
    )


def _new_transactions(context: Context, ids: list[str]) -> list[SyncedTransaction]:
    order = [col(Transaction.date), col(Transaction.position)]
    transactions = context.all(Transaction, col(Transaction.id).in_(ids), order_by=order)
    payees = {
        one.id: one.name
        for one in context.all(Payee, col(Payee.id).in_([transaction.payee_id for transaction in transactions]))
    }
    return [
        SyncedTransaction(
            id=transaction.id,
            account=context.by_id(Account)[transaction.account_id].name,
            date=transaction.date,
            amount=context.currency_of(transaction.account_id).to_major(transaction.amount),
            **currency_fields(context, context.currency_of(transaction.account_id)),
            payee=payees.get(transaction.payee_id or "", transaction.imported_payee),
            cleared=transaction.cleared,
        )
        for transaction in transactions
    ]
