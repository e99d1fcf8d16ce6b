"""Keeping fetched rates up to date, and filling in the years since each foreign account's first transaction."""

import datetime as dt
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.leases import leased
from pursefold.core.rates import WantedRates
from pursefold.core.site import Site
from pursefold.rates.fetching import fetch_rates, year_of_rates
from pursefold.rates.frankfurter import RateQuestion, RateSource
from pursefold.store.sql import same_budget
from pursefold.store.tables.ledger import Account, Transaction
from pursefold.store.tables.people import Budget
from pursefold.store.tables.rates import ExchangeRate

JOB = "update_rates"

_SECONDS_A_ROUND = 20  # A round is finished before the server stops, and the next goes on from there.
_LEASE = dt.timedelta(minutes=5)
_REVISED_WITHIN = dt.timedelta(days=7)  # The source blends banks that publish at different times.


def update_rates(site: Site) -> None:
    """With no foreign account, or nothing to ask, it only reads."""
    if not site.settings.rates_url:
        return
    with site.database.read() as connection:
        due = {wanted: list(_questions(connection, wanted, since)) for wanted, since in _currencies_held(connection)}
    if not any(due.values()):
        return
    with leased(site.database, JOB, _LEASE) as is_held:
        source = RateSource(site.settings.rates_url, _SECONDS_A_ROUND)
        for wanted, questions in due.items() if is_held else ():
            for question in questions:
                # A year for which the source has nothing is taken for the start of its history.
                if source.seconds_left <= 0 or not fetch_rates(site, source, wanted.budget_id, question):
                    break


def _currencies_held(connection: Connection) -> list[tuple[WantedRates, dt.date | None]]:
    """Those of each budget's open accounts, with the day of the first transaction in any account of that currency."""
    first_day = select(func.min(col(Transaction.date))).where(same_budget(Transaction.account_id, Account.id))
    statement = (
        select(col(Budget.id), col(Budget.currency), col(Budget.time_zone), col(Account.currency))
        .add_columns(func.min(first_day.correlate(Account).scalar_subquery()))
        .join(Account, col(Account.budget_id) == Budget.id)
        .where(col(Budget.visible), col(Account.currency).is_not(None))
        .group_by(col(Budget.id), col(Account.currency))
        .having(func.count().filter(~col(Account.closed)) > 0)
    )
    return [
        (WantedRates(budget_id, budget_code, code, clock.now().astimezone(ZoneInfo(zone)).date()), since)
        for budget_id, budget_code, zone, code, since in connection.execute(statement)
    ]


def _questions(connection: Connection, wanted: WantedRates, since: dt.date | None) -> Iterator[RateQuestion]:
    """Newest first."""
    own = (col(ExchangeRate.budget_id) == wanted.budget_id, col(ExchangeRate.currency) == wanted.code)
    days = set(connection.scalars(select(col(ExchangeRate.date)).where(*own, col(ExchangeRate.fetched))))
    this_year = year_of_rates(wanted, wanted.today.year)
    if wanted.today not in days:
        yield this_year._replace(first=max(this_year.first, max(days, default=this_year.first) - _REVISED_WITHIN))
    for year in range(wanted.today.year - 1, (since or wanted.today).year - 1, -1):
        # The end of December comes with the next year too, so only its start shows that a year was fetched whole.
        if not any(dt.date(year, 12, 1) <= day < year_of_rates(wanted, year + 1).first for day in days):
            yield year_of_rates(wanted, year)
