from pursefold.store.tables.ledger import Category

RULE = {
    "conditions": [{"field": "account", "op": "is", "value": "Checking"}],
    "actions": [{"field": "notes", "value": "Seen"}],
}

HINTS = {
    "create_rule": lambda samples, fields: RULE,
    "create_simple_rule": lambda samples, fields: {
        "condition_field": "notes",
        "condition_op": "contains",
        "action_field": "category",
        "action_value": samples.ids(Category)[0],
    },
    "create_schedule": lambda samples, fields: {"amount": "-7.25"},
}


def furnish(home):
    home.post("/rules", **RULE)
    recurrence = {"start": "2026-03-31", "frequency": "monthly"}
    home.post("/schedules", name="Rent", account="Checking", payee="Market", amount="-90.00", recurrence=recurrence)
