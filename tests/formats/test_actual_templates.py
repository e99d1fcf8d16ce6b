import json

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold
from tests.support.planning import targets

FIELDS = ("kind", "amount", "cap", "due_date", "repeat_months")
EVERY_MONTH = {"type": "periodic", "amount": 40, "period": {"period": "month", "amount": 1}, "starting": "2025-01-01"}
LIMIT = {"type": "limit", "amount": 80.5, "hold": True, "period": "monthly", "priority": None}

CARRIED = [
    ("#template 50", ("monthly", "50.00")),
    ("Groceries and soap\n- #template $72.99\r\n#template  10", ("monthly", "82.99")),
    ("#template 50 up to €300 hold", ("monthly", "50.00", "300.00")),
    ("#template UP TO 150 hold", ("refill", "150.00")),
    ("#template 25 repeat every month starting 2025-01-06", ("monthly", "25.00")),
    ("#template 500 by 2027-02", ("by_date", "500.00", None, "2027-02-28")),
    ("#template 500 by 2020-12 repeat every year", ("by_date", "500.00", None, "2020-12-31", 12)),
    ("#template 500 by 2026-12 repeat every 6 months", ("by_date", "500.00", None, "2026-12-31", 6)),
    ("#template 500 by 2026-12 repeat every 2 years", ("by_date", "500.00", None, "2026-12-31", 24)),
    ([{"type": "simple", "monthly": 19.99, "limit": None, "priority": 0}], ("monthly", "19.99")),
    ([EVERY_MONTH, LIMIT], ("monthly", "40.00", "80.50")),
    ([{"type": "refill"}, LIMIT], ("refill", "80.50")),
    ([{"type": "by", "amount": 9, "month": "2026-06", "annual": True}], ("by_date", "9.00", None, "2026-06-30", 12)),
]
LEFT_OUT = [
    "#template 10% of available funds",
    "#template 10% of Food",
    "#template 150% of all income",
    "#template 10% of all income\n#template 20",
    "#template 20 up to 5 per day",
    "#template 10 repeat every week starting 2025-02-30",
    "#template 10 repeat every week starting 2099-01-04",
    "#template 10 repeat every 2 weeks starting 2025-01-04",
    "#template 10 repeat every 2 months starting 2025-01-04",
    "#template 10 repeat every month starting 2099-01-04",
    "#template 500 by 2026-12 spend from 2026-10",
    "#template 500 by 2026-13",
    "#template 500 by 2026-12\n#template 20",
    "#template 50\n#template average 3 months",
    "#template schedule Rent [increase 5%]",
    "#template -5",
    "#template 0",
    "#template 1,000",
    "#goal 5000",
    [LIMIT],
    [{"type": "refill"}, LIMIT | {"period": "weekly"}],
    [{"type": "simple", "monthly": "much"}],
    {"not": "a list"},
]


def export_with(templates):
    export = ActualExport.household()
    for number, template in enumerate(templates):
        if isinstance(template, str):
            export.insert("notes", id=export.category(f"No {number}"), note=template)
        else:
            export.category(f"No {number}", goal_def=json.dumps(template))
    return export


def aims(home):
    found = home.get("/months/2026-06/targets")["items"]
    return {one["category"]: tuple(one[name] for name in FIELDS) for one in found}


@pytest.fixture(autouse=True)
def _june(set_time):
    set_time("2026-06-15T12:00Z")


def test_simple_templates_become_targets(user):
    home = ImportedHousehold(user, export_with(template for template, _ in CARRIED))
    assert aims(home) == {f"No {at}": (*aim, None, None, None)[:5] for at, (_, aim) in enumerate(CARRIED)}
    assert (home.remarks, home.report["counts"]["targets"]) == ({}, len(CARRIED))


def test_weekly_and_percent_templates_ask_what_actual_would(user):
    june = {
        "#template 10 repeat every week starting 2025-01-06": "50.00",
        "#template 10 repeat every week starting 2025-01-04 up to 35 hold": "35.00",
        "#template up to 100 per week starting 2024-10-08 hold": "500.00",
        "#template up to 5 per day hold": "150.00",
        "#template 10% of all income": "200.00",
        "#template 2.5% of previous salary": "25.00",
    }
    stored = [
        [EVERY_MONTH | {"period": {"period": "week", "amount": 1}}],
        [{"type": "percentage", "percent": 7.1, "previous": False, "category": "Salary"}],
    ]
    home = ImportedHousehold(user, export_with([*june, *stored]))
    home.add("1000.00", "Salary", "2026-05-25")
    home.add("2000.00", "Salary", "2026-06-10")
    asked = [*june.values(), "160.00", "142.00"]
    assert (targets(home, month="2026-06"), home.remarks) == ({f"No {at}": one for at, one in enumerate(asked)}, {})


def test_other_templates_are_named_and_never_carried_in_part(user):
    home = ImportedHousehold(user, export_with(LEFT_OUT))
    assert (aims(home), home.remarks) == ({}, {"template_left_out": len(LEFT_OUT)})
    assert home.report["remarks"][0]["examples"][0] == '"No 0": "#template 10% of available funds"'


def test_what_a_target_does_otherwise_is_warned_of(user):
    export = export_with(["#template-2 50", "#template up to 150", "#template 1.5"])
    export.insert("notes", id="Salary", note="#template 3000")
    home = ImportedHousehold(user, export, currency="JPY", whole_units=True)
    assert {name: aim[:2] for name, aim in aims(home).items()} == {"No 0": ("monthly", "50"), "No 1": ("refill", "150")}
    assert home.remarks == {"template_simplified": 2, "template_amount": 1, "template_for_income": 1}


def test_notes_win_unless_the_templates_were_set_in_the_editor(user):
    export = ActualExport.household()
    for category in ("Food", "Home", "Fun"):
        export.update("categories", category, goal_def='[{"type": "simple", "monthly": 1}]')
    for category in ("Food", "Home"):
        export.insert("notes", id=category, note="#template 2")
    export.statements += [
        """ALTER TABLE categories ADD COLUMN template_settings TEXT DEFAULT '{"source": "notes"}'""",
        """UPDATE categories SET template_settings = '{"source": "ui"}' WHERE id = 'Home'""",
    ]
    assert {name: aim[1] for name, aim in aims(ImportedHousehold(user, export)).items()} == {
        "Food": "2.00",
        "Home": "1.00",
    }


def test_a_schedule_template_covers_the_schedule_that_it_names(user):
    export = ActualExport.household()
    conditions = [
        {"field": "date", "op": "is", "value": {"start": "2026-06-20", "frequency": "monthly"}},
        {"field": "amount", "op": "is", "value": -90000},
        {"field": "account", "op": "is", "value": "Checking"},
    ]
    export.insert(
        "schedules", name="Rent", rule=export.insert("rules", conditions=json.dumps(conditions), actions="[]")
    )
    export.insert("notes", id="Home", note="#template schedule Rent")
    export.insert("notes", id="Fun", note="#template schedule Gone")
    home = ImportedHousehold(user, export)
    assert [(one["category"], one["asks"]) for one in home.get("/months/2026-06/targets")["items"]] == [
        ("Home", "900.00")
    ]
    assert home.remarks == {"schedule_given_category": 1, "template_schedule": 1}
