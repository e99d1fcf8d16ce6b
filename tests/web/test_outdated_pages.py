"""A form on a page that someone has outdated does what it showed, or nothing."""

import html
import re

import pytest

MONTH = "/months/2026-03"


@pytest.fixture
def ids(home, tenth_of_march):
    home.add("300.00", "Salary")
    home.budget("2026-03", Food="100.00")
    home.add("-25.00", "Fun")
    return {one["name"]: one["id"] for one in home.items("/categories")}


@pytest.fixture
def form_on(web, home):
    """Opens a page, and gives a function that sends the form which holds this text."""

    def open_form(path, text):
        forms = re.findall(r"(?s)<form [^>]*method=.post.*?</form>", web.get(f"/budgets/{home.id}{path}").text)
        form = next(one for one in forms if text in one)
        fields = dict(re.findall(r'<input [^>]*?name="(\w+)"[^>]*? value="(.*?)"', form))
        return lambda **typed: web.post(html.unescape(re.search('action="(.*?)"', form)[1]), data=fields | typed)

    return open_form


def is_outdated(reply):
    return reply.status_code == 409 and "Pursefold-Outdated" in reply.headers and "Pursefold-Seen" not in reply.headers


@pytest.mark.parametrize("theirs", [{"Fun": "25.00"}, {"Food": "10.00"}])
def test_cover_needs_both_sides_as_they_were_shown(form_on, home, ids, theirs):
    cover = form_on(f"{MONTH}?category={ids['Fun']}", 'class="cover"')
    home.budget("2026-03", **theirs)
    before = home.version()
    assert is_outdated(cover(**{"from": ids["Food"]}))
    assert home.version() == before


def test_a_change_to_another_envelope_does_not_stop_a_cover(form_on, home, ids):
    cover = form_on(f"{MONTH}?category={ids['Fun']}", 'class="cover"')
    home.budget("2026-03", Home="10.00")
    assert cover(**{"from": ids["Food"]}).status_code == 303
    assert home.envelopes()["Food"] == "75.00"


def test_the_move_form_comes_back_with_no_amount(form_on, home, ids):
    page, sides = f"{MONTH}?category={ids['Food']}", {"from": ids["Food"], "to": ""}
    assert form_on(page, "move-amount")(amount="10", **sides).status_code == 303
    assert form_on(page, "move-amount")(**sides).status_code == 422
    assert home.envelopes()["Food"] == "90.00"


def test_a_hold_needs_to_budget_as_it_was_shown(form_on, home, ids):
    hold = form_on(MONTH, "Hold for next month")
    home.budget("2026-03", Home="10.00")
    assert is_outdated(hold())
    assert form_on(MONTH, "Hold for next month")().status_code == 303
    assert home.month()["held_for_next_month"] == "190.00"


@pytest.mark.parametrize(("query", "button"), [("panel=fund", "Fund these"), ("category={Home}", "Fund this target")])
def test_funding_gives_what_was_previewed(form_on, web, home, ids, query, button):
    target, page = f"/budgets/{home.id}/envelopes/{ids['Home']}/target", f"{MONTH}?{query.format(**ids)}"
    web.post(target, data={"kind": "monthly", "amount": "40"})
    fund = form_on(page, button)
    web.post(target, data={"kind": "monthly", "amount": "150"})
    assert is_outdated(fund())
    assert form_on(page, button)().status_code == 303
    assert home.envelopes()["Home"] == "150.00"


@pytest.mark.parametrize("button", ["Copy last month", "spending"])
def test_filling_a_month_replaces_only_what_was_shown(form_on, home, ids, button):
    home.budget("2026-02", Food="60.00")
    home.add("-60.00", "Food", date="2026-02-10")
    fill = form_on(MONTH, button)
    home.budget("2026-03", Home="10.00")
    assert is_outdated(fill())
    fill = form_on(MONTH, button)
    home.add("-1.00", "Fun")
    assert fill().status_code == 303
    assert home.envelopes()["Food"] == "60.00"


def test_only_the_target_that_was_shown_is_removed(form_on, web, home, ids):
    target, page = f"/budgets/{home.id}/envelopes/{ids['Home']}/target", f"{MONTH}?category={ids['Home']}"
    web.post(target, data={"kind": "monthly", "amount": "40"})
    remove = form_on(page, "/target/remove")
    web.post(target, data={"kind": "monthly", "amount": "150"})
    assert is_outdated(remove())
    assert form_on(page, "/target/remove")().status_code == 303
    assert home.get(f"{MONTH}/targets")["items"] == []


@pytest.mark.parametrize("path", ["/accounts/Checking/import", "/imports"])
def test_a_statement_is_previewed_again_if_the_budget_has_changed(web, home, path):
    def send(earlier=None):
        fields = dict(re.findall(r'name="(previewed|seen)" value="(\w+)"', earlier.text)) if earlier else {}
        file = {"file": ("checking.csv", "Date,Payee,Amount\n2026-03-09,Bakery,-4.50\n2026-03-10,Florist,-9.00")}
        return web.post(f"/budgets/{home.id}{path}", files=file, data=fields | {"import": "true"})

    first = send()
    home.add("-4.50", "Food")
    second = send(first)
    assert ("has changed since this preview" in second.text, len(home.rows())) == (True, 1)
    assert (send(second).status_code, len(home.rows())) == (303, 2)


def test_undo_all_leaves_what_was_done_after_its_preview(form_on, home, ids):
    agent = home.seen_with(name="Helper")
    agent.post("/tags", name="first")
    page = "/activity/undo-all?actor=Helper&since=2026-03-01"
    undo = form_on(page, "Undo 1 change")
    agent.post("/tags", name="second")
    reply = undo()
    assert (reply.status_code, len(home.items("/tags"))) == (409, 2)
    assert "This would undo 2 changes" in reply.text
    assert form_on(page, "Undo 2 changes")().status_code == 303


def test_approving_on_a_proposals_own_page_leads_to_a_confirmation(form_on, web, home):
    read, _ = (home.seen_with("propose").post("/tags", name=name)["id"] for name in ("read", "unread"))
    approve = form_on(f"/proposals/{read}", "Approve")
    for _ in range(2):
        page = web.get(approve(approve=read).headers["Location"]).text
        assert "This proposal was approved" in page
        assert 'name="approve"' not in page
    assert [one["name"] for one in home.items("/tags")] == ["read"]


def test_cover_all_covers_what_it_showed(form_on, home, ids):
    cover = form_on(f"{MONTH}?panel=cover", "Cover all")
    home.add("-5.00", "Home")
    assert is_outdated(cover(**{"from-": "25.00"}))
    assert form_on(f"{MONTH}?panel=cover", "Cover all")(**{"from-": "30.00"}).status_code == 303
    assert home.envelopes() == {"Food": "100.00"}


def test_money_is_moved_once_for_a_purchase_that_an_envelope_cannot_afford(form_on, web, home, ids):
    page = f"/afford?amount=350&category={ids['Home']}"
    assert "<strong>No.</strong>" in web.get(f"/budgets/{home.id}{page}").text
    assert web.get(f"/budgets/{home.id}{page.replace('350', 'lots')}").status_code == 422
    page = page.replace("350", "250")
    move, in_another_tab = (form_on(page, "Move the money") for _ in range(2))
    amounts = {"from-": "175.00", f"from-{ids['Food']}": "75.00"}
    assert move(**amounts).status_code == 303
    assert is_outdated(in_another_tab(**amounts))
    assert "<strong>Yes.</strong>" in web.get(f"/budgets/{home.id}{page}").text
