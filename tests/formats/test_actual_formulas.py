"""Random exports give the figures of a naive reading of Actual's formulas, taken straight from their rows."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from tests.support.actual_export import ActualExport, ImportedHousehold

MONTHS = [*range(202509, 202513), *range(202601, 202609)]
ACCOUNTS = ["Checking", "Savings", "Closed", "Pension"]
CATEGORIES = ["Food", "Home", "Fun", "Rare", "Salary", "Bonus", "Gifts", "Merged", "Deleted"]


def random_export(chance, tracking):
    export = ActualExport.household()
    export.prefer(budgetType="tracking" if tracking else "envelope")
    export.account("Closed", closed=1)
    export.account("Pension", offbudget=1)
    export.category("Rare", export.group("Other", hidden=chance.random() < 0.5))
    export.update("categories", "Fun", hidden=chance.random() < 0.5)
    export.category("Bonus", "Income", is_income=1, hidden=chance.random() < 0.5)
    export.category("Gifts", export.group("Extras", is_income=1, sort_order=chance.choice([0, 99])), is_income=1)
    export.update("category_mapping", export.category("Merged", tombstone=1), transferId="Food")
    export.category("Deleted", tombstone=1)

    def line():
        category = chance.choice([None, *CATEGORIES])
        return {"amount": chance.randint(-9000, 6000), "category": category, "tombstone": chance.random() < 0.1}

    def place():
        return {"date": chance.choice(MONTHS[5:-2]) * 100 + chance.randint(1, 31), "acct": chance.choice(ACCOUNTS)}

    for _ in range(25):
        lines = [line() | (place() if chance.random() < 0.2 else {}) for _ in range(chance.randrange(4))]
        export.split(0, *lines, **place(), tombstone=chance.random() < 0.1)
        one = chance.choice(export.rows["transactions"])
        other = line() | chance.choice([{}, {"amount": -one["amount"]}, {"amount": -one["amount"], "category": None}])
        export.link(one["id"], export.add(**other, **place()))
    for table in ("zero_budgets", "reflect_budgets"):
        for month, category in chance.sample([(month, one) for month in MONTHS for one in CATEGORIES], 60):
            export.budget(month, category, chance.randint(-500, 5000), table, carryover=chance.random() < 0.4)
    for month in chance.sample(MONTHS, 3):
        export.insert("zero_budget_months", id=text_of(month), buffered=chance.randint(0, 4000))
    return export


def counted_rows(export):
    alive = {row["id"]: row for row in export.rows["transactions"] if not row.get("tombstone")}
    return [row for row in alive.values() if not row.get("isParent") and row.get("parent_id", row["id"]) in alive]


def naive_months(export, tracking):
    groups = {group["id"]: group for group in export.rows["category_groups"]}
    main = min((group["sort_order"], id_) for id_, group in groups.items() if group.get("is_income"))[1]
    live = {one["id"]: one for one in export.rows["categories"] if not one.get("tombstone")}
    expenses = [id_ for id_, one in live.items() if not one.get("is_income")]
    heirs = {row["id"]: row["transferId"] for row in export.rows["category_mapping"]}
    spent, budgeted, flag, balance = Counter(), Counter(), Counter(), Counter()
    for row in counted_rows(export):
        if row["acct"] != "Pension":
            spent[heirs.get(row["category"]), row["date"] // 100] += row["amount"]
    for row in export.rows["reflect_budgets" if tracking else "zero_budgets"]:
        budgeted[row["category"], row["month"]], flag[row["category"], row["month"]] = row["amount"], row["carryover"]
    holds = {row["id"]: row["buffered"] for row in export.rows["zero_budget_months"]}
    earliest = min(row["date"] // 100 for row in export.rows["transactions"] if not row.get("isChild"))
    to_budget = held = 0
    for at in range(MONTHS.index(earliest) - 3, len(MONTHS)):
        p, m = MONTHS[at - 1 : at + 1]
        for c in live if tracking else expenses:
            kept = balance[c, p] if flag[c, p] else 0 if tracking else max(balance[c, p], 0)
            balance[c, m] = budgeted[c, m] + (spent[c, m] if c in expenses else -spent[c, m]) + kept
        shown = [c for c, one in live.items() if not (tracking and one.get("hidden"))]
        summed = [c for c in shown if c in expenses and not (tracking and groups[live[c]["cat_group"]].get("hidden"))]
        columns = {"budgeted": budgeted, "spent": spent, "balance": balance}
        figures = {name: sum(column[c, m] for c in summed) for name, column in columns.items()}
        figures["income"] = sum(spent[c, m] for c in shown if live[c]["cat_group"] == main)
        if not tracking:
            overspent = sum(min(balance[c, p], 0) for c in expenses if not flag[c, p])
            to_budget += held + figures["income"] + overspent - figures["budgeted"]
            held = holds.get(text_of(m)) or sum(spent[c, m] for c in live if c not in expenses and flag[c, m])
            to_budget -= held
            figures |= {"to_budget": to_budget, "last_month_overspent": overspent, "held_for_next_month": held}
        yield m, figures, {c: (spent[c, m], balance[c, m], bool(flag[c, m])) for c in live}


def text_of(month):
    return f"{month // 100}-{month % 100:02}"


def cents(amount):
    return int(Decimal(amount or 0) * 100)


@pytest.mark.parametrize("tracking", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_every_figure_is_actuals(user, seed, tracking):
    export = random_export(random.Random(seed), tracking)
    home = ImportedHousehold(user, export)
    assert {name: cents(balance) for name, balance in home.balances().items()} == {
        account: sum(row["amount"] for row in counted_rows(export) if row["acct"] == account) for account in ACCOUNTS
    }
    for month, figures, categories in naive_months(export, tracking):
        found = home.month(text_of(month))
        assert {name: cents(found[name]) for name in figures} == figures
        assert {
            one["name"]: (cents(one["spent"]), cents(one["balance"]), one["carryover"])
            for group in found["groups"]
            for one in group["categories"]
        } == categories
