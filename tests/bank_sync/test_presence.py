"""Telling the bank, through Enable Banking, that the account's holder is present."""

import pytest

from tests.support.banks.owner import at

pytestmark = at("enable_banking")


def psu_headers(bank):
    """Of the latest request."""
    return {name: value for name, value in bank.requests[-1].headers.items() if name.startswith("psu-")}


def test_a_click_is_outside_the_four_daily_reads(owner, bank, books):
    bank.required_headers = ["Psu-Ip-Address", "Psu-Accept"]
    owner.link_all()
    assert psu_headers(bank).keys() == {"psu-ip-address", "psu-user-agent", "psu-accept"}
    assert psu_headers(bank)["psu-ip-address"] == "127.0.0.1"
    by_token = [owner.home.post("/bank-sync")["accounts"][0]["problem"] is None for _ in range(5)]
    assert (by_token, psu_headers(bank)) == ([True] * 4 + [False], {})
    books.add("2026-03-20", "-5.00", "Bus")
    owner.post("/sync")
    assert (len(owner.rows()), owner.link["health"]) == (1, "ok")
    owner.wait(days=2)
    owner.run_daily_job()
    assert psu_headers(bank) == {}


@pytest.mark.parametrize("habit", [{"required_headers": ["Psu-Geo-Location"]}, {"refuses_headers": True}])
def test_a_click_works_without_headers_that_cannot_be_given_or_are_refused(owner, bank, books, habit):
    vars(bank).update(habit)
    books.add("2026-03-20", "-5.00", "Bus")
    owner.link_all()
    assert (len(owner.rows()), owner.agrees(), psu_headers(bank)) == (1, True, {})
    for _ in range(4):
        owner.post("/sync")
    assert "quota" in owner.source()["problems"][0]["message"]
