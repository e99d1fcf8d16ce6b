import pytest

from tests.support.actual_export import zipped
from tests.support.moving import Moved, import_error
from tests.support.ynab4 import DATA, NEXT_MONTH, NOW, ROOT, SPLIT, Ynab4Budget, changes, entity, transaction


@pytest.fixture(autouse=True)
def _in_may(set_time):
    set_time("2026-05-20T12:00Z")


def to_budget(home):
    return [home.month(f"2026-0{month}")["to_budget"] for month in (3, 4, 5)]


def test_splits_transfers_and_what_was_deleted(user):
    budget = Ynab4Budget("de_DE")
    budget.account("Savings", hidden=True)
    budget.account("Pension", onBudget=False, note="Locked")
    budget.account("Gone", isTombstone=True)
    budget.category("Old", "Living", isTombstone=True)
    budget.payee("Market")
    budget.add("pay", 1000.1, NOW, "2026-03-01", cleared="Reconciled", FITID="f1", importedPayee="ACME")
    lines = [
        {"entityId": "food", "amount": -30.200000000000003, "categoryId": "Food", "memo": "bread"},
        {"entityId": "dropped", "amount": -5, "categoryId": "Food", "isTombstone": True},
        {"entityId": "out", "amount": -20, "targetAccountId": "Savings", "transferTransactionId": "in"},
    ]
    budget.add("shop", -50.2, SPLIT, payeeId="Market", flag="Red", checkNumber=12, subTransactions=lines)
    budget.add("in", 20, date="2026-03-19", account="Savings", targetAccountId="Checking", transferTransactionId="out")
    budget.add("save", -100, "Food", "2026-03-20", payeeId="Transfer : Pension")
    budget.add("saved", 100, "Food", "2026-03-20", "Pension", payeeId="Transfer : Checking")
    budget.add("orphan", -1, "Old", "2026-03-21", accepted=False)
    budget.add("deleted", -999, "Food", isTombstone=True)
    budget.add("lost", -999, "Food", account="Gone")
    budget.budget("2026-03", "Food", 200, note="Party")
    budget.budget("2026-03", "Old", 77)
    budget.budget("2026-04", "Food", 55, isTombstone=True)

    home = Moved(user, budget.zip())
    assert [home.report[name] for name in ("name", "source", "currency")] == ["Our Home", "YNAB 4", "EUR"]
    assert home.balances() == {"Checking": "848.90", "Savings": "20.00", "Pension": "100.00"}
    assert [(one["off_budget"], one["closed"]) for one in home.items("/accounts")[1:]] == [(False, True), (True, False)]
    assert (to_budget(home), home.envelopes()) == (["800.10"] * 3, {"Food": "69.80"})
    assert home.remarks.keys() == {"account_missing", "category_missing", "amount_notes"}
    orphan, save, split, pay = home.rows(account="Checking")
    assert (split["payee"], split["notes"], split["tags"]) == ("Market", "(check 12)", ["Red flag"])
    assert [
        (line["amount"], line["category"], line["transfer_account"]) for line in split["lines"] + save["lines"]
    ] == [
        ("-30.20", "Food", None),
        ("-20.00", None, "Savings"),
        ("-100.00", "Food", "Pension"),
    ]
    assert (orphan["needs_review"], pay["reconciled"], pay["imported_id"]) == (True, True, "f1")


def test_income_for_next_month_waits_until_then(user):
    budget = Ynab4Budget()
    budget.add("now", 100, NOW)
    budget.add("later", 900, NEXT_MONTH)
    budget.add("later still", 50, NEXT_MONTH, "2026-04-30")
    assert to_budget(Moved(user, budget.zip())) == ["100.00", "1000.00", "1050.00"]


def test_overspending_is_handled_as_it_was_last_set(user):
    budget = Ynab4Budget()
    budget.category("Fuel", "Living")
    budget.account("Visa")
    budget.category("Category/PreYNABDebt/Visa", "Pre-YNAB Debt", name="Visa")
    budget.add("debt", -400, "Category/PreYNABDebt/Visa", account="Visa")
    budget.add("food", -30, "Food")
    budget.add("fuel", -7, "Fuel")
    budget.budget("2026-01", "Food", 0, overspendingHandling="Confined")
    budget.budget("2026-03", "Food", 0, overspendingHandling=None)
    budget.budget("2026-04", "Food", 10, overspendingHandling="AffectsBuffer")
    home = Moved(user, budget.zip())
    assert to_budget(home) == ["0.00", "-17.00", "-37.00"]
    assert home.envelopes(month="2026-04") == {"Food": "-20.00", "Visa": "-400.00"}
    assert home.envelopes(month="2026-05") == {"Visa": "-400.00"}


def test_a_hidden_category_returns_to_its_group(user):
    budget = Ynab4Budget()
    budget.category("boat", "MasterCategory/__Hidden__", name="Living ` Boat ` Living")
    budget.category("horse", "MasterCategory/__Hidden__", name="Farm ` Horse ` deleted")
    budget["masterCategories"][-1]["name"] = "Hidden Categories"
    budget.budget("2026-03", "boat", 5)
    home = Moved(user, budget.zip())
    assert home.groups() == {"Living": ["Food", "Boat"], "Hidden Categories": ["Horse"], "Income": ["Income"]}
    assert [one["hidden"] for one in home.month()["groups"][0]["categories"]] == [False, True]
    assert home.month()["to_budget"] == "-5.00"


def test_every_devices_changes_are_brought_together(user):
    stale, former, newest = (
        Ynab4Budget(knowledge="A-3"),
        Ynab4Budget(knowledge="A-99"),
        Ynab4Budget(knowledge="A-10,B-2"),
    )
    stale.add("edited", -500)
    former.add("from before compacting", -500)
    for name in ("edited", "deleted", "clashing", "deleted and edited"):
        newest.add(name, -1, "Food", memo=name, version="A-5")

    def edit(name, amount, version, **more):
        return transaction(name, amount, "Food", version=version, memo=name, **more)

    budgeted = {"parentMonthlyBudgetId": "MB/2026-03", "categoryId": "Food", "budgeted": "70"}
    files = {f"{DATA}/B/Budget.yfull": stale.json(), f"{ROOT}/data1~AAAAAAAA/A/Budget.yfull": former.json()}
    files |= changes("A", "A-3", "A-4", edit("edited", -500, "A-4"))
    files |= changes("B", "A-10,B-2,C-9", "A-10,B-3,C-9", edit("edited", -3, "B-3"))
    files |= changes(
        *("C", "A-10,B-2", "A-10,B-2,C-9"),
        edit("edited", -2, "C-1"),
        edit("deleted", -1, "C-2", isTombstone=True),
        edit("clashing", -500, "C-3"),
        edit("deleted and edited", -1, "C-4", isTombstone=True),
        edit("new", -40, "C-5"),
        entity("monthlyBudget", "MB/2026-03", "C-6", month="2026-03-01"),
        entity("monthlyCategoryBudget", "MCB/2026-03/Food", "C-7", **budgeted),
    )
    files |= changes("A", "A-10,B-2", "A-12,B-2", edit("clashing", -6, "A-11"), edit("deleted and edited", -9, "A-12"))
    home = Moved(user, newest.zip(files))
    assert {one["notes"]: one["amount"] for one in home.rows()} == {
        "edited": "-3.00",
        "clashing": "-6.00",
        "new": "-40.00",
    }
    assert (home.envelopes(), home.remarks) == ({"Food": "21.00"}, {})
    assert "changes_missing" in Moved(user, newest.zip(changes("C", "A-10,B-2,C-4", "A-10,B-2,C-5"))).remarks


def test_scheduled_transactions(user):
    budget = Ynab4Budget()
    for frequency in ("Once", "EveryOtherWeek", "TwiceAMonth"):
        more = {"frequency": frequency, "memo": frequency, "twiceAMonthStartDay": 10}
        budget["scheduledTransactions"].append(transaction(frequency, -5, "Food", "2026-05-25", **more))
    due = {}
    for one in Moved(user, budget.zip()).get("/due-dates", end_date="2026-06-20")["items"]:
        due.setdefault(one["schedule"], []).append(one["due_date"][5:])
    assert due == {"Once": ["05-25"], "EveryOtherWeek": ["05-25", "06-08"], "TwiceAMonth": ["05-25", "06-10"]}


def test_a_backup_or_a_full_copy_alone(user):
    budget = Ynab4Budget("ja_JP")
    budget.add("tea", -480, "Food")
    for content in (budget.json(), zipped({"A-10.ynab4": budget.json()}), zipped({"Budget.yfull": budget.json()})):
        assert Moved(user, content).balances() == {"Checking": "-480"}


def test_what_is_damaged_or_unclear_is_refused(user):
    budget = Ynab4Budget()
    assert 'A-10_A-11.ydiff" is damaged' in import_error(
        user, budget.zip({f"{DATA}/A/A-10_A-11.ydiff": b'{"items": ['})
    )
    assert Moved(user, budget.zip({f"{DATA}/A/A-1_A-2.ydiff": b"never needed"})).remarks == {}
    for junk in (b"[]", b'{"masterCategories": [1], "accounts": 2, "transactions": "x"}'):
        assert 'Budget.yfull" is damaged' in import_error(user, budget.zip({f"{DATA}/A/Budget.yfull": junk}))
    assert "2 budgets" in import_error(user, budget.zip({"Other.ynab4/Budget.ymeta": b"{}"}))
    assert "no Budget.yfull" in import_error(user, zipped({"Budget.ymeta": b'{"relativeDataFolderName": "data1"}'}))
    budget.add("tea", -4.8, "Food")
    assert "never rounded" in import_error(user, budget.zip(), currency="JPY")
    budget.add("when", -1, date="soon")
    assert "transaction.1.date" in import_error(user, budget.zip())
