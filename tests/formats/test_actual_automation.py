"""Rules and schedules in an export go on working here."""

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold
from tests.support.automation import categorized_amounts, export_rule, export_schedule, monthly, when


@pytest.fixture
def export(set_time):
    set_time("2026-06-20T12:00Z")
    export = ActualExport.household()
    export.payee("Landlord")
    return export


def sets(field, value, **options):
    return {"op": "set", "field": field, "value": value, "options": options}


def descriptions(home):
    return [one["description"] for one in home.items("/rules")]


def test_rules_run_in_their_order_with_merged_ids_followed(user, export):
    export.insert("payee_mapping", id="merged", targetId="Landlord")
    export.insert("category_mapping", id="deleted", transferId="Home")
    shares = [
        {"op": "set-split-amount", "value": -500, "options": {"splitIndex": 1, "method": "fixed-amount"}},
        sets("description", "to Savings", splitIndex=1),
        {"op": "set-split-amount", "value": 12.5, "options": {"splitIndex": 2, "method": "fixed-percent"}},
        sets("category", "Food", splitIndex=2),
    ]
    export_rule(export, [when("amount", "isbetween", {"num1": 9000, "num2": 100}, options={"outflow": True})], *shares)
    export_rule(export, [when("description", "oneOf", ["merged", "Landlord"])], sets("category", "deleted"))
    export_rule(
        export, [when("imported_description", "matches", r"^flat \D")], sets("description", "merged"), stage="pre"
    )
    export_rule(export, [when("amount", "lt", 0)], sets("notes", "deleted rule"), tombstone=1)
    home = ImportedHousehold(user, export)
    row = home.add("-85", payee="FLAT B")
    assert (row["payee"], row["notes"], home.report["counts"]["rules"], home.remarks) == ("Landlord", None, 3, {})
    assert categorized_amounts(row) == [("-5.00", None), ("-10.00", "Food"), ("-70.00", "Home")]


def test_what_does_not_run_is_named_on_the_rule_and_in_the_report(user, export):
    export_rule(export, [when("amount", "lt", 0)], sets("notes", "", template="{{date}}"), sets("category", "Fun"))
    export_rule(export, [when("notes", "matches", "(?!a)")], sets("amount", 0, formula="=amount*2"))
    home = ImportedHousehold(user, export)
    warnings = [warning for one in home.items("/rules") for warning in one["warnings"]]
    (remark,) = home.report["remarks"]
    assert sorted(remark["examples"]) == sorted(warnings)
    assert (len(warnings), warnings[-1]) == (3, 'The template "{{date}}" is not run, so it does not set notes.')
    row = home.add("-1")
    assert (row["notes"], categorized_amounts(row)) == (None, [("-1.00", "Fun")])


def test_a_rule_that_is_broken_or_would_match_more_is_left_out(user, export):
    fun, spending = sets("category", "Fun"), when("amount", "lt", 0)
    unreadable = [when("notes", "contains", ""), when("notes", "is", "a\0"), when("notes", "is", "\ud800"), 7]
    unreadable += [when("amount", "is", 1.5), when("date", "gt", "2026-02-30"), when("saved", "is", "x")]
    for condition in unreadable:
        export_rule(export, [condition], fun)
    for action in (sets("acct", None), sets("date", "2026-01-01", splitIndex=1), sets("notes", "x", splitIndex=10**9)):
        export_rule(export, [spending], action)
    export.insert("rules", conditions="[" * 100_000, actions="[]")
    export_rule(export, [spending, when("description", "is", "gone")], fun)
    export_rule(export, [], fun)
    export_rule(export, [when("amount", "is", 10**15)], fun)
    export_rule(export, [spending, when("acct", "is", "gone")], fun, conditions_op="or")
    home = ImportedHousehold(user, export)
    assert descriptions(home) == ['if amount lt 0.00, then set category to "Fun"']
    assert home.remarks == {"rule_unreadable": 11, "rule_left_out": 2, "automation_amount": 1, "rule_narrowed": 1}


def test_schedules_keep_their_dates_amounts_and_further_actions(user, export):
    second_fridays = monthly(
        "2026-01-01", patterns=[{"type": "FR", "value": 2}], endMode="on_date", endDate="2027-01-01"
    )
    then = [sets("category", "Home"), sets("cleared", True)]
    export_schedule(
        export, None, second_fridays, ("isbetween", {"num1": -1001, "num2": -3000}), next_date=20260710, then=then
    )
    moved = monthly("2026-01-27", skipWeekend=True, weekendSolveMode="before")
    export_schedule(export, "Saving", moved, ("isapprox", -2000), payee="to Savings", next_date=20260626)
    export_schedule(export, "Deposit", "2026-01-05", completed=1)
    export_schedule(export, "Never", monthly("2026-01-01", patterns=[{"type": "MO", "value": 9}]))
    home = ImportedHousehold(user, export)
    shown = ("name", "payee", "category", "amount", "min_amount", "next_date")
    assert [tuple(map(one.get, shown)) for one in home.items("/schedules")] == [
        ("Saving", "Savings", None, "-20.00", "-21.50", "2026-06-26"),
        ("Landlord", "Landlord", "Home", "-20.00", "-30.00", "2026-07-10"),
        ("Deposit", "Landlord", None, "-900.00", "-900.00", None),
    ]
    assert descriptions(home) == ['if schedule is "Landlord", then set cleared to true']
    assert (home.report["counts"]["schedules"], home.remarks) == (3, {"schedule_unreadable": 1})
    assert home.add("-12", payee="Landlord", date="2026-07-11")["cleared"] is True


def test_payments_stay_linked_and_a_late_one_pays_the_next_date(user, export):
    rent = export_schedule(export, "Rent", monthly("2026-01-15"), next_date=20260515)
    for date, linked in ((20260416, rent), (20260416, rent), (20260605, rent), (20260606, "gone")):
        export.add(-90000, date=date, schedule=linked)
    home = ImportedHousehold(user, export)
    assert [(row["schedule"], row["due_date"]) for row in reversed(home.rows())] == [
        ("Rent", "2026-04-15"),
        ("Rent", None),
        ("Rent", "2026-05-15"),
        (None, None),
    ]
    assert home.get("/schedules/Rent")["next_date"] == "2026-06-15"


def test_amounts_are_scaled_like_the_transactions(user, export):
    export_rule(export, [when("amount", "gt", 150000)], sets("category", "Salary"))
    export_schedule(export, "Rent", monthly("2026-01-15"))
    home = ImportedHousehold(user, export, currency="JPY")
    assert descriptions(home) == ['if amount gt 1500, then set category to "Salary"']
    assert home.get("/schedules/Rent")["amount"] == "-900"
