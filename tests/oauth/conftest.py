from datetime import timedelta

import pytest

from pursefold import outbound
from pursefold.core import clock
from tests.support.oauth import App, MockInternet


@pytest.fixture(autouse=True)
def internet(monkeypatch):
    """For every test here, so that none can reach a real address."""
    mock = MockInternet()
    monkeypatch.setattr(outbound, "internet", mock.fetcher)
    return mock


@pytest.fixture
def app(user):
    return App(user)


@pytest.fixture
def wait(set_time):
    """`wait(minutes=5)` moves the server's clock on."""
    return lambda **span: set_time((clock.now() + timedelta(**span)).isoformat())
