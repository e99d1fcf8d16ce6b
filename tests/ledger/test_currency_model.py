"""Whatever is done to accounts in three currencies, the budget equals the accounts, and an undo restores it."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

DECIMALS = {"Checking": 2, "Savings": 2, "Yen": 0, "Wallet": 0, "Dinars": 3}


class Traveller:
    def __init__(self, home, seed):
        self.home, self.random = home, Random(seed)

    def day(self):
        return str(date(2026, 2, 1) + timedelta(self.random.randrange(37)))

    def size(self, account):
        return Decimal(self.random.randrange(1, 30_000)).scaleb(-DECIMALS[account])

    def transaction(self):
        return self.random.choice(self.home.rows() or [self.spend().json()])

    def edit(self, transaction, **fields):
        return self.home.send("PATCH", f"/transactions/{transaction['id']}", **fields)

    def spend(self):
        account = self.random.choice(list(DECIMALS))
        amount = str(-self.size(account))
        return self.home.send("POST", "/transactions", account=account, amount=amount, date=self.day(), category="Food")

    def transfer(self):
        source, target = self.random.sample(list(DECIMALS), 2)
        more = self.random.choice([{}, {"to_amount": str(self.size(target))}])
        more |= self.random.choice([{}, {"fee": str(self.size(source)), "fee_category": "Fun"}])
        fields = {"from_account": source, "to_account": target, "amount": str(self.size(source)), "date": self.day()}
        return self.home.send("POST", "/transfers", **fields, **more)

    def empty(self):
        account = self.random.choice(["Yen", "Dinars"])
        amount = str(-Decimal(self.home.balances()[account]))
        return self.home.send("POST", "/transactions", account=account, amount=amount, category="Home")

    def correct(self):
        one = self.transaction()
        return self.edit(one, amount=str(self.size(one["account"]) * self.random.choice([-1, -1, 1])))

    def reprice(self):
        one = self.transaction()
        return self.edit(one, budget_amount=str(self.size("Checking").copy_sign(Decimal(one["amount"]))))

    def split(self):
        one = self.transaction()
        part = self.size(one["account"])
        lines = [
            {"amount": str(part), "category": "Fun"},
            {"amount": str(Decimal(one["amount"]) - part), "category": "Food"},
        ]
        return self.edit(one, lines=lines)

    def move(self):
        account = self.random.choice(list(DECIMALS))
        return self.edit(self.transaction(), account=account, amount=str(-self.size(account)))

    def readdress(self):
        return self.edit(self.transaction(), payee=self.random.choice([*DECIMALS, "Shop"]))

    def delete(self):
        return self.home.send("DELETE", f"/transactions/{self.transaction()['id']}", confirm=True)

    def revalue(self):
        return self.home.send("POST", f"/accounts/{self.random.choice(['Yen', 'Dinars'])}/revalue")

    def set_rate(self):
        return self.home.send("PUT", f"/rates/JPY/{self.day()}", rate=f"0.00{self.random.randrange(50, 90)}")

    def step(self):
        steps = [self.spend, self.transfer, self.transfer, self.empty, self.correct, self.reprice, self.split]
        return self.random.choice([*steps, self.move, self.readdress, self.delete, self.revalue, self.set_rate])()


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_currencies_edits_and_undos(home, tenth_of_march, seed):
    for name, currency, rate in (("Yen", "JPY", "0.0067"), ("Wallet", "JPY", "0.0067"), ("Dinars", "KWD", "3.2512")):
        for day in ("2026-02-01", "2026-02-14", "2026-02-28"):
            home.put(f"/rates/{currency}/{day}", rate=rate)
        home.post("/accounts", name=name, currency=currency, starting_balance="900", starting_date="2026-02-01")
    traveller = Traveller(home, seed)
    for _ in range(40):
        before, latest = home.rows(), home.get("/changes", limit=1)["items"]
        reply = traveller.step()
        assert reply.status_code in (200, 201, 409, 422), reply.text
        if traveller.random.random() < 0.3 and (made := home.get("/changes", limit=1)["items"]) != latest:
            home.post(f"/changes/{made[0]['id']}/undo")
            assert home.rows() == before, made[0]["summary"]

        transactions, month, accounts = home.rows(), home.month(), home.items("/accounts")
        lines = [line for one in transactions if not one["revaluation"] for line in one["lines"]]
        uncategorized = sum(Decimal(one["budget_amount"]) for one in lines if not one["category"])
        in_budget = Decimal(month["to_budget"]) + Decimal(month["balance"]) + uncategorized
        assert sum(Decimal(one["booked_value"]) for one in accounts) == in_budget
        assert not any(Decimal(one["booked_value"]) for one in accounts if not Decimal(one["balance"]))
        assert home.faults() == []
