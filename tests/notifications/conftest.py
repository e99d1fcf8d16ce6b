"""An installation of these tests' own, whose clock they move and whose only way out leads to the receiver."""

from datetime import datetime, timedelta

import pytest
from sqlalchemy import delete

from pursefold import outbound
from pursefold.core import clock
from pursefold.notifications.checking_job import check_budget
from pursefold.store.tables.notifications import Delivery
from tests.support.browser import plain_browser
from tests.support.notifying import running_receiver
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(new_settings):
    with running_server(new_settings(webhook_hosts="nas.home,Hub.home:8123")) as running:
        yield running


@pytest.fixture(autouse=True)
def receiver(server, monkeypatch):
    with running_receiver() as running:
        monkeypatch.setattr(outbound, "internet", running.fetcher)
        yield running
    with server.site.database.write() as connection:
        connection.execute(delete(Delivery))


class Time:
    now = datetime.fromisoformat("2026-03-10T12:00Z")  # a Tuesday

    def passes(self, **time):
        self.now += timedelta(**time)


@pytest.fixture(autouse=True)
def time(monkeypatch):
    moved = Time()
    monkeypatch.setattr(clock, "now", lambda: moved.now)
    return moved


@pytest.fixture
def home(user):
    """It has money, and has had its first check."""
    home = user.new_household(currency="USD", time_zone="UTC")
    home.add("5000.00", "Salary", "2026-03-01")
    home.budget("2026-03", Food="100.00", Home="3000.00")
    check_budget(home.server.site, home.id)
    return home


@pytest.fixture
def check(home, time):
    """Lets a minute pass, and checks the budget."""

    def run():
        time.passes(minutes=1)
        check_budget(home.server.site, home.id)

    return run


@pytest.fixture
def web(server, user):
    with plain_browser(server, user) as client:
        yield client
