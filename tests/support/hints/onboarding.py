def a_first_budget(samples, fields):
    hints = {
        "payees": [{"payee": "Market", "category": "Fun"}],
        "categories": [{"category": "Food", "target": "90.00", "budgeted": "85.00"}],
        "schedules": [],
    }
    return {name: hint for name, hint in hints.items() if name in fields}


HINTS = {"accept_first_budget": a_first_budget}
