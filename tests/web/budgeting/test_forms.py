"""The Budget page over plain HTTP."""

import html
import re

import pytest

from tests.support.browser import add_member, plain_browser

MARKUP = '<i x="1">&amp;</i>'


@pytest.fixture
def march(web, home):
    """`march(path)` gets, and `march(path, **fields)` posts. A path that starts with ~ is below the month."""

    def send(path="~", /, **fields):
        address = f"/budgets/{home.id}" + path.replace("~", "/months/2026-03")
        return web.post(address, data=fields, headers={"HX-Request": "true"}) if fields else web.get(address)

    return send


@pytest.fixture
def ids(home):
    return {one["name"]: one["id"] for one in home.items("/categories") + home.items("/groups")}


def words(reply):
    assert reply.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


def seen_in(reply, form_id):
    return re.search(
        rf'id="{form_id}"[^>]*><input [^>]*>\s*<input type="hidden" name="seen" value="(\w+)"', reply.text
    )[1]


@pytest.mark.parametrize(
    ("form_id", "path", "ours", "theirs"),
    [
        ("budgeted-{Food}-form", "~/categories/{Food}", {"amount": "5"}, {"amount": "6"}),
        ("note-{Food}-form", "/envelopes/{Food}", {"notes": "Ours"}, {"notes": "Theirs"}),
        ("rename-{Food}", "/envelopes/{Food}", {"name": "Ours"}, {"name": "Theirs"}),
        ("target-form-{Food}", "/envelopes/{Food}/target", {"kind": "refill", "amount": "5"}, {"kind": "schedules"}),
        ("month-note-form", "~/note", {"notes": "Ours"}, {"notes": "Theirs"}),
        ("note-{Living}-form", "/envelope-groups/{Living}", {"notes": "Ours"}, {"notes": "Theirs"}),
    ],
)
def test_a_form_replaces_only_the_value_that_it_saw(march, home, ids, form_id, path, ours, theirs):
    page = "~?" + (
        f"category={ids['Food']}" if "Food" in path else f"group={ids['Living']}" if "Living" in path else ""
    )
    path, form_id = path.format(**ids), form_id.format(**ids)
    seen = seen_in(march(page), form_id)
    assert march(path, seen=seen, **theirs).status_code == 303
    assert march(path, seen=seen, **theirs).status_code == 303  # Two who agree lose nothing.

    before, refused = home.version(), march(path, seen=seen, **ours)
    assert (refused.status_code, home.version()) == (409, before)
    assert "Someone else" in refused.json()["detail"]
    assert refused.headers["Pursefold-Seen"] == seen_in(march(page), form_id)
    assert march(path, seen=refused.headers["Pursefold-Seen"], **ours).status_code == 303


def test_money_moves_to_and_from_to_budget(march, home, ids):
    home.add("100.00", "Salary")
    march("~/moves", **{"from": "", "to": ids["Food"], "amount": "130"})
    assert "More is budgeted than you have" in words(march())
    march("~/moves", **{"from": ids["Food"], "to": "", "amount": "30"})
    assert (home.envelopes(), home.month()["to_budget"]) == ({"Food": "100.00"}, "0.00")
    for fields in ({"to": ids["Fun"], "amount": "-5"}, {"to": ids["Fun"], "amount": ""}, {"amount": "5"}):
        assert march("~/moves", **fields).status_code == 422


def test_a_hold_takes_no_more_than_there_is_and_only_release_ends_it(march, home):
    home.add("100.00", "Salary")
    march("~/hold", amount="150")
    assert march("~/hold", amount="").status_code == 422
    assert "100.00 is held" in words(march())
    march("~/hold", release="yes")
    assert home.month()["to_budget"] == "100.00"


def test_last_month_or_an_average_fills_every_envelope(march, home):
    home.budget("2026-02", Food="80.00")
    home.add("-30.00", "Fun", "2026-01-05")
    march("~/fill", months="")
    assert home.envelopes("budgeted") == {"Food": "80.00"}
    assert "Use the 2-month average" in words(march())
    march("~/fill", months="2")
    assert home.envelopes("budgeted") == {"Fun": "15.00"}


def test_each_colour_has_its_words(march, home, set_time):
    set_time("2026-03-20T12:00Z")
    home.budget("2026-03", Home="50.00", Fun="10.00")
    home.add("-5.00", "Food")
    home.put("/categories/Fun/target", kind="monthly", amount="25.00")
    once = {"start": "2026-03-28", "frequency": "once"}
    home.post("/schedules", name="Water", account="Checking", category="Home", amount="-80", recurrence=once)
    shown = words(march())
    assert all(text in shown for text in ("Food Overspent", "Home 30.00 short of bills", "Fun 15.00 more needed"))


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"kind": "monthly", "cap": "900", "day": "31"}, "Budget 40.00 each month, by day 31, until it holds 900.00"),
        ({"kind": "refill", "cap": "900", "due_date": "2026-06-01"}, "Refill to 40.00 each month Asks"),
        ({"kind": "by_date", "due_date": "2026-06-01", "repeat_months": "5"}, "1 Jun 2026, every 5 months"),
        ({"kind": "weekly", "weekdays": ["MO", "FR"]}, "Budget 40.00 for each Monday, Friday Asks"),
        ({"kind": "weekly_refill", "weekdays": "SU"}, "Refill to 40.00 for each Sunday Asks"),
        ({"kind": "percent", "percent": "2,5 %", "of_last_month": "yes"}, "Budget 2.5% of last month's income"),
        ({"kind": "payoff"}, "Budget 40.00 each month, until its debt is paid off"),
        ({"kind": "payoff_by_date", "due_date": "2026-06-01"}, "Pay off its debt by 1 Jun 2026"),
        ({"kind": "schedules"}, "Target Cover its scheduled bills"),
    ],
)
def test_a_target_takes_only_the_fields_of_its_kind(march, ids, set_time, fields, sentence):
    set_time("2026-03-10T12:00Z")
    path, page = f"/envelopes/{ids['Food']}/target", f"~?category={ids['Food']}"
    assert march(path, amount="40", **fields).status_code == 303
    assert sentence in words(march(page)).replace(" ,", ",")
    march(f"{path}/remove", sure="")
    assert "Set a target" in words(march(page))


def test_hidden_categories_and_groups_show_when_asked_for(march, ids):
    march(f"/envelopes/{ids['Fun']}", hidden="yes")
    assert "Budgeted for Fun" not in march().text
    assert "Budgeted for Fun" in march("~?hidden=1").text
    march(f"/envelope-groups/{ids['Living']}", hidden="yes")
    assert "Budgeted for Food" not in march().text
    march(f"/envelope-groups/{ids['Living']}", hidden="")
    assert "Budgeted for Food" in march().text


@pytest.mark.parametrize("mode", ["envelope", "tracking"])
def test_every_panel_keeps_text_as_text_and_shows_a_viewer_no_form(server, web, user, mode):
    home = user.new_household(mode=mode)
    category = home.post("/categories", name=MARKUP, group=MARKUP, notes=MARKUP)
    home.patch(f"/groups/{category['group_id']}", notes=MARKUP)
    home.patch("/months/2026-03", notes=MARKUP)
    home.put(f"/categories/{category['id']}/target", kind="monthly", amount="5")
    home.add("-9.00", category["id"])
    panels = [
        "",
        "panel=fund",
        "panel=cover",
        f"category={category['id']}",
        f"group={category['group_id']}",
        "category=gone",
    ]
    with plain_browser(server, add_member(home, "viewer")) as viewer:
        for panel in [*panels, f"category={home.get('/categories/Salary')['id']}"]:
            own, viewed = (client.get(f"/budgets/{home.id}/months/2026-03?{panel}") for client in (web, viewer))
            assert MARKUP in words(own)
            assert MARKUP in words(viewed)
            assert "<i x" not in own.text + viewed.text
            assert "hx-post" not in viewed.text
            assert ("To Budget" in own.text) == (mode == "envelope")
            assert ("Budgeted for Salary" in own.text) == (mode == "tracking")


def test_the_first_and_last_months_link_no_further(march, home, ids):
    home.put("/categories/Food/target", kind="schedules")
    first, last = (march(f"/months/{month}?category={ids['Food']}") for month in ("1900-01", "2200-12"))
    assert (first.status_code, "Previous month" in first.text) == (200, False)
    assert (last.status_code, "Next month" in last.text) == (200, False)


def test_a_budget_starts_whole_or_not_at_all(web, user):
    fields = {"name": "Flat", "currency": "JPY", "time_zone": "UTC", "mode": "envelope"}
    for fault in ({"starting_balance": "5"}, {"account": "Cash", "starting_balance": "9" * 14}, {"currency": "?"}):
        assert web.post("/budgets/new", data=fields | fault).status_code == 422
    assert "No budget yet" in words(web.get("/budgets"))
    assert "No categories yet" in words(web.post("/budgets/new", data=fields, follow_redirects=True))


@pytest.mark.parametrize(
    ("language", "currency"), [("en-US", "USD"), ("de-CH", "CHF"), ("ja", "JPY"), ("es-419", "USD")]
)
def test_the_browsers_region_suggests_the_currency(web, language, currency):
    assert f'value="{currency}" selected' in web.get("/budgets/new", headers={"Accept-Language": language}).text
