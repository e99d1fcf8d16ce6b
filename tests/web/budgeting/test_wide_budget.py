"""The Budget page of a budget with hundreds of categories."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import plain_browser

# In groups of ten, and then one group that is longer than a page.
GROUP_OF = {f"Envelope {n}": f"Group {n // 10}" if n < 100 else "Long" for n in range(220)}
CARDS = 22


@pytest.fixture(scope="module")
def wide(server):
    home = server.new_user().new_budget()
    steps = [("create_category", {"name": name, "group": group}) for name, group in GROUP_OF.items()]
    steps += [("create_account", {"name": f"Card {n}", "kind": "credit_card"}) for n in range(CARDS)]
    home.post("/batch", steps=[{"operation": operation, "arguments": one} for operation, one in steps])
    home.post("/transactions", account=f"Card {CARDS - 1}", category="Envelope 0", amount="-5")
    return home


@pytest.fixture
def budget_page(server, wide):
    with plain_browser(server, wide.user) as web:
        yield lambda **query: web.get(f"/budgets/{wide.id}", params=query).raise_for_status().text


def envelopes_on(page):
    return re.findall(r'aria-label="Budgeted for ([^"]+)"', page)


def test_each_category_is_on_one_page_of_a_bounded_size(budget_page):
    numbers = range(1, budget_page().partition("Pages of categories")[2].partition("</nav>")[0].count("<a ") + 1)
    pages = [budget_page(page=number) for number in numbers]
    assert [name for page in pages for name in envelopes_on(page)] == list(GROUP_OF)
    assert max(map(len, pages)) < 400_000


@pytest.mark.parametrize("number", ["0", "99", "-1", "two"])
def test_an_unknown_page_is_the_first(budget_page, number):
    assert envelopes_on(budget_page(page=number))[0] == "Envelope 0"


def test_a_link_to_a_category_opens_its_page(budget_page, wide):
    page = budget_page(category=wide.get("/categories/Envelope 219")["id"], page=1)
    assert envelopes_on(page)[-1] == "Envelope 219"


def test_of_many_cards_those_with_a_gap_are_shown(budget_page):
    cards = budget_page().partition('id="cards"')[2].partition("</table>")[0]
    assert f"Cover Card {CARDS - 1}" in cards
    assert "2 more cards" in cards


def test_a_later_page_stays_while_it_is_edited(open_page, server, wide):
    page = open_page(server, wide.user)
    page.goto(f"/budgets/{wide.id}")
    page.get_by_role("link", name="3. Long").click()
    amount = page.get_by_label("Budgeted for Envelope 198")
    amount.fill("7")
    amount.press("Enter")
    last = page.locator(".envelope").last
    expect(last.locator(".balance")).to_have_text("7.00")

    page.set_viewport_size({"width": 1280, "height": 5000})  # A drag does not scroll.
    page.reload()
    lower_edge = {"x": 100, "y": last.bounding_box()["height"] - 3}
    page.get_by_role("row", name="Envelope 197").locator(".grip").drag_to(last, target_position=lower_edge)
    expect(last).to_contain_text("Envelope 197")
