"""Whatever is entered, imported, edited, deleted and undone, a loan's interest and a pension's value stay right."""

from decimal import ROUND_HALF_UP, Decimal
from random import Random

import pytest

from tests.support.loans import add_loan, last_change, pay, remove
from tests.support.statements import import_lines

MONTHS = ("01", "02", "03", "04")


def expected_interest(rows):
    """By month. The lender's where there is one, or else a month's on what was owed, for each month since the last."""
    owed, last, found = Decimal(0), 1, {}
    reported = {int(one["date"][5:7]): Decimal(one["amount"]) for one in rows if one["imported_payee"]}
    for month in range(1, 5):
        in_month = [one for one in rows if int(one["date"][5:7]) == month]
        owed -= sum(Decimal(one["amount"]) for one in in_month if one["starting_balance"])
        paid = sum(Decimal(one["amount"]) for one in in_month if one["payee"] == "Checking")
        if month in reported:
            found[month], last = reported[month], month
        elif paid:
            monthly = (owed / 200).quantize(Decimal("0.01"), ROUND_HALF_UP)
            found[month], last = -monthly * max(month - last, 1), month
        owed -= paid + found.get(month, 0)
    return found


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_interest_and_values_follow_any_sequence(home, set_time, seed):
    set_time("2026-06-20T12:00Z")
    add_loan(home)
    home.post("/accounts", name="Pension", kind="investment", starting_balance="900.00", starting_date="2026-01-01")
    chance, changes, values = Random(seed), [], {}

    def day():
        return f"{chance.choice(MONTHS)}-{chance.choice(['10', '12', '15'])}"

    def edit(action):
        if payments := home.rows(account="Checking"):
            action(chance.choice(payments))

    def update_value():
        amount = f"{chance.randint(1000, 3000)}.00"
        values[home.post("/accounts/Pension/value", value=amount, date=f"2026-{day()}")["id"]] = amount

    def undo():
        if changes:
            assert home.send("POST", f"/changes/{chance.choice(changes[-6:])}/undo").status_code in (200, 409)

    steps = [
        *[lambda: pay(home, day(), f"{chance.randint(3, 6)}00.00", chance.choice(["Car", "Car", "Pension"]))] * 3,
        lambda: import_lines(home, f"{(month := chance.choice(MONTHS))}-15,Interest,-46.{month}", account="Car"),
        lambda: edit(lambda one: home.patch(f"/transactions/{one['id']}", date=f"2026-{day()}", amount="-450.00")),
        lambda: edit(lambda one: remove(home, one)),
        *(update_value, undo, undo, undo),
    ]
    for _ in range(30):
        version = last_change(home)
        chance.choice(steps)()
        changes += {last_change(home)} - {version}
        rows = home.rows(account="Car")
        booked = sorted((int(one["date"][5:7]), Decimal(one["amount"])) for one in rows if one["payee"] == "Interest")
        assert booked == sorted(expected_interest(rows).items())
        pension = home.rows(account="Pension")
        at_days_end = {one["date"]: one["balance"] for one in reversed(pension)}
        gains = [one for one in pension if one["revaluation"]]
        assert [at_days_end[one["date"]] for one in gains] == [values[one["id"]] for one in gains]
    assert home.faults() == []
