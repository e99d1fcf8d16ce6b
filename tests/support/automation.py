"""Short ways to write rules and schedules over REST."""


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


def filing(row):
    return [(line["amount"], line["category"]) for line in row["lines"]]
