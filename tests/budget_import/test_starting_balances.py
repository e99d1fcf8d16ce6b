import json

from pursefold.core.context import reading
from pursefold.store.tables.ledger import Account, Transaction
from tests.support.actual_export import ActualExport, zipped
from tests.support.moving import MONARCH, REGISTER, Moved, YnabPlan, archive_of, import_error, lines, unzipped
from tests.support.ynab4 import NOW, Ynab4Budget


def starts(home):
    """By account. What it states is its marked transaction's date and amount."""
    with reading(home.user.caller, home.id) as context:
        accounts, marked = context.by_id(Account), context.having(Transaction, starting_balance=True)
    stated = [(one.id, one.starting_date, one.starting_amount) for one in accounts.values() if one.starting_date]
    assert sorted(stated) == sorted((one.account_id, one.date, one.amount) for one in marked)
    return {accounts[id_].name: (str(day), amount) for id_, day, amount in stated}


def test_actuals_flag_marks_one_in_each_account(user):
    export = ActualExport.household()
    export.add(50_000, "Salary", 20260301, starting_balance_flag=1)
    export.add(7_000, "Salary", 20260305, starting_balance_flag=1)
    export.add(900, "Salary", 20260301, "Savings")
    home = Moved(user, export.zip())
    assert (starts(home), home.month()["to_budget"]) == ({"Checking": ("2026-03-01", 50_000)}, "579.00")


def test_other_apps_have_a_payee_for_it(user):
    plan, old = YnabPlan(), Ynab4Budget()
    plan["payees"].append({"id": "p", "name": "Starting Balance"})
    plan.add(5_000, "Inflow: Ready to Assign", "2026-03-20", payee_id="p")
    plan.add(90_000, "Inflow: Ready to Assign", "2026-03-14", payee_id="p")
    old.payee("Starting Balance")
    old.add("start", 90, NOW, "2026-03-14", payeeId="Starting Balance")
    register = lines(REGISTER, "Checking,,03/14/2026,Starting Balance,,Inflow,Ready to Assign,,,$90.00,Cleared")
    monarch = lines(MONARCH, "2026-03-14,Starting balance,Other Income,Checking,,,90.00,")
    for export in (plan.json(), old.zip(), register, monarch):
        assert starts(Moved(user, export)) == {"Checking": ("2026-03-14", 9_000)}


def as_version_1(files):
    manifest = json.loads(files["pursefold.json"])
    added = {"starting_balance", "in_starting_balance", "starting_date", "starting_amount"}
    older = {"pursefold.json": json.dumps(manifest | {"version": 1}).encode()}
    for name in ("accounts.jsonl", "transactions.jsonl"):
        rows = map(json.loads, files[name].splitlines())
        older[name] = lines(*(json.dumps({field: row[field] for field in row.keys() - added}) for row in rows))
    return zipped(files | older)


def test_an_archive_of_version_1_gets_its_marks_and_a_later_one_keeps_its_own(user, home):
    for name, amount in (("Cash", "10"), ("Wallet", "20")):
        home.post("/accounts", name=name, starting_balance=amount, starting_date="2026-03-01")
    home.patch(f"/transactions/{home.rows(account='Wallet')[0]['id']}", payee="Counted")
    home.add("-1.00", "Food", "2026-02-01")
    home.add("5.00", "Starting Balances")
    home.add("30.00", account="Savings", payee="Starting Balance")
    files = unzipped(archive_of(home))
    assert json.loads(files["pursefold.json"])["version"] == 2
    marked = {"Cash": ("2026-03-01", 1_000), "Wallet": ("2026-03-01", 2_000)}
    assert starts(Moved(user, zipped(files))) == marked
    older = Moved(user, as_version_1(files))
    assert (starts(older), older.month()) == (marked | {"Savings": ("2026-03-10", 3_000)}, home.month())

    twice = files["transactions.jsonl"].replace(b'"starting_balance":false', b'"starting_balance":true')
    assert "more than one starting balance" in import_error(user, zipped(files | {"transactions.jsonl": twice}))


def test_a_statement_finds_what_actual_had_from_the_bank(user):
    export = ActualExport.household()
    export.add(50_000, "Salary", 20260301, starting_balance_flag=1)
    export.add(-450, "Food", 20260305, financial_id="f1", imported_description="BAKERY 12", cleared=1)
    home = Moved(user, export.zip())
    statement = "Date,Payee,Amount\n2026-03-05,BAKERY 12,-4.50\n2026-03-07,GARAGE,-20.00\n"
    reply = home.post("/accounts/Checking/statements", text=statement)
    assert (reply["added"], reply["matched"], home.balances()["Checking"]) == (1, 1, "475.50")
