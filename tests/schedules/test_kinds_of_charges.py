import pytest

from tests.support.automation import add_schedule, monthly


@pytest.fixture(autouse=True)
def _tenth_of_march(set_time):
    set_time("2026-03-10T12:00Z")


def pay_monthly(home, payee, amount, category=None):
    for month in ("2026-01", "2026-02", "2026-03"):
        home.add(amount, category, f"{month}-02", payee=payee)


def kinds(home, **query):
    return {one["payee"]: one["kind"] for one in home.items("/repeating-charges", **query)}


@pytest.mark.parametrize(
    ("payee", "category", "amount", "kind"),
    [
        ("Netflix", "Bills", "-15.00", "subscription"),
        ("Quillo", "Subscriptions", "-400.00", "subscription"),
        ("Quillo", None, "-9.00", "subscription"),
        ("Vodafone", None, "-9.00", "bill"),
        ("Quillo", "Electricity", "-40.00", "bill"),
        ("J Okafor", "Rent or mortgage", "-90.00", "bill"),
        ("J Okafor", None, "-900.00", "bill"),
        ("Elm Mortgage Insurance", "Insurance", "-40.00", "bill"),
        ("Elm Mortgage", "Rent or mortgage", "-900.00", "loan"),
        ("Elm Bank", "Student loan", "-60.00", "loan"),
        ("Elm Bank", "Car payment", "-60.00", "loan"),
    ],
)
def test_the_payee_the_category_or_else_the_size_tells_the_kind(home, payee, category, amount, kind):
    if category:
        home.post("/categories", name=category, group="Living")
    pay_monthly(home, payee, amount, category)
    assert kinds(home) == {payee: kind}


def test_each_kind_has_its_total_and_a_transfer_into_a_loan_account_is_a_loan(home):
    home.post("/accounts", name="Flat", kind="loan", starting_balance="-90000", starting_date="2025-12-01")
    pay_monthly(home, "Flat", "-800.00", "Home")
    pay_monthly(home, "Savings", "-200.00")
    pay_monthly(home, "Landlord", "-100.00", "Home")
    pay_monthly(home, "Spotify", "-10.00", "Fun")
    add_schedule(home, name="Repayment", payee="Flat", amount="-800", recurrence=monthly("2026-04-02"))
    found = home.get("/repeating-charges")
    assert [tuple(one.values()) for one in found["kinds"]] == [
        ("subscription", 1, "120.00"),
        ("bill", 1, "1200.00"),
        ("loan", 1, "9600.00"),
    ]
    assert (found["cost_a_year"], found["items"][0]["schedule"]) == ("10920.00", "Repayment")
    assert kinds(home, kind="subscription") == {"Spotify": "subscription"}
    assert kinds(home, payee=found["items"][0]["payee_id"]) == {"Flat": "loan"}
    assert "'subscription', 'bill' or 'loan'" in home.refuses(422, "GET", "/repeating-charges", kind="rent")
