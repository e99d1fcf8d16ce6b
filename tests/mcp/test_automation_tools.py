import re

from jsonschema import Draft202012Validator

from tests.support.automation import add_schedule, monthly

CINEMA = {
    "condition_field": "imported_payee",
    "condition_op": "contains",
    "condition_value": "cinema",
    "action_field": "category",
    "action_value": "Fun",
}


def category_of(agent, payee, amount=-9):
    return agent.data("create_transaction", account="Checking", amount=amount, payee=payee)["lines"][0]["category"]


def test_a_rule_catches_a_shops_first_charge_and_is_deleted_by_the_id_in_the_text(agent):
    agent.text("create_rule", **CINEMA)
    assert category_of(agent, "CINEMA 0042") == "Fun"
    text = agent.text("get_rules")
    assert 'set category to "Fun"' in text
    rule_id = re.match(r"\w+", text)[0]
    assert "Nothing was deleted" in agent.error("delete_rule", rule_id=rule_id)
    agent.text("delete_rule", rule_id=rule_id, confirm=True)
    assert "There is no rule" in agent.error("delete_rule", rule_id=rule_id, confirm=True)


def test_lists_numbers_and_parts_of_names_fit_the_schema_and_work(agent, home):
    home.post("/payees", name="Corner Bakery")
    schema = Draft202012Validator(agent.tools()["create_rule"].input_schema)
    cases = [
        ("payee", "oneOf", ["corner bakery"], "Corner Bakery", -1),
        ("payee", "contains", "Mill", "Old Mill", -2),
        ("amount", "is", -19.99, "Kiosk", -19.99),
        ("amount", "isbetween", [-40.1, -30], "Kiosk", -40.1),
    ]
    for field, op, value, payee, amount in cases:
        arguments = CINEMA | {"condition_field": field, "condition_op": op, "condition_value": value}
        schema.validate(arguments)
        agent.text("create_rule", **arguments)
        assert category_of(agent, payee, amount) == "Fun"
    assert category_of(agent, "Kiosk") is None
    assert 'payee oneOf ["Corner Bakery"]' in agent.text("get_rules")


def test_a_rule_that_cannot_fire_is_refused(agent):
    assert "Nowhere" in agent.error("create_rule", **CINEMA | {"action_value": "Nowhere"})
    assert "no payee" in agent.error("create_rule", **CINEMA | {"action_field": "payee"})
    assert "no operator" in agent.error("create_rule", **CINEMA | {"condition_field": "notes", "condition_op": "oneOf"})
    assert "empty" in agent.error("create_rule", **CINEMA | {"condition_value": ""})
    assert agent.text("get_rules") == "There is no rule yet."


def test_schedules_say_what_is_next_and_whether_the_last_was_paid(home, set_time):
    set_time("2026-03-10T12:00Z")
    add_schedule(home)
    add_schedule(home, name="Water", amount=-30, approximate=True, recurrence=monthly("2026-03-12"))
    home.post("/schedules/Rent/post")
    set_time("2026-03-20T12:00Z")
    with home.agent("read", toolset="chat") as agent:
        assert {"get_schedules", "get_rules"} & agent.tools().keys() == {"get_schedules"}
        water, rent = agent.text("get_schedules").splitlines()
    assert '"Water" -30.00 (-32.25 to -27.75) in "Checking" payee "Landlord"' in water
    assert "next 2026-03-12 missed" in water
    assert rent.endswith("every month from 2026-03-15; next 2026-04-15 upcoming; last 2026-03-15 paid")


def test_a_new_rule_is_previewed_and_then_run_over_stored_transactions(home, agent):
    home.add("-9.00", payee="Cinema 1")
    home.add("-4.00", "Food", payee="Cinema 2")
    rule_id = agent.data("create_rule", **CINEMA)["id"]
    assert "matched 2, changed 1" in agent.text("run_rules", rule_id=rule_id, dry_run=True)
    assert home.envelopes("spent") == {"Food": "-4.00"}
    agent.text("run_rules", rule_id=rule_id)
    assert home.envelopes("spent") == {"Food": "-4.00", "Fun": "-9.00"}


def test_missed_dates_are_posted_or_skipped(home, agent, set_time):
    set_time("2026-03-10T12:00Z")
    add_schedule(home)
    set_time("2026-04-20T12:00Z")
    assert "2026-03-15" in agent.text("post_schedule", schedule="Rent")
    assert "next 2026-05-15 upcoming; last 2026-04-15 skipped" in agent.text("skip_schedule", schedule="rent")
    assert len(home.rows()) == 1


def test_rules_follow_a_tag_that_is_renamed_or_merged(home):
    for name in ("#trip", "journeys"):
        home.post("/tags", name=name)
    rule = home.post(
        "/rules",
        conditions=[{"field": "notes", "op": "hasAnyTag", "value": "#Trip #tripod"}],
        actions=[{"field": "category", "value": "Fun"}, {"op": "append-notes", "value": " #trip"}],
    )
    assert rule["id"] in home.refuses(422, "PATCH", "/tags/trip", name="road trip")
    home.patch("/tags/trip", name="travel")
    home.post("/tags/travel/merge", into="journeys")
    assert home.get(f"/rules/{rule['id']}")["conditions"][0]["value"] == "#journeys #tripod"
    row = home.add("-3.00", tags=["journeys"], notes="Ferry")
    assert (row["lines"][0]["category"], row["notes"]) == ("Fun", "Ferry #journeys")
    assert [tag["name"] for tag in home.items("/tags")] == ["journeys"]
