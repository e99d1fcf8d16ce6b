"""Short ways to write rules and schedules over REST, and into an `ActualExport`."""

import json


def when(field, op, value, **more):
    return {"field": field, "op": op, "value": value, **more}


def sets(field, value, **more):
    return {"field": field, "value": value, **more}


def share(line, method, value=None):
    return {"op": "set-split-amount", "line": line, "method": method, "value": value}


def add_rule(home, conditions, *actions, **more):
    conditions = conditions if isinstance(conditions, list) else [conditions]
    return home.post("/rules", conditions=conditions, actions=list(actions), **more)


def monthly(start, **more):
    return {"start": start, "frequency": "monthly", **more}


RENT = {
    "name": "Rent",
    "account": "Checking",
    "payee": "Landlord",
    "category": "Home",
    "amount": "-900",
    "recurrence": monthly("2026-03-15"),
}


def add_schedule(home, **changes):
    return home.post("/schedules", **RENT | changes)


def categorized_amounts(row):
    return [(line["amount"], line["category"]) for line in row["lines"]]


def export_rule(export, conditions, *actions, **columns):
    return export.insert("rules", conditions=json.dumps(conditions), actions=json.dumps(actions), **columns)


def export_schedule(
    export, name, date, amount=("is", -90000), *, payee="Landlord", next_date=20260615, then=(), **columns
):
    conditions = [when("description", "is", payee), when("acct", "is", "Checking")]
    conditions += [when("date", "isapprox", date), when("amount", *amount)]
    id_ = export.insert("schedules", name=name, **columns)
    export.update("schedules", id_, rule=export_rule(export, conditions, {"op": "link-schedule", "value": id_}, *then))
    export.insert("schedules_next_date", schedule_id=id_, base_next_date=next_date, base_next_date_ts=1)
    return id_
