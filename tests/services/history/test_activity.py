"""Reading the change log."""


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
