"""Undoing what an agent did since a moment, around what a partner did later."""

import html
import random
import re

import pytest

from tests.support.browser import plain_browser
from tests.support.people import join, text_of
from tests.support.samples import ledger_rows
from tests.support.statements import import_lines

SINCE = {"since": "2020-01-01", "skip_conflicts": True}


@pytest.fixture
def bot(home):
    return home.seen_with(name="Bot")


def undo_all(bot, **more):
    done = bot.post("/undo", **SINCE, confirm=True, **more)
    assert bot.faults() == []
    return done


def counts(done):
    return len(done["undone"]), len(done["skipped"])


def edit(home, row, **fields):
    home.patch(f"/transactions/{row['id']}", **fields)
    return home.get("/changes", limit=1)["items"][0]["id"]


def batch(home, *steps):
    return home.post("/batch", steps=[{"operation": name, "arguments": arguments} for name, arguments in steps])


def new(amount, **more):
    return "create_transaction", {"account": "Checking", "date": "2026-03-10", "amount": amount, **more}


def amounts(home, **filters):
    return sorted(float(one["amount"]) for one in home.rows(**filters))


def row_of(home, amount):
    return next(one for one in home.rows() if float(one["amount"]) == amount)


def test_a_later_edit_stays_and_is_listed_with_its_maker(home, bot):
    rows = [home.add(f"-{number}.00", "Food") for number in (1, 2, 4)]
    changes = [edit(bot, row, category="Fun") for row in rows]
    later = edit(home, rows[1], category="Home")
    edit(home, rows[2], notes="Another field")
    bot.refuses(409, "POST", "/undo", since="2020-01-01", confirm=True)
    done = undo_all(bot)
    (skipped,) = done["skipped"]
    assert (counts(done), skipped["id"], skipped["in_part"]) == ((2, 1), changes[1], False)
    assert [(one["id"], one["made_by"]["name"]) for one in skipped["in_the_way"]] == [(later, "Test token")]
    assert (home.envelopes("spent"), home.row(rows[2])["notes"]) == (
        {"Food": "-5.00", "Home": "-2.00"},
        "Another field",
    )


def test_an_edit_back_to_the_agents_value_is_a_later_edit_too(home, bot):
    row = home.add("-1.00", "Food")
    edit(bot, row, category="Fun")
    edit(home, row, category="Home")
    edit(home, row, category="Fun")
    before = len(home.items("/changes"))
    done = undo_all(bot)
    assert (counts(done), done["id"], len(home.items("/changes"))) == ((0, 1), "", before)
    assert home.envelopes("spent") == {"Fun": "-1.00"}


def test_a_transaction_that_was_deleted_later_stays_deleted(home, bot):
    rows = [home.add(f"-{number}.00") for number in (1, 2)]
    batch(bot, *(("update_transaction", {"transaction_id": row["id"], "account": "Savings"}) for row in rows))
    home.delete(f"/transactions/{rows[0]['id']}", confirm=True)
    undo_all(bot)
    assert (amounts(home), amounts(home, account="Checking")) == ([-2], [-2])


def test_what_would_move_a_closed_accounts_balance_stays(home, bot):
    batch(bot, new(-1), new(-2, account="Savings"))
    target = home.get("/changes", limit=1)["items"][0]["id"]
    home.add("2.00", account="Savings")
    home.post("/accounts/Savings/close")
    for step in (new(-3, account="Savings"), ("undo_change", {"change_id": target})):
        assert "closed" in bot.refuses(409, "POST", "/batch", steps=[{"operation": step[0], "arguments": step[1]}])
    undo_all(bot)
    assert amounts(home) == [-2, 2]


def test_a_value_that_was_deleted_later_does_not_hold_up_the_rest(home, bot):
    home.post("/accounts", name="Shares", kind="investment")
    batch(bot, new(-1), ("update_account_value", {"account": "Shares", "value": 70, "date": "2026-03-10"}))
    home.delete(f"/transactions/{row_of(home, 70)['id']}", confirm=True)
    assert (counts(undo_all(bot)), amounts(home)) == ((1, 1), [])


def test_a_skipped_change_keeps_the_earlier_ones_that_it_needs(home, bot):
    bot.post("/accounts", name="Wallet")
    bot.post("/categories", name="Pets", group="Living")
    bot.post("/categories", name="Unused", group="Living")
    row = bot.add("-1.00", "Pets", account="Wallet")
    later = edit(home, row, notes="Mine")
    done = undo_all(bot)
    assert counts(done) == (1, 3)
    assert [one["in_the_way"][0]["id"] for one in done["skipped"]] == [later] * 3
    assert (home.envelopes("spent"), home.balances()["Wallet"]) == ({"Pets": "-1.00"}, "-1.00")


def test_of_a_batch_of_forty_only_the_edited_one_stays_and_the_undo_can_be_undone(home, bot):
    batch(home, *(new(-number, category="Food") for number in range(1, 41)))
    bot.post("/changesets", changes=[{"id": row["id"], "category": "Fun"} for row in home.rows()])
    later = edit(home, row_of(home, -20), category="Home")
    before = ledger_rows(home)
    done = undo_all(bot)
    assert [one["in_part"] for one in (*done["undone"], *done["skipped"])] == [True, True]
    assert home.envelopes("spent") == {"Food": "-800.00", "Home": "-20.00"}
    target = done["undone"][0]["id"]
    assert home.get(f"/changes/{target}")["partly_undone_by"] == done["id"]
    assert counts(undo_all(bot)) == (0, 1)

    redo = bot.post(f"/changes/{done['id']}/undo")
    assert (ledger_rows(home), home.get(f"/changes/{target}")["partly_undone_by"]) == (before, None)
    bot.post(f"/changes/{redo['id']}/undo")
    home.post(f"/changes/{later}/undo")
    bot.post(f"/changes/{target}/undo")
    assert (home.envelopes("spent"), home.faults()) == ({"Food": "-820.00"}, [])


def test_what_stays_of_a_batch_keeps_its_category_payee_and_other_side(home, bot):
    transfer = {"from_account": "Checking", "to_account": "Savings", "date": "2026-03-10"}
    batch(
        bot,
        *(("create_category", {"name": name, "group": "New"}) for name in ("Pets", "Toys")),
        new(-1, category="Pets", payee="Vet"),
        new(-2, category="Toys", payee="Shop", tags=["gift"]),
        *(("create_transfer", transfer | {"amount": amount}) for amount in (30, 40)),
    )
    edit(home, row_of(home, -1), notes="Mine")
    edit(home, row_of(home, 30), cleared=True)
    assert len(undo_all(bot)["skipped"][0]["in_the_way"]) == 2
    assert amounts(home) == [-30, -1, 30]
    names = {one["name"] for kind in ("categories", "payees", "tags") for one in home.items(f"/{kind}")}
    assert names & {"Pets", "Toys", "Vet", "Shop", "gift"} == {"Pets", "Vet"}


def test_a_move_of_money_stays_whole_and_separate_amounts_do_not(home, bot):
    home.budget("2026-03", Food="50.00")
    bot.post("/months/2026-03/moves", **{"from": "Food", "to": "Fun"}, amount="15.00")
    batch(bot, *(("set_budgeted", {"month": "2026-04", "category": name, "amount": 9}) for name in ("Food", "Fun")))
    for month in ("2026-03", "2026-04"):
        home.budget(month, Fun="20.00")
    undo_all(bot)
    assert home.envelopes("budgeted") == {"Food": "35.00", "Fun": "20.00"}
    assert home.envelopes("budgeted", "2026-04") == {"Fun": "20.00"}


@pytest.mark.parametrize("size", [3, 301], ids=["logged", "in bulk"])
def test_what_was_undone_of_an_import_comes_again_and_what_stayed_is_not_doubled(home, bot, size):
    lines = [f"03-10,Shop,-{number}.00" for number in range(1, size + 1)]
    import_lines(bot, *lines)
    edit(home, row_of(home, -2), category="Food")
    undo_all(bot)
    assert amounts(home) == [-2]
    assert import_lines(home, *lines)["added"] == size - 1
    assert (len(home.rows()), home.envelopes("spent")) == (size, {"Food": "-2.00"})


def test_what_a_later_statement_lists_too_stays(home, bot):
    import_lines(bot, "03-01,Bakery,-1.00", "03-20,Butcher,-2.00")
    import_lines(home, "03-20,Butcher,-2.00", "03-25,Grocer,-4.00")
    undo_all(bot)
    assert amounts(home) == [-4, -2]


def test_a_deleted_transaction_does_not_come_back_beside_its_replacement(home, bot):
    doubled, gone = home.add("-5.00", payee="Old"), home.add("-7.00")
    batch(
        bot,
        *(("delete_transaction", {"transaction_id": one["id"], "confirm": True}) for one in (doubled, gone)),
        new(-5),
    )
    edit(home, row_of(home, -5), notes="Mine")
    undo_all(bot)
    assert amounts(home) == [-7, -5]


def test_a_deleted_account_comes_back_whole_or_not_at_all(home, bot):
    home.add("-1.00", account="Savings")
    home.post("/transfers", from_account="Checking", to_account="Savings", amount="30.00", date="2026-03-10")
    bot.delete("/accounts/Savings", confirm=True, confirm_name="Savings")
    edit(home, row_of(home, -30), amount="-31.00")
    assert (counts(undo_all(bot)), amounts(home)) == ((0, 1), [-31])


def test_a_payment_that_stays_keeps_its_schedule_and_its_date_paid(home, bot, tenth_of_march):
    for name, amount in (("Rent", "-9.00"), ("Club", "-4.00")):
        monthly = {"start": "2026-03-10", "frequency": "monthly"}
        bot.post("/schedules", name=name, account="Checking", payee=name, amount=amount, recurrence=monthly)
        bot.post(f"/schedules/{name}/post")
    edit(home, row_of(home, -9), cleared=True)
    assert counts(undo_all(bot)) == (2, 2)
    assert [(one["name"], one["next_date"]) for one in home.items("/schedules")] == [("Rent", "2026-04-10")]


def test_what_the_agent_undid_itself_stays_undone(home, bot):
    row = home.add("-1.00", "Food")
    bot.post(f"/changes/{edit(bot, row, category='Fun')}/undo")
    edit(home, row, category="Home")
    bot.add("-2.00")
    assert (counts(undo_all(bot)), home.envelopes("spent")) == ((1, 0), {"Home": "-1.00"})


def test_the_tool_does_what_its_preview_showed_or_gives_a_new_one(home):
    def preview_id(text):
        return re.search(r'preview_id set to "(\w+)"', text)[1]

    with home.agent() as agent:
        for amount in (-1, -2):
            agent.data("create_transaction", account="Checking", amount=amount, date="2026-03-10")
        first = agent.error("undo_since", **SINCE)
        later = edit(home, row_of(home, -1), notes="Mine")
        second = agent.error("undo_since", **SINCE, confirm=True, preview_id=preview_id(first))
        assert ("has changed since the preview" in second, later in second, amounts(home)) == (True, True, [-2, -1])
        home.add("-4.00")
        assert later in agent.text("undo_since", **SINCE, confirm=True, preview_id=preview_id(second))
    assert amounts(home) == [-4, -1]


def test_the_page_lists_what_stays_and_shows_a_new_preview_when_that_changes(server, home, bot):
    def confirm(page):
        fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text.partition("<main")[2])
        return web.post(path, data={name: html.unescape(value) for name, value in fields})

    partner, path = join(home), f"/budgets/{home.id}/activity/undo-all"
    theirs = home.seen_with(user=partner, name="Partner's phone")
    batch(bot, new(-1), new(-2), new(-4))
    edit(theirs, row_of(home, -1), notes="Mine")
    with plain_browser(server, home.user) as web:
        first = web.get(path, params={"actor": "Bot", "since": "2020-01-01"})
        assert re.search("What stays.*Mine.*Partner's phone", text_of(first))
        edit(theirs, row_of(home, -2), notes="Mine too")
        second = confirm(first)
        assert (second.status_code, "Mine too" in second.text, len(home.rows())) == (409, True, 3)
        assert (confirm(second).status_code, amounts(home)) == (303, [-2, -1])
        assert "Nothing can be undone" in web.get(path, params={"actor": "Bot", "since": "2020-01-01"}).text
        assert "Partly undone" in web.get(f"/budgets/{home.id}/activity").text


class Afternoon:
    """Two actors take turns at random. A transaction is known by its id, and each amount is new."""

    def __init__(self, home, bot, seed):
        self.home, self.bot, self.rng = home, bot, random.Random(seed)
        self.numbers = iter(range(1, 1000))
        batch(home, *(self.addition() for _ in range(6)))
        self.start = self.state()
        self.partners = {}  # The last value that the partner gave each field.
        self.touched, self.deleted = set(), set()  # by the partner

    def state(self):
        return {
            one["id"]: {"amount": one["amount"], "notes": one["notes"], "category": one["lines"][0]["category"]}
            for one in self.home.rows()
        }

    def addition(self):
        return new(-next(self.numbers), category="Food", payee=self.rng.choice(["Bakery", "Butcher", "Grocer"]))

    def step_on(self, id_):
        if self.rng.random() < 0.15:
            return "delete_transaction", {"transaction_id": id_, "confirm": True}
        number = next(self.numbers)
        edits = [{"amount": -number}, {"notes": str(number)}, {"category": self.rng.choice(["Food", "Home", "Fun"])}]
        return "update_transaction", {"transaction_id": id_, **self.rng.choice(edits)}

    def turn(self):
        actor, before = self.rng.choice([self.home, self.bot, self.bot]), self.state()
        ids = self.rng.sample(list(before), min(len(before), self.rng.choice([1, 1, 4]) if actor is self.bot else 1))
        batch(actor, *map(self.step_on, ids), *(self.addition() for _ in range(self.rng.choice([0, 0, 2]) or not ids)))
        after = self.state()
        for id_ in before.keys() | after.keys():
            old, now = before.get(id_, {}), after.get(id_, {})
            if actor is self.home and old != now:
                self.touched.add(id_)
                self.deleted |= set() if now else {id_}
                self.partners |= {(id_, name): value for name, value in now.items() if old.get(name, ...) != value}


@pytest.mark.parametrize("seed", range(8))
def test_with_two_actors_in_any_order_the_partners_work_stands_and_the_rest_goes_back(home, bot, seed):
    afternoon = Afternoon(home, bot, seed)
    for _ in range(16):
        afternoon.turn()
    before, rows_before = afternoon.state(), ledger_rows(home)
    preview = bot.request("POST", "/undo?dry_run=true", json=SINCE | {"confirm": True}).json()
    done = undo_all(bot, preview_id=preview["preview_id"])
    assert (done["undone"], done["skipped"]) == (preview["undone"], preview["skipped"])

    after = afternoon.state()
    for id_ in (afternoon.start.keys() | before.keys() | after.keys()) - afternoon.touched:
        assert after.get(id_) == afternoon.start.get(id_)
    assert afternoon.deleted.isdisjoint(after)
    assert afternoon.touched - afternoon.deleted <= after.keys()
    for (id_, name), value in afternoon.partners.items():
        assert id_ in afternoon.deleted or after[id_][name] == value
    assert all(any(later["made_by"]["name"] != "Bot" for later in one["in_the_way"]) for one in done["skipped"])

    again = bot.send("POST", "/undo", **SINCE, confirm=True)
    assert (again.json().get("undone", []), afternoon.state()) == ([], after)
    bot.post(f"/changes/{done['id']}/undo")
    assert (ledger_rows(home), home.faults()) == (rows_before, [])
