import json

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold

USUAL = {"date_range": "All time", "mode": "total", "group_by": "Category", "balance_type": "Payment"}


def where(field, op, value, **options):
    return {"conditions": json.dumps([{"field": field, "op": op, "value": value, "options": options}])}


@pytest.fixture
def export():
    export = ActualExport.household()
    export.account("Pension", offbudget=1)
    export.payee("Shop")
    export.add(-1200, "Food", description="Shop", notes="#trip")
    export.add(-300, "Fun")
    return export


def test_those_that_fit_come_over(user, export):
    over_time = {"mode": "time", "interval": "Yearly", "graph_type": "StackedBarGraph", "group_by": "Payee"}
    wanted = {
        "Before": ({"date_range": "Last 3 months"}, {"period": "last 3 whole months"}),
        "Up to now": ({"date_range": "Last 6 months", "include_current": 1}, {"period": "last 7 months"}),
        "Fixed": (
            {"date_static": 1, "start_date": "2026-01", "end_date": "2026-03"},
            {"start_date": "2026-01", "end_date": "2026-03"},
        ),
        "Stack": (over_time, {"group_by": "payee", "step": "year", "chart": "stacked"}),
        "Pay": (
            {"group_by": "Interval", "graph_type": "AreaGraph", "balance_type": "Deposit"},
            {"group_by": "month", "measure": "income", "chart": "lines"},
        ),
        "Large": (where("amount", "gt", 1000, outflow=True), {"max_amount": "-10.01"}),
        "Ticked": (where("category", "oneOf", ["Food", "Home", "Fun", "Salary"]), {}),
    }
    totals = {
        "Group": (where("category", "oneOf", ["Food", "Home", "Fun"]), "-15.00"),
        "One": (where("category", "oneOf", ["Fun"]), "-3.00"),
        "Shop": (where("payee", "is", "Shop"), "-12.00"),
        "Tag": (where("notes", "hasTags", "#trip"), "-12.00"),
    }
    for name, (columns, _) in (wanted | totals).items():
        export.insert("custom_reports", name=name, **USUAL | columns)
    export.insert("custom_reports", name="Deleted", tombstone=1, **USUAL)
    home = ImportedHousehold(user, export)
    assert home.remarks == {"report_kept": len(wanted | totals)}
    queries = {one["name"]: one["query"] for one in home.items("/saved-reports")}
    assert {name: queries[name] for name in wanted} == {name: query for name, (_, query) in wanted.items()}
    for name, (_, total) in totals.items():
        assert home.get("/reports/query", saved=name)["total"] == total, name


def test_each_that_does_not_fit_is_named_with_the_reason(user, export):
    misfits = {
        "off-budget accounts": {"show_offbudget": 1},
        "counts off-budget": where("account", "is", "Pension"),
        "by day": {"group_by": "Interval", "interval": "Daily"},
        "several categories": where("category", "oneOf", ["Food", "Fun"]),
        "filter on payee": where("payee", "isNot", "Shop"),
        "that is gone": where("payee", "is", "Nobody"),
        "unknown here": {"conditions": "["},
        "setting": {"selected_categories": "[1]"},
        "budgeted to categories": {"balance_type": "Budgeted", "group_by": "Payee"},
    }
    for number, columns in enumerate(misfits.values()):
        export.insert("custom_reports", name=f"Report {number}", **USUAL | columns)
    home = ImportedHousehold(user, export)
    named = sorted(example for remark in home.report["remarks"] for example in remark["examples"])
    assert [reason in example for reason, example in zip(misfits, named, strict=True)] == [True] * len(misfits)
    assert home.items("/saved-reports") == []
