"""Junk in each field that these forms really have."""

import pytest

from tests.support.samples import furnish

JUNK = ["", "\0", "<b>" * 4000, "9" * 30]
FORMS = [
    "/accounts/Checking/close",
    "/categories/Food/merge",
    "/categories/groups/Living/delete",
    "/tags/trip/edit",
    "/schedules/Rent/edit",
    "/rules/new?payee=Market&category=Food",
    "/rules/run",
    "/payees/merge?payee=Market&payee=Employer",
]


@pytest.mark.parametrize("address", FORMS)
def test_junk_is_refused_or_saved_but_never_a_crash(home, pages, address):
    furnish(home)
    path, form = address.partition("?")[0], pages.form(address)
    assert form
    for fields in (form | {name: junk, "seen": ""} for name in form for junk in JUNK):
        assert pages.post(path, fields).status_code < 500, fields
        if "edit" not in path:
            assert pages.web.get(pages.prefix + path, params=fields).status_code < 500, fields
