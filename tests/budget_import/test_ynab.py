import pytest

from tests.support.actual_export import zipped
from tests.support.moving import PLAN, REGISTER, Moved, YnabPlan, import_error, lines, table

INCOME = "Inflow: Ready to Assign"
ROWS = lines(
    REGISTER,
    "Checking,,04/03/2026,Transfer : Visa,,,,,$80.00,$0.00,Uncleared",
    "Visa,,04/03/2026,Transfer : Checking,,,,,$0.00,$80.00,Cleared",
    "Visa,,03/20/2026,Diner,Living: Dining,Living,Dining,,$80.00,$0.00,Cleared",
    "Checking,Red,03/15/2026,Market,Living: Food,Living,Food,Split (1/3) bread,$30.00,$0.00,Cleared",
    "Checking,Red,03/15/2026,Market,Living: Dining,Living,Dining,Split (2/3) ,$5.00,$0.00,Cleared",
    "Checking,Red,03/15/2026,Transfer : Savings,,,,Split (3/3) cash back,$20.00,$0.00,Cleared",
    "Savings,,03/15/2026,Transfer : Checking,,,,,$0.00,$20.00,Cleared",
    "Checking,,03/05/2026,Transfer : Pension,Saving: Old age,Saving,Old age,,$100.00,$0.00,Cleared",
    "Pension,,03/05/2026,Transfer : Checking,,,,,$0.00,$100.00,Cleared",
    f"Visa,,03/01/2026,Starting Balance,{INCOME},Inflow,Ready to Assign,,$400.00,$0.00,Reconciled",
    f'Checking,,03/01/2026,Starting Balance,{INCOME},Inflow,Ready to Assign,,$0.00,"$1,000.00",Reconciled',
)
# Dining is overspent by 35.00 on the card, so the card's category gets only 45.00 of the 80.00.
ASSIGNED = lines(
    PLAN,
    "Mar 2026,Credit Card Payments: Visa,Credit Card Payments,Visa,$60.00,$45.00,$105.00",
    "Mar 2026,Living: Food,Living,Food,$200.00,-$30.00,$170.00",
    "Mar 2026,Living: Dining,Living,Dining,$50.00,-$85.00,-$35.00",
    "Mar 2026,Saving: Old age,Saving,Old age,$100.00,-$100.00,$0.00",
    "Mar 2026,Hidden Categories: Boat,Hidden Categories,Boat,$0.00,$0.00,$0.00",
    "Apr 2026,Credit Card Payments: Visa,Credit Card Payments,Visa,$0.00,-$80.00,$25.00",
    "Apr 2026,Living: Food,Living,Food,$0.00,$0.00,$170.00",
    "Apr 2026,Living: Dining,Living,Dining,$0.00,$0.00,$0.00",
)
FILES = {"Our Plan as of 2026-04-05 10-00 - Register.csv": ROWS, "Our Plan as of 2026-04-05 10-00 - Plan.csv": ASSIGNED}


@pytest.fixture(autouse=True)
def _in_april(set_time):
    set_time("2026-04-20T12:00Z")


@pytest.mark.parametrize("files", [[zipped(FILES)], list(FILES.items())], ids=["zipped", "unzipped"])
def test_the_tables_give_ynabs_figures(user, files):
    home = Moved(user, *files)
    assert (home.report["name"], home.report["source"]) == ("Our Plan", "YNAB")
    assert home.balances() == {"Checking": "765.00", "Visa": "-400.00", "Savings": "20.00", "Pension": "100.00"}
    assert [one["name"] for one in home.items("/accounts") if one["off_budget"]] == ["Pension"]
    assert [home.month(month)["to_budget"] for month in ("2026-03", "2026-04")] == ["590.00", "590.00"]
    assert home.envelopes() == {"Visa": "-340.00", "Food": "170.00", "Dining": "-35.00"}
    assert home.envelopes(month="2026-04") == {"Visa": "-375.00", "Food": "170.00"}
    assert home.get("/card-coverage")["covered"] == "25.00"
    assert [group["name"] for group in home.month()["groups"] if group["hidden"]] == ["Hidden Categories"]
    assert home.remarks.keys() == {"currency_assumed", "not_in_tables", "off_budget_assumed", "card_envelope"}

    (split,) = [row for row in home.rows() if len(row["lines"]) > 1]
    assert (split["payee"], split["amount"], split["tags"]) == ("Market", "-55.00", ["Red flag"])
    assert [(line["category"], line["notes"], line["transfer_account"]) for line in split["lines"]] == [
        ("Food", "bread", None),
        ("Dining", None, None),
        (None, "cash back", "Savings"),
    ]
    assert [(row["cleared"], row["reconciled"]) for row in home.rows(account="Checking")[::3]] == [
        (False, False),
        (True, True),
    ]


def test_the_report_names_what_differs_or_is_missing(user):
    assert "no_plan" in Moved(user, ROWS).remarks
    assert "has no transactions" in import_error(user, ASSIGNED)
    shortened = b"\n".join(line for line in ROWS.split(b"\n") if b"(1/3)" not in line and b"Savings,,0" not in line)
    home = Moved(user, shortened, ASSIGNED, b"a note")
    assert home.remarks["available_differs"]["examples"] == ['"Food" in 2026-04: 200.00 here, 170.00 in YNAB']
    assert [home.remarks[kind]["count"] for kind in ("split_incomplete", "transfer_one_sided", "file_left_out")] == [
        *(2, 1, 1)
    ]
    assert ("2026-03-15", "Checking", "Transfer: Savings", "-20.00", None) in home.register()


def test_what_the_file_cannot_settle_is_asked(user):
    rows = lines(REGISTER, "Bank,,01/02/2026,Shop,,Living,Food,,€1.234,,Cleared")
    assert 'Set decimal_mark to "point" or "comma"' in import_error(user, rows)
    assert 'to "day_first" or "month_first"' in import_error(user, rows, decimal_mark="comma")
    home = Moved(user, rows, decimal_mark="comma", date_order="day_first")
    assert (home.report["currency"], home.register()) == ("EUR", [("2026-02-01", "Bank", "Shop", "-1234.00", "Food")])


@pytest.mark.parametrize("month", ["Mar-26", "March 2026", "2026-03", "2026-03-01", "01/03/2026", "3/1/2026"])
def test_a_month_as_a_spreadsheet_saves_it(user, month):
    plan = lines(PLAN.replace("Assigned", "Budgeted"), f"{month},,Living,Food,$7.00,,", "Total,,,,$7.00,0,0")
    assert Moved(user, ROWS, plan).envelopes("budgeted") == {"Food": "7.00"}


@pytest.mark.parametrize("key", ["plan", "budget"])
def test_the_json_brings_everything(user, key):
    plan = YnabPlan("EUR")
    plan.account("Visa", type="creditCard", balance=-30_000, note="Blue", direct_import_linked=True)
    plan.account("Loan", type="autoLoan", on_budget=False, closed=True, balance=1)
    plan.account("Gone", deleted=True)
    plan.category("Visa", "Credit Card Payments")
    plan.category("Car", "Living", hidden=True, note="Old")
    plan["payees"].append({"id": "p", "name": "Market"})
    plan.add(500_000, INCOME)
    plan.add(-9_990, "Food", deleted=True)
    plan.add(-30_000, "Food", account="Visa", payee_id="p", approved=False, flag_color="blue", flag_name="Work")
    parts = [{"amount": -10_000, "category_id": "Food"}, {"amount": -1, "deleted": True}]
    plan.add(-50_000, "split", parts=[*parts, {"amount": -40_000, "category_id": "Car", "payee_id": "to Loan"}])
    plan.add(40_000, account="Loan", transfer_account_id="Checking")
    plan.month("2026-03", 435_000, Food=(25_000, -15_000), Car=(40_000, 0), Visa=(0, 15_000))
    plan.month("2026-04", 435_000, Food=(0, 0), Car=(0, 0), Visa=(0, 15_000))

    home = Moved(user, plan.json(key))
    assert (home.report["name"], home.report["currency"]) == ("Ours", "EUR")
    assert home.balances() == {"Checking": "450.00", "Visa": "-30.00", "Loan": "40.00"}
    assert (home.month("2026-04")["to_budget"], home.envelopes(month="2026-04")) == ("435.00", {"Visa": "-15.00"})
    assert home.remarks.keys() == {"bank_links", "card_envelope", "balance_differs"}
    (charge,) = home.rows(account="Visa")
    assert (charge["payee"], charge["tags"], charge["needs_review"]) == ("Market", ["Work"], True)
    assert home.rows(account="Loan")[0]["lines"][0]["transfer_account"] == "Checking"


@pytest.mark.parametrize(("currency", "amount"), [("JPY", "-1234"), ("KWD", "-1234.000")])
def test_amounts_are_thousandths_in_every_currency(user, currency, amount):
    plan = YnabPlan(currency)
    plan.add(-1_234_000, "Food")
    assert Moved(user, plan.json()).balances() == {"Checking": amount}
    plan.add(-1, "Food")
    assert "never rounded" in import_error(user, plan.json(), currency="USD")


def test_targets_and_scheduled_transactions(user):
    plan = YnabPlan()
    goals = {
        "Rent": {"goal_type": "NEED", "goal_cadence": 1, "goal_needs_whole_amount": True, "goal_day": 5},
        "Fuel": {"goal_type": "NEED", "goal_cadence": 1, "goal_needs_whole_amount": False},
        "Lunch": {"goal_type": "NEED", "goal_cadence": 2},
        "Market": {"goal_type": "NEED", "goal_cadence": 2, "goal_day": 4},
        "Bus": {"goal_type": "NEED", "goal_cadence": 2, "goal_day": 0, "goal_needs_whole_amount": False},
        "Gym": {"goal_type": "MF", "goal_snoozed_at": "2026-04-02T09:30:00Z"},
        "Tax": {"goal_type": "NEED", "goal_cadence": 13, "goal_target_month": "2026-06-01"},
        "Buffer": {"goal_type": "TB"},
        "Odd": {"goal_type": "NEW"},
    }
    for name, goal in goals.items():
        plan.category(name, "Bills", goal_target=120_000, **goal)
    for frequency in ("monthly", "twiceAMonth", "everyOtherWeek", "never", "fortnightly"):
        dates = {"date_first": "2026-01-31", "date_next": "2026-04-30"}
        row = {"id": frequency, "memo": frequency, "account_id": "Checking", "amount": -5_000, "category_id": "Rent"}
        plan["scheduled_transactions"].append(row | dates | {"frequency": frequency})

    home = Moved(user, plan.json())
    assert {one["category"]: (one["kind"], one["asks"]) for one in home.get("/months/2026-04/targets")["items"]} == {
        "Rent": ("monthly", "120.00"),
        "Fuel": ("refill", "120.00"),
        "Lunch": ("monthly", "520.00"),
        "Market": ("weekly", "600.00"),
        "Bus": ("refill", "480.00"),
        "Gym": ("monthly", "0.00"),
        "Tax": ("by_date", "40.00"),
        "Buffer": ("refill", "120.00"),
    }
    due = {}
    for one in home.get("/due-dates", end_date="2026-05-31")["items"]:
        due.setdefault(one["schedule"], []).append(one["due_date"][5:])
    assert due == {
        "monthly": ["04-30", "05-31"],
        "twiceAMonth": ["04-30", "05-16", "05-31"],
        "everyOtherWeek": ["04-30", "05-14", "05-28"],
        "never": ["04-30"],
    }
    assert [home.remarks[kind]["count"] for kind in ("target_left_out", "schedule_left_out")] == [1, 1]


@pytest.mark.parametrize(
    ("written", "number", "zero", "currency", "balance"),
    [
        ("{}ден.", "1.250,40", "0,00", "MKD", "-1250.40"),
        ("{} Kč", "1\u00a0250,40", "0,00", "CZK", "-1250.40"),
        ("Rs.{}", "1,25,000.40", "0.00", "USD", "-125000.40"),
        ("S/.{}", "250.40", "0.00", "PEN", "-250.40"),
        ("Bs. F{}", "250,40", "0,00", "USD", "-250.40"),
        ("D{}", "1'250.40", "0.00", "USD", "-1250.40"),
        ("{}S", "1,250/40", "0/00", "USD", "-1250.40"),
        ("{}₸", "1 250-40", "0-00", "KZT", "-1250.40"),
        ("د.ك.\u200f{}", "1.250", "0.000", "KWD", "-1.250"),
        ("{}円", "1,250", "0", "JPY", "-1250"),
    ],
)
def test_any_currency_sign_and_number_format(user, written, number, zero, currency, balance):
    spent, nothing = written.format(number), written.format(zero)
    register = table(REGISTER, [["Bank", "", "02.03.2026", "Shop", "", "Living", "Food", "", spent, nothing, ""]], "\t")
    plan = table(PLAN, [["Mar 2026", "", "Living", "Food", nothing, f"-{spent}", f"-{spent}"]], "\t")
    home = Moved(user, register, plan)
    assert (home.report["currency"], home.register()) == (currency, [("2026-03-02", "Bank", "Shop", balance, "Food")])
    assert "available_differs" not in home.remarks


def test_a_code_page_is_that_of_the_currencys_country(user):
    row = ["Bank", "", "21.03.2026", "Пазар", "", "Living", "Food", "", "5,00ден.", "0,00ден.", ""]
    home = Moved(user, table(REGISTER, [row], ";", "cp1251"), currency="MKD")
    assert home.register() == [("2026-03-21", "Bank", "Пазар", "-5.00", "Food")]


def test_text_that_is_not_the_exports_sign_is_no_amount(user):
    rows = [
        f"Bank,,03/2{day}/2026,Shop,,Living,Food,,{cell},,Cleared" for day, cell in enumerate(["1ден", "2ден", "3k"])
    ]
    assert '"3k" is not an amount' in import_error(user, lines(REGISTER, *rows))
