import pytest


@pytest.fixture
def mid_march(set_time):
    """Today is 2026-03-15."""
    set_time("2026-03-15T12:00Z")
