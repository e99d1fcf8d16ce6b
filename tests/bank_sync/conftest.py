"""A test that takes `owner` runs once for each provider, unless it names some."""

import pytest

from tests.support.banks.owner import STAND_INS, banking


def pytest_collection_modifyitems(items):
    """What reaches the database differs little between providers, so PostgreSQL meets one of each kind."""

    def is_repeated(item):
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        kept = "gocardless" if item.path.name == "test_consent.py" else "simplefin"
        return parameters.get("new_settings") == "postgresql" and parameters.get("provider", kept) != kept

    items[:] = [item for item in items if item.path.parent.name != "banks" or not is_repeated(item)]


@pytest.fixture(params=STAND_INS)
def provider(request):
    return request.param


@pytest.fixture(scope="module")
def person(server):
    """Shared, since hashing a password takes as long as a test."""
    return server.new_user()


@pytest.fixture
def owner(person, provider, monkeypatch):
    with banking(person, provider, monkeypatch) as made:
        yield made


@pytest.fixture
def bank(owner):
    return owner.bank


@pytest.fixture
def books(bank):
    """The account Everyday, which held 1,000 before its first row."""
    return bank.open()
