"""Syncing: fetch with no transaction open, then one short change for each account."""

import datetime as dt
import logging
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from sqlalchemy import update
from sqlmodel import col

from pursefold.bank_sync.account_sync import Posted, post
from pursefold.bank_sync.awaited_rates import waiting_for
from pursefold.bank_sync.feeds import received_from
from pursefold.bank_sync.health import Remedy, SyncProblem, failure_of, problem
from pursefold.bank_sync.links import awaits_consent
from pursefold.bank_sync.progress import FetchPlan, Fields, after_failure, after_success, plan_fetch
from pursefold.bank_sync.queries import message_fields, synced_sources, writing
from pursefold.bank_sync.quotas import wire_of
from pursefold.bank_sync.vault import unseal, without_secrets
from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import Credentials, Feed
from pursefold.banks.providers import PROVIDERS
from pursefold.banks.wire import DEADLINE, Browser
from pursefold.core import clock
from pursefold.core.context import Context
from pursefold.core.leases import leased
from pursefold.core.rates import MissingRate
from pursefold.core.site import Site
from pursefold.domain.errors import Refusal
from pursefold.domain.messages import Message, message
from pursefold.rates.fetching import with_rates_fetched
from pursefold.store.tables.banks import BankAccount, BankLink

_LEASE = DEADLINE + dt.timedelta(minutes=5)

_log = logging.getLogger(__name__)

Snapshots = Callable[[], AbstractContextManager[Context]]


class Outcome(NamedTuple):
    account_id: str
    posted: Posted | None = None
    problem: SyncProblem | None = None
    warning: Message | None = None


def sync_link(
    site: Site,
    snapshot: Snapshots,
    link_id: str,
    is_wanted: Callable[[BankAccount], bool],
    browser: Browser | None = None,
) -> list[Outcome]:
    """The lease keeps an older fetch from landing after a newer one. What to fetch is read only once it is held."""
    with leased(site.database, f"sync {link_id}", _LEASE) as is_held:
        with snapshot() as context:
            link = context.first(BankLink, col(BankLink.id) == link_id)
            sources = [one for one in synced_sources(context) if one.link_id == link_id and is_wanted(one)]
            plans = [plan_fetch(context, source) for source in sources]
        if link is None:
            return []
        if not is_held:
            busy = SyncProblem(
                message=message("It is being synced just now."),
                step=message("Look again in a minute."),
                remedy=Remedy.WAIT,
            )
            return [Outcome(source.account_id or "", problem=busy) for source in sources]
        return list(_Sync(site, link, context.today, browser).run(plans))


class _Sync:
    def __init__(self, site: Site, link: BankLink, today: dt.date, browser: Browser | None) -> None:
        self._site, self._link, self._today, self._browser = site, link, today, browser
        self._credentials: Credentials = {}

    def run(self, plans: Collection[FetchPlan]) -> Iterator[Outcome]:
        left = {}
        for plan in plans:
            source = plan.source
            is_exempt = self._browser is not None and source.trouble == SyncError.DAILY_READS
            if source.not_before and source.not_before > clock.now() and not is_exempt:
                waiting = problem(self._link, message("The provider asks for a pause."), Remedy.WAIT, source.not_before)
                yield Outcome(source.account_id or "", problem=failure_of(self._link, source) or waiting)
            else:
                left[source.remote_key] = plan
        try:
            for key, answer in self._fetch({key: plan.since for key, plan in left.items()}) if left else ():
                yield from self._take(left.pop(key), answer)
        except Exception as error:
            failure = self._as_bank_error(error)
            yield from (self._fail(plan, failure) for plan in left.values())

    def _fetch(self, wanted: dict[str, dt.date]) -> Iterator[tuple[str, Feed | BankError]]:
        ends_at = self._link.consent_ends_at
        if awaits_consent(self._link) or (ends_at and ends_at <= clock.now()):
            raise BankError(SyncError.CONSENT, message("The bank's consent has ended."))
        self._credentials = unseal(self._site, self._link)
        return PROVIDERS[self._link.provider].fetch(wire_of(self._site, self._browser), self._credentials, wanted)

    def _take(self, plan: FetchPlan, answer: Feed | BankError) -> Iterator[Outcome]:
        try:
            if isinstance(answer, BankError):
                raise answer
            received = received_from(answer, plan.source, plan.currency, self._today)
            posted = with_rates_fetched(
                self._site, partial(post, self._site, plan.source, self._link.provider, received, plan.opens)
            )
        except Exception as error:
            yield self._fail(plan, self._as_bank_error(error))
            return
        if posted:
            warning = without_secrets(answer.warning, self._credentials) if answer.warning else None
            self._record(plan.source, after_success(plan, answer, received, posted) | message_fields(warning))
            yield Outcome(plan.source.account_id or "", posted, warning=warning)

    def _fail(self, plan: FetchPlan, error: BankError) -> Outcome:
        _log.warning("A sync of the bank link %s failed: %s", self._link.id, error.kind)
        fields = after_failure(plan.source, error) | message_fields(without_secrets(error.message, self._credentials))
        self._record(plan.source, fields)
        return Outcome(plan.source.account_id or "", problem=failure_of(self._link, BankAccount(**fields)))

    def _record(self, source: BankAccount, fields: Fields) -> None:
        """Unless it was mapped anew meanwhile."""
        as_mapped = (col(BankAccount.account_id) == source.account_id, col(BankAccount.first_day) == source.first_day)
        its_row = (col(BankAccount.budget_id) == source.budget_id, col(BankAccount.id) == source.id)
        with writing(self._site, source.budget_id) as connection:
            connection.execute(update(BankAccount).where(*its_row, *as_mapped).values(fields))

    def _as_bank_error(self, error: Exception) -> BankError:
        if isinstance(error, BankError):
            return error
        if isinstance(error, MissingRate):
            return BankError(SyncError.MISSING_RATE, waiting_for(error))
        if isinstance(error, Refusal):
            return BankError(
                SyncError.UNREADABLE,
                message("The budget refused the bank's transactions. {error}", error=error.message),
            )
        # Without its message, which may hold a secret or a transaction.
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("A sync of the bank link %s raised %s\n%s", self._link.id, type(error).__name__, frames)
        return BankError(SyncError.UNAVAILABLE, message("Something went wrong in the server. Its log has the cause."))
