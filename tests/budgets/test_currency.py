"""The currency and time zone that a new budget gets, and correcting a currency."""

import pytest
from sqlalchemy import BigInteger
from sqlmodel import SQLModel

from pursefold.budgets.stored_amounts import amount_columns
from tests.support.actual_export import ActualExport
from tests.support.automation import add_rule, add_schedule, categorized_amounts, sets, share, when
from tests.support.moving import MONARCH, Moved, YnabPlan, lines
from tests.support.samples import ledger_rows

UNNAMED = lines(MONARCH, "2026-03-14,Shop,Food,Bank,,,-90,")
STATEMENT = "Date,Payee,Amount\n2026-03-02,Ramen,-1200\n2026-03-03,Metro,-380\n"


@pytest.fixture(autouse=True)
def _tenth_of_march(set_time):
    set_time("2026-03-10T12:00Z")


def assumed(reply):
    return {one["setting"]: (one["value"], one["source"]) for one in reply["assumed"]}


@pytest.mark.parametrize(("locale", "currency"), [("de_CH.UTF-8", "CHF"), ("C.UTF-8", "USD")])
def test_a_first_budget_follows_the_server(user, monkeypatch, locale, currency):
    monkeypatch.setenv("LC_ALL", locale)
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    made = user.api().post("/budgets", name="First")
    assert (made["currency"], made["time_zone"], made["today"]) == (currency, "Pacific/Auckland", "2026-03-11")
    assert assumed(made) == {"currency": (currency, "server"), "time_zone": ("Pacific/Auckland", "server")}


def test_later_ones_follow_most_of_the_users_others(user):
    api = user.api()
    for name, currency, zone in (("A", "JPY", "Asia/Tokyo"), ("B", "JPY", "Asia/Tokyo"), ("C", "EUR", "Europe/Rome")):
        assert api.post("/budgets", name=name, currency=currency, time_zone=zone)["assumed"] == []
    assert api.post("/budgets", name="D")["assumed"][0]["message"].startswith("The currency is JPY, as in your budget")
    actual = ActualExport.household()
    actual.prefer(defaultCurrencyCode="")
    for export in (UNNAMED, actual.zip()):
        home = Moved(user, export)
        assert assumed(home.report) == {
            "currency": ("JPY", "other_budgets"),
            "time_zone": ("Asia/Tokyo", "other_budgets"),
        }
        assert [home.get("")[name] for name in ("currency", "time_zone")] == ["JPY", "Asia/Tokyo"]
    named = Moved(user, YnabPlan("GBP").json(), time_zone="UTC").report
    assert (named["currency"], named["assumed"]) == ("GBP", [])


def last_change(home):
    return home.items("/changes")[0]["id"]


def undo(home, change_id):
    home.post(f"/changes/{change_id}/undo")


def figures(home):
    """Every amount that is shown, whatever its decimals."""

    def plain(value):
        if isinstance(value, dict):
            return {
                name: plain(one)
                for name, one in value.items()
                if name not in ("currency", "decimals", "description", "suggested_category")
            }
        if isinstance(value, list):
            return list(map(plain, value))
        return value.removesuffix(".000").removesuffix(".00") if isinstance(value, str) else value

    rules = [(one["conditions"], one["actions"]) for one in home.items("/rules")]
    paths = ("/accounts", "/transactions", "/months/2026-03", "/months/2026-03/targets", "/schedules")
    return plain([*map(home.get, paths), *map(list, rules)])


@pytest.fixture
def filled(home):
    home.post("/accounts", name="Cash", starting_balance="5000", starting_date="2026-03-01")
    home.budget("2026-03", Food="3000")
    home.post("/months/2026-03/hold", amount="100")
    home.put("/categories/Food/target", kind="monthly", amount="3000", cap="9000")
    home.post("/accounts/Checking/statements", text=STATEMENT)
    add_schedule(home, amount="-1000", approximate=True)
    shares = share(1, "fixed-amount", "-200"), sets("category", "Food", line=1), share(2, "remainder")
    add_rule(home, when("amount", "isbetween", ["-800", "-700"]), *shares)
    return home


@pytest.mark.parametrize(("currency", "zeros"), [("EUR", ".00"), ("JPY", ""), ("KWD", ".000")])
def test_a_correction_keeps_every_figure_and_is_undone(filled, currency, zeros):
    home, stored, shown = filled, ledger_rows(filled), figures(filled)
    assert home.send("PATCH", "?dry_run=true", currency=currency).status_code == 200
    assert ledger_rows(home) == stored
    assert home.patch("", currency=currency.lower())["currency"] == currency
    assert (figures(home), home.balances()["Cash"], home.faults()) == (shown, f"5000{zeros}", [])
    undo(home, last_change(home))
    assert ledger_rows(home) == stored
    undo(home, last_change(home))
    assert home.post("/accounts/Checking/statements", text=STATEMENT)["added"] == 0
    assert categorized_amounts(home.add("-750")) == [(f"-200{zeros}", "Food"), (f"-550{zeros}", None)]


def test_changes_on_either_side_of_a_correction_stay_right(home):
    edited, deleted = home.add("-100", "Food"), home.add("-30", "Fun")
    home.patch(f"/transactions/{edited['id']}", amount="-120")
    edit = last_change(home)
    home.delete(f"/transactions/{deleted['id']}", confirm=True)
    deletion = last_change(home)
    home.patch("", currency="JPY")
    correction = last_change(home)
    assert {"name": "amount", "before": "-100", "after": "-120"} in home.get(f"/changes/{edit}")["rows"][0]["fields"]
    home.add("-7", "Home")
    addition = last_change(home)
    undo(home, deletion)
    assert home.balances()["Checking"] == "-157"
    undo(home, correction)
    assert home.balances()["Checking"] == "-157.00"
    undo(home, edit)
    undo(home, addition)
    assert (home.balances()["Checking"], home.faults()) == ("-130.00", [])


def test_a_correction_amid_other_steps(home):
    def adding(amount):
        return {
            "operation": "create_transaction",
            "arguments": {"account": "Checking", "date": "2026-03-10", "amount": amount},
        }

    home.add("-1")
    stored = ledger_rows(home)
    for currency, last, balance in (("JPY", "-300", "-321"), ("KWD", "-0.125", "-21.125")):
        correcting = {"operation": "update_budget", "arguments": {"currency": currency}}
        home.post("/batch", steps=[adding("-20"), correcting, adding(last)])
        assert (home.balances()["Checking"], home.faults()) == (balance, [])
        undo(home, last_change(home))
        assert ledger_rows(home) == stored


@pytest.mark.parametrize(
    ("write", "place"),
    [
        (lambda home: home.add("-4.50"), 'a transaction of 2026-03-10 in "Checking" has the amount -4.50'),
        (lambda home: home.budget("2026-03", Food="4.50"), 'the budgeted amount of "Food" for 2026-03'),
        (lambda home: home.put("/categories/Fun/target", kind="refill", amount="4.50"), 'the target of "Fun"'),
        (lambda home: add_schedule(home, amount="-4.50", approximate=True), 'the schedule "Rent"'),
        (lambda home: add_rule(home, when("amount", "is", "-4.50"), sets("notes", "x")), "a rule has the amount -4.50"),
    ],
)
def test_no_digit_is_lost(home, write, place):
    write(home)
    stored = ledger_rows(home)
    assert place in home.refuses(422, "PATCH", "", currency="JPY", name="Yen")
    assert ledger_rows(home) == stored


def test_nor_by_size_or_by_an_undo(home):
    home.add("-99999999999.00")
    assert "so large" in home.refuses(422, "PATCH", "", currency="KWD")
    undo(home, last_change(home))
    assert "not a currency" in home.refuses(422, "PATCH", "", currency="Yen")
    home.patch("", currency="KWD")
    correction = last_change(home)
    home.add("-0.125")
    assert "-0.125" in home.refuses(422, "POST", f"/changes/{correction}/undo")


def test_what_was_deleted_does_not_stand_in_the_way(home):
    statement = "Date,Payee,Amount\n2026-03-02,Fee,-4.50\n"
    home.post("/accounts/Checking/statements", text=statement)
    home.delete(f"/transactions/{home.rows()[0]['id']}", confirm=True)
    deletion, stored = last_change(home), ledger_rows(home)
    home.patch("", currency="JPY")
    correction = last_change(home)
    assert "cannot hold its amount -4.5" in home.refuses(409, "POST", f"/changes/{deletion}/undo")
    undo(home, correction)
    assert ledger_rows(home) == stored
    undo(home, deletion)
    assert home.balances()["Checking"] == "-4.50"


def test_about_an_amount_stays_about_it(home):
    add_schedule(home, amount="-1234", approximate=True)
    for currency, lowest in (("JPY", "-1327"), ("USD", "-1326.55")):
        home.patch("", currency=currency)
        assert home.get("/schedules/Rent")["min_amount"] == lowest


def test_only_money_is_taken_for_an_amount():
    """A new 64-bit column that is no money, such as a checksum, has to be named in `budgets/stored_amounts.py`."""
    tables = SQLModel.metadata.sorted_tables
    taken = {name for table in tables for name in amount_columns(table)}
    large = {one.name for table in tables for one in table.columns if isinstance(one.type, BigInteger)}
    sums = {"cap", "spent", "cleared", "turnover", "booked", "balance", "balance_beyond_booked", "credit_in_balance"}
    assert taken == {name for name in large if name.endswith("amount")} | sums | {"payment", "escrow", "value"}
