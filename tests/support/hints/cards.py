HINTS = {
    "pay_card": lambda samples, fields: {"account": "Store card", "from_account": "Checking", "amount": "12.50"},
    "get_card_coverage": lambda samples, fields: {"account": "Store card"},
}


def furnish(home):
    home.post("/accounts", name="Store card", kind="credit_card", due_day=28)
