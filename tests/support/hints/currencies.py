HINTS = {
    "set_rate": lambda samples, fields: {"currency": "CHF", "rate": samples.choose(["1.1", "1.2"])},
    "revalue_account": lambda samples, fields: {"account": "Francs"},
}


def furnish(home):
    home.post("/accounts", name="Francs", currency="CHF")
    home.put("/rates/CHF/today", rate="1.05")
    home.add("100.00", date="today", account="Francs", budget_amount="100.00")
