"""Fixtures for the dashboard. A test that takes `browser` runs on SQLite alone."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.browser import plain_browser, running_chromium, watched_page

expect.set_options(timeout=20_000)


# Playwright keeps an event loop in this thread while it runs, which tests in other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    with running_chromium() as running:
        yield running


@pytest.fixture
def open_page(browser):
    """`open_page(server, user=None, **options of Playwright's new_context)`"""
    with ExitStack() as pages:
        yield lambda *arguments, **options: pages.enter_context(watched_page(browser, *arguments, **options))


@pytest.fixture
def page(open_page, server, user):
    """A real browser in which `user` is signed in."""
    return open_page(server, user)


@pytest.fixture
def web(server, user):
    """A client without JavaScript in which `user` is signed in."""
    with plain_browser(server, user) as client:
        yield client


@pytest.fixture
def stranger(server):
    """A client without JavaScript in which nobody is signed in."""
    with plain_browser(server) as client:
        yield client
