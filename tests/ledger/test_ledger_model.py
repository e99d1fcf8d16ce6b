"""Random operations, run on the real ledger and on a naive model that keeps no totals."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

MONTHS = [f"2025-{month:02}" for month in range(1, 9)]
ON_BUDGET = ["Checking", "Savings"]
ACCOUNTS = [*ON_BUDGET, "Loan"]
ENVELOPES = ["Food", "Home", "Fun"]

cents = st.integers(-50_000, 50_000)
months = st.sampled_from(["2025-01", "2025-02", "2025-03", "2025-06"])  # with a gap, which the fold jumps
days = st.builds(lambda month, day: date.fromisoformat(f"{month}-{day:02}"), months, st.sampled_from([1, 15, 28]))
envelopes = st.sampled_from(ENVELOPES)
categories = st.sampled_from([*ENVELOPES, "Salary", None])


def text(amount):
    return str(Decimal(amount).scaleb(-2))


@dataclass(eq=False)
class Line:
    transaction: str
    id: str
    account: str
    month: str
    amount: int
    category: str | None
    other: "Line | None" = None


class Ledger(RuleBasedStateMachine):
    def __init__(self, user):
        super().__init__()
        self.home = user.new_household()
        self.home.post("/accounts", name="Loan", off_budget=True)
        self.lines, self.budgeted, self.carrying, self.holds = [], {}, set(), {}

    @rule(
        account=st.sampled_from(ON_BUDGET),
        day=days,
        parts=st.lists(st.tuples(cents, categories), min_size=1, max_size=3),
    )
    def enter(self, account, day, parts):
        lines = [{"amount": text(amount), "category": category} for amount, category in parts]
        row = self.home.add(text(sum(a for a, _ in parts)), None, str(day), account, lines=lines, allow_duplicate=True)
        for (amount, category), line in zip(parts, row["lines"], strict=True):
            self.lines.append(Line(row["id"], line["id"], account, str(day)[:7], amount, category))

    @rule(accounts=st.permutations(ACCOUNTS), day=days, amount=cents, category=categories, in_split=st.booleans())
    def transfer(self, accounts, day, amount, category, in_split):
        source, target, _ = accounts
        category = category if "Loan" in (source, target) else None
        lines = [{"amount": text(amount), "payee": target, "category": category}] + in_split * [{"amount": "-1.00"}]
        row = self.home.add(text(amount - 100 * in_split), None, str(day), source, lines=lines, allow_duplicate=True)
        far = self.home.get(f"/transactions/{row['lines'][0]['transfer_transaction_id']}")
        month = str(day)[:7]
        here = Line(row["id"], row["lines"][0]["id"], source, month, amount, category if source != "Loan" else None)
        there = Line(far["id"], far["lines"][0]["id"], target, month, -amount, category if source == "Loan" else None)
        here.other, there.other = there, here
        self.lines += [here, there]
        if in_split:
            self.lines.append(Line(row["id"], row["lines"][1]["id"], source, month, -100, None))

    @precondition(lambda self: self.lines)
    @rule(data=st.data(), amount=cents)
    def change_an_amount(self, data, amount):
        line = self.pick(data)
        self.home.patch(f"/transactions/{line.id}", amount=text(amount))
        line.amount = amount
        if line.other:
            line.other.amount = -amount

    @precondition(lambda self: self.lines)
    @rule(data=st.data(), day=days, cleared=st.booleans())
    def change_a_date(self, data, day, cleared):
        moved = self.pick(data).transaction
        self.home.patch(f"/transactions/{moved}", date=str(day), cleared=cleared)
        others = {line.other.transaction for line in self.lines if line.transaction == moved and line.other}
        for line in self.lines:
            if line.transaction in {moved, *others}:
                line.month = str(day)[:7]

    @precondition(lambda self: self.lines)
    @rule(data=st.data(), category=envelopes)
    def refile(self, data, category):
        line = self.pick(data)
        sides = [side for side in (line, line.other) if side and side.account in ON_BUDGET]
        if len(sides) == 1:
            self.home.patch(f"/transactions/{line.id}", category=category)
            sides[0].category = category
        else:
            self.home.refuses(422, "PATCH", f"/transactions/{line.id}", category=category)

    @precondition(lambda self: self.lines)
    @rule(data=st.data())
    def delete(self, data):
        doomed = self.pick(data).transaction
        self.home.delete(f"/transactions/{doomed}", confirm=True)
        for line in [line for line in self.lines if line.transaction == doomed]:
            self.lines.remove(line)
            if line.other and sum(one.transaction == line.other.transaction for one in self.lines) == 1:
                self.lines.remove(line.other)
            elif line.other:
                line.other.other = None

    @rule(category=envelopes, month=months, amount=cents)
    def budget(self, category, month, amount):
        self.home.budget(month, **{category: text(amount)})
        self.budgeted[category, month] = amount

    @rule(pair=st.permutations(ENVELOPES), month=months, amount=st.integers(1, 9_000))
    def move_money(self, pair, month, amount):
        self.home.post(f"/months/{month}/moves", **{"from": pair[0], "to": pair[1], "amount": text(amount)})
        for category, sign in ((pair[0], -1), (pair[1], 1)):
            self.budgeted[category, month] = self.budgeted.get((category, month), 0) + sign * amount

    @rule(category=envelopes, month=months, enabled=st.booleans())
    def carry_over(self, category, month, enabled):
        self.home.put(f"/months/{month}/categories/{category}/carryover", enabled=enabled)
        from_then_on = {(category, later) for later in MONTHS if later >= month}
        self.carrying = self.carrying | from_then_on if enabled else self.carrying - from_then_on

    @rule(month=months, amount=st.integers(0, 30_000))
    def hold(self, month, amount):
        available = max(self.figures()[month]["to_budget"], 0)
        self.home.post(f"/months/{month}/hold", amount=text(amount))
        self.holds[month] = self.holds.get(month, 0) + min(amount, available) if amount else 0

    @rule(category=envelopes, heir=st.none() | envelopes)
    def delete_and_remake_a_category(self, category, heir):
        heir = None if heir == category else heir
        options = {"transfer_to": heir} if heir else {}
        self.home.delete(f"/categories/{category}", confirm=True, confirm_name=category, **options)
        self.home.post("/categories", name=category, group="Living")
        for line in self.lines:
            line.category = heir if line.category == category else line.category
        for month in MONTHS:
            amount = self.budgeted.pop((category, month), 0)
            self.carrying.discard((category, month))
            if heir:
                self.budgeted[heir, month] = self.budgeted.get((heir, month), 0) + amount

    @rule(account=st.sampled_from(["Savings", "Loan"]))
    def delete_and_remake_an_account(self, account):
        self.home.delete(f"/accounts/{account}", confirm=True, confirm_name=account)
        self.home.post("/accounts", name=account, off_budget=account == "Loan")
        self.lines = [line for line in self.lines if line.account != account]
        for line in self.lines:
            line.other = None if line.other and line.other.account == account else line.other

    def pick(self, data):
        return self.lines[data.draw(st.integers(0, len(self.lines) - 1))]

    def spent(self, category, month):
        on_budget = [line for line in self.lines if line.account in ON_BUDGET]
        return sum(line.amount for line in on_budget if (line.category, line.month) == (category, month))

    def figures(self):
        found, balances, to_budget, before = {}, dict.fromkeys(ENVELOPES, 0), 0, None
        for month in MONTHS:
            to_budget += self.holds.get(before, 0) + self.spent("Salary", month) - self.holds.get(month, 0)
            for name in ENVELOPES:
                if balances[name] < 0 and (name, before) not in self.carrying:
                    to_budget, balances[name] = to_budget + balances[name], 0
                to_budget -= self.budgeted.get((name, month), 0)
                balances[name] += self.budgeted.get((name, month), 0) + self.spent(name, month)
            found[month], before = {"to_budget": to_budget, **balances}, month
        return found

    @invariant()
    def stored_totals_equal_recomputed_ones(self):
        assert self.home.faults() == []

    @invariant()
    def figures_match_the_model_and_account_for_all_money(self):
        expected = self.figures()
        for month in ("2025-02", "2025-05", "2025-08"):
            view = self.home.month(month)
            balances = {one["name"]: one["balance"] for one in view["groups"][0]["categories"]}
            assert {"to_budget": view["to_budget"], **balances} == {k: text(v) for k, v in expected[month].items()}
            so_far = [line for line in self.lines if line.account in ON_BUDGET and line.month <= month]
            unfiled = sum(line.amount for line in so_far if line.category is None)
            placed = sum(Decimal(view[name]) for name in ("to_budget", "balance", "held_for_next_month"))
            assert placed * 100 + unfiled == sum(line.amount for line in so_far)
        assert self.home.balances() == {
            account: text(sum(line.amount for line in self.lines if line.account == account)) for account in ACCOUNTS
        }


def test_the_ledger_agrees_with_a_naive_model(user):
    run_state_machine_as_test(lambda: Ledger(user), settings=settings(max_examples=12, stateful_step_count=25))
