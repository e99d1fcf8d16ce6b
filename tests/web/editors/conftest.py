import pytest

from tests.support.page_forms import Pages


@pytest.fixture(autouse=True)
def _tenth_of_march(set_time):
    set_time("2026-03-10T12:00Z")


@pytest.fixture
def pages(web, home):
    return Pages(web, home)
