"""A household in dollars that also has accounts in yen (no decimals), dinars (three) and euros."""

RATES = {"Yen": ("JPY", "0.0067"), "Dinars": ("KWD", "3.25"), "Euros": ("EUR", "1.10")}


def set_rate(home, currency, day, rate):
    home.put(f"/rates/{currency}/{day}", rate=rate)


def open_abroad(home, *names, day="2026-03-01"):
    """Each with a rate for that day, if there is one."""
    for name in names or RATES:
        currency, rate = RATES[name]
        home.post("/accounts", name=name, currency=currency)
        if day:
            set_rate(home, currency, day, rate)


def both_amounts(home, account):
    """Oldest first, each in the account's currency and the budget's."""
    return [(row["amount"], row["budget_amount"]) for row in reversed(home.rows(account=account))]
