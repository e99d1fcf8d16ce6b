import pytest


@pytest.fixture(autouse=True)
def _in_march(set_time):
    set_time("2026-03-20T12:00Z")
