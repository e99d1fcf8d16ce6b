"""Reading the change log."""

import pytest

from pursefold.activity.erasure import erase_history
from tests.support.automation import add_rule, sets, share, when


def rules_in(home, **filters):
    """What they did in the latest change."""
    change = home.get(f"/changes/{home.get('/changes')['items'][0]['id']}", **filters)
    return [(use["rule_id"], use["fields"], use["transactions"]) for use in change["rules"]]


def test_a_change_shows_who_made_it_and_each_field_before_and_after(home):
    row = home.add("-5.00", "Food", payee="Market")
    filer = home.seen_with("categorize", name="Filer")
    reply = filer.send("PATCH", f"/transactions/{row['id']}", category="Fun")
    change = home.get(f"/changes/{reply.headers['Pursefold-Change']}")
    assert change["summary"] == 'Changed -5.00 on 2026-03-10 in "Checking" to "Market" as "Food": category "Fun"'
    assert (change["made_by"]["name"], change["made_by"]["acts_for"]) == ("Filer", home.user.email)
    (line,) = change["rows"]
    assert (line["label"], line["action"]) == ("2026-03-10 -5.00 Market", "changed")
    assert line["fields"] == [{"name": "category", "before": "Food", "after": "Fun"}]


def test_rows_that_are_gone_are_still_shown_by_name(home):
    home.budget("2026-03", Food="12.00")
    change = home.get("/changes")["items"][0]["id"]
    home.delete("/categories/Food", confirm=True, confirm_name="Food")
    (row,) = home.get(f"/changes/{change}")["rows"]
    assert (row["kind"], row["label"]) == ("budgeted amount", "Food 2026-03")
    assert {"name": "amount", "before": None, "after": "12.00"} in row["fields"]


def test_activity_is_filtered_by_actor_by_local_date_and_by_transaction(user, set_time):
    home = user.new_household(time_zone="America/Los_Angeles")
    agent = home.seen_with(name="Night owl")
    set_time("2100-04-01T03:00Z")
    row = agent.add("-1.00")
    home.add("-2.00")
    set_time("2100-04-01T09:00Z")
    home.delete(f"/transactions/{row['id']}", confirm=True)

    def found(**filters):
        return [change["summary"].split(" on ")[0] for change in home.items("/changes", limit=1, **filters)]

    assert found(actor="night owl") == ["Added -1.00"]
    assert found(start_date="2100-03-31", end_date="2100-03-31") == ["Added -2.00", "Added -1.00"]
    assert found(transaction_id=row["id"]) == ["Deleted -1.00", "Added -1.00"]
    assert "Night owl" in home.refuses(404, "GET", "/changes", actor="owl")


def test_a_rule_is_named_for_what_it_set_and_not_for_what_the_caller_did(home, set_time):
    rule = add_rule(home, when("amount", "lt", 0), sets("category", "Food"), sets("notes", "by rule"))
    home.add("-5.00", "Fun")
    assert rules_in(home) == [(rule["id"], ["notes"], 1)]
    home.add("-6.00", "Fun", notes="mine")
    assert rules_in(home) == []
    assert [change["rules_acted"] for change in home.items("/changes")[:2]] == [False, True]

    (change,) = home.items("/changes", actor="Rules")
    assert home.get(f"/changes/{change['id']}")["rules"][0]["rule"] == rule["description"]
    home.delete(f"/rules/{rule['id']}", confirm=True)
    assert home.get(f"/changes/{change['id']}")["rules"][0]["rule"] is None
    set_time("2200-01-01T12:00Z")
    erase_history(home.user.caller, home.id, "today")
    home.refuses(404, "GET", "/changes", actor="Rules")


@pytest.mark.parametrize("bakeries", [2, 301], ids=["logged", "in bulk"])
def test_each_imported_transaction_knows_the_rules_that_acted_on_it(home, bakeries):
    files = add_rule(home, when("imported_payee", "is", "BAKERY"), sets("category", "Food"), sets("payee_name", "Bea"))
    splits = add_rule(home, when("imported_payee", "is", "MALL"), share(1, "fixed-percent", 50), share(2, "remainder"))
    rows = [f"2026-03-10,BAKERY,-{number + 1}.00" for number in range(bakeries)]
    text = "\n".join(["Date,Payee,Amount", *rows, "2026-03-20,MALL,-8.00", "2026-03-21,OTHER,-9.00"])
    home.post("/accounts/Checking/statements", text=text)
    other, mall = home.get("/transactions", limit=2)["items"]
    assert rules_in(home) == [(files["id"], ["category", "payee"], bakeries), (splits["id"], ["lines"], 1)]
    assert rules_in(home, transaction_id=mall["id"]) == [(splits["id"], ["lines"], 1)]
    assert rules_in(home, transaction_id=other["id"]) == []


def test_a_rule_that_deletes_a_stored_transaction_is_named(home):
    home.add("-5.00")
    rule = add_rule(home, when("amount", "lt", 0), sets("notes", "gone"), {"op": "delete-transaction"})
    home.post("/rules/run", overwrite=True, confirm=True)
    assert rules_in(home) == [(rule["id"], ["deleted"], 1)]
