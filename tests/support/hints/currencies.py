HINTS = {
    "set_rate": lambda samples, fields: {"currency": "CHF", "rate": samples.choose(["1.1", "1.2"])},
    "delete_rate": lambda samples, fields: {"currency": "CHF", "date": "2026-01-20"},
    "list_rates": lambda samples, fields: {"currency": "CHF", "cursor": "2026-12-31CHF"},
    "revalue_account": lambda samples, fields: {"account": "Francs"},
}


def furnish(home):
    home.post("/accounts", name="Francs", currency="CHF")
    home.put("/rates/CHF/today", rate="1.05")
    home.put("/rates/CHF/2026-01-20", rate="1.04")
    home.add("100.00", date="today", account="Francs", budget_amount="100.00")
