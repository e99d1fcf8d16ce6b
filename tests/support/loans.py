"""A loan, its payments, and taking changes back."""


def add_loan(home, name="Car", owed="10000.00", rate="6", payment="500.00", start="2026-01-01", **more):
    fields = {"starting_balance": f"-{owed}", "starting_date": start, "interest_rate": rate, "payment": payment}
    return home.post("/accounts", name=name, **{"kind": "loan"} | fields | more)


def pay(home, day, amount="500.00", account="Car", category="Home", **more):
    """`day` is as in "03-05", in 2026."""
    fields = {"amount": amount, "date": f"2026-{day}", "category": category, "allow_duplicate": True}
    return home.post("/transfers", from_account="Checking", to_account=account, **fields, **more)


def last_change(home):
    return home.get("/changes", limit=1)["items"][0]["id"]


def undo(home, change_id=None):
    """Returns the id of the undo."""
    undone = home.post(f"/changes/{change_id or last_change(home)}/undo")
    assert home.faults() == []
    return undone["id"]


def remove(home, transaction):
    home.delete(f"/transactions/{transaction['id']}", confirm=True)
