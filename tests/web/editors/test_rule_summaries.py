"""What the Activity page says of rules: no field name, id or ISO date."""

from tests.support.automation import add_rule, sets, share, when


def test_people_read_a_rule_in_the_editors_words(home, pages):
    conditions = [when("imported_payee", "doesNotContain", "MKT"), when("date", "gte", "2026-01-31")]
    add_rule(home, conditions, share(1, "fixed-percent", "12.5"), sets("category", "Fun", line=1))
    assert 'if imported_payee doesNotContain "MKT" and date gte "2026-01-31"' in home.items("/changes")[0]["summary"]
    shown = pages.text("/activity")
    for words in ("text from the bank does not contain", "date is on or after 31 Jan 2026", "off 12.5% on line 1"):
        assert words in shown


def test_only_programs_get_the_ids_of_the_rules_that_a_delete_takes_along(home, pages):
    rule = add_rule(home, when("notes", "contains", "film"), sets("category", "Fun"))
    home.delete("/categories/Fun", confirm=True, confirm_name="Fun")
    assert home.items("/changes")[0]["summary"].endswith(f", deleting 1 rule ({rule['id']})")
    shown = pages.text("/activity")
    assert "deleting 1 rule" in shown
    assert rule["id"] not in shown
