"""Typing, listing and deleting rates. This server fetches none."""

import pytest

from tests.support.browser import add_member, plain_browser
from tests.support.people import post_as


@pytest.fixture
def home(home):
    home.post("/accounts", name="Francs", currency="CHF")
    return home


def listed(home, **query):
    return [(one["date"], one["currency"], one["rate"]) for one in home.items("/rates", **query)]


def test_rates_are_listed_newest_first_over_pages(home):
    for code, day in (("chf", "2026-03-02"), ("JPY", "2026-03-02"), ("CHF", "2026-04-01"), ("CHF", "2026-02-01")):
        home.put(f"/rates/{code}/{day}", rate="1.50")
    days = [("2026-04-01", "CHF"), ("2026-03-02", "JPY"), ("2026-03-02", "CHF"), ("2026-02-01", "CHF")]
    assert listed(home, limit=1) == [(*one, "1.5") for one in days]
    assert listed(home, currency="chf", start_date="2026-03", end_date="2026-03") == [("2026-03-02", "CHF", "1.5")]


@pytest.mark.parametrize("rate", ["0.00000000000000000001", "999999999999.99999999999999999999", "1000"])
def test_a_rate_keeps_every_digit(home, rate):
    headers = {"Content-Type": "application/json"}
    reply = home.request("PUT", "/rates/CHF/2026-03-02", headers, content=f'{{"rate": {rate}}}')
    assert (reply.status_code, reply.json()["rate"]) == (200, rate)


@pytest.mark.parametrize("rate", ["0", "-1", "1e12", "1e-21", "1e-999999", f"0.1{'0' * 30}1", "NaN", "Infinity", "one"])
def test_a_rate_out_of_bounds_is_refused(home, rate):
    assert "rate" in home.refuses(422, "PUT", "/rates/CHF/2026-03-02", rate=rate)


@pytest.mark.parametrize("path", ["USD/2026-03-02", "XYZ/2026-03-02", "CHF/2026-02-30"])
def test_a_rate_needs_another_currency_and_a_day(home, path):
    home.refuses(422, "PUT", f"/rates/{path}", rate="1.1")


def test_a_batch_that_lacks_a_rate_names_the_currency(home):
    step = {"operation": "create_transaction", "arguments": {"account": "Francs", "amount": "-8.00"}}
    assert "CHF" in home.refuses(422, "POST", "/batch", steps=[step])


def test_an_agent_sets_lists_and_deletes_a_rate(home, agent):
    agent.text("set_rate", currency="CHF", date="2026-03-02", rate="1.125")
    assert agent.text("get_rates") == "2026-03-02: 1 CHF = 1.125 USD"
    purchase = home.add("-8.00", account="Francs")
    agent.text("delete_rate", currency="CHF", date="2026-03-02")
    assert (listed(home), home.row(purchase)["budget_amount"]) == ([], "-9.00")
    assert "no rate" in home.refuses(404, "DELETE", "/rates/CHF/2026-03-02")


def test_the_page_takes_a_rate_as_people_type_it(home, server):
    address = f"/budgets/{home.id}/rates"
    for rate, status in (("1,125.5", 422), ("cheap", 422), ("0", 422), (" 0,0067 ", 303)):
        assert post_as(home.user, f"{address}/new", currency="CHF", date="02/03/2026", rate=rate).status_code == status
    with plain_browser(server, add_member(home, "viewer")) as viewer:
        page = viewer.get(address).text
    assert ">0.0067<" in page
    assert f"{address}/delete" not in page
    post_as(home.user, f"{address}/delete", currency="CHF", date="2026-03-02")
    assert listed(home) == []


def test_only_a_budget_with_a_foreign_account_links_to_the_page(home, server):
    plain = home.user.new_household("Plain")
    with plain_browser(server, home.user) as browser:
        for budget, path, links in (
            (home, "settings", True),
            (home, "accounts/Francs", True),
            (plain, "settings", False),
        ):
            assert (f"/budgets/{budget.id}/rates" in browser.get(f"/budgets/{budget.id}/{path}").text) == links
