"""Credit cards: carried debt, what is set aside, due days and payments."""

import random

import pytest

from tests.support.moving import Moved, archive_of
from tests.support.samples import ledger_rows

pytestmark = pytest.mark.usefixtures("tenth_of_march")
DEBT = {"Visa debt": "-2400.00"}


def add_card(home, name="Visa", balance="-2400.00", day="2026-03-01", **more):
    return home.post("/accounts", name=name, kind="credit_card", starting_balance=balance, starting_date=day, **more)


@pytest.fixture
def carrying(home):
    home.add("1000.00", "Salary", "2026-03-01")
    add_card(home, carry_debt=True)
    return home


def standing(home):
    """To Budget and the envelopes, which no later month may change."""
    assert (home.faults(), home.month("2026-06")["to_budget"]) == ([], home.month()["to_budget"])
    return home.month()["to_budget"], home.envelopes()


def card(home, *fields, name="Visa"):
    (one,) = home.get("/card-coverage", account=name)["items"]
    one["causes"] = {(cause["cause"], cause["category"]): cause["amount"] for cause in one["causes"]}
    return tuple(one[field] for field in fields or ("owed", "covered", "carried", "gap"))


def upload(home, *lines, account="Visa"):
    text = "\n".join(["Date,Payee,Amount", *lines])
    reply = home.request("POST", f"/accounts/{account}/imports", files={"file": ("bank.csv", text)})
    assert reply.status_code == 201, reply.text
    return latest(home)


def latest(home):
    return home.items("/changes")[0]["id"]


def undo(home, change_id):
    home.post(f"/changes/{change_id}/undo")


def categorize(home, payee, category):
    home.patch(f"/transactions/{home.rows(payee=payee)[0]['id']}", category=category)
    return latest(home)


def test_carried_debt_has_an_envelope_and_a_target_and_is_no_spending(carrying):
    home = carrying
    assert (standing(home), card(home)) == (("1000.00", DEBT), ("2400.00", "0.00", "2400.00", "0.00"))
    (target,) = home.get("/months/2026-03/targets")["items"]
    assert (target["kind"], target["due_date"], target["asks"]) == ("payoff", "2027-02-28", "200.00")
    flow = home.get("/reports/cash-flow", start_date="2026-01-01", end_date="2026-03-31")["total"]
    overview = home.get("/overview")
    assert (flow["income"], flow["spent"], overview["to_cover"]) == ("1000.00", "0.00", [])
    assert overview["comparison"]["more_spent"] == "0.00"


def test_debt_that_is_paid_in_full_is_set_aside_from_to_budget(home):
    home.add("1000.00", "Salary")
    add_card(home, balance="-300.00", carry_debt=False)
    assert (standing(home), card(home)) == (("700.00", {}), ("300.00", "300.00", "0.00", "0.00"))


def test_adding_a_card_with_debt_is_undone_whole(home):
    before = ledger_rows(home)
    add_card(home, carry_debt=True, due_day=5)
    undo(home, latest(home))
    assert ledger_rows(home) == before


def test_older_statements_leave_to_budget_alone_before_and_after_they_are_categorized(carrying):
    home = carrying
    before = ledger_rows(home)
    imported = upload(home, "2026-01-10,Grocer,-300.00", "2026-02-03,Cinema,-40.00")
    assert (standing(home)[0], home.balances()["Visa"]) == ("1000.00", "-2400.00")
    first = categorize(home, "Grocer", "Food")
    agent = home.seen_with("categorize")
    second = categorize(agent, "Cinema", "Fun")
    assert standing(home) == ("1000.00", DEBT)
    for who, change_id in ((home, first), (agent, second), (home, imported)):
        undo(who, change_id)
        assert standing(home)[0] == "1000.00"
    assert (standing(home)[1], ledger_rows(home)["lines"]) == (DEBT, before["lines"])


def test_an_older_payment_that_both_banks_report_leaves_to_budget_alone(carrying):
    home = carrying
    home.post("/accounts", name="Bank", kind="checking", starting_balance="500.00", starting_date="2026-03-01")
    upload(home, "2026-02-20,PAYMENT THANK YOU,250.00", "2026-02-02,Grocer,-90.00", "2026-02-03,Baker,-10.00")
    upload(home, "2026-02-20,VISA CARD PAYMENT,-250.00", account="Bank")
    categorize(home, "Grocer", "Food"), categorize(home, "Baker", "Food")
    assert (standing(home), card(home)) == (("1500.00", DEBT), ("2400.00", "0.00", "2400.00", "0.00"))


@pytest.mark.parametrize("seed", range(2))
def test_nothing_that_is_done_to_older_transactions_moves_to_budget(carrying, seed):
    home, chance, done = carrying, random.Random(seed), []
    for step in range(14):
        older = [one for one in home.rows(account="Visa") if not one["starting_balance"]]
        action = (
            chance.choice(["import", "categorize", "categorize", "edit", "split", "delete", "undo"])
            if older
            else "import"
        )
        one = chance.choice(older) if older else {}
        path = f"/transactions/{one.get('id')}"
        if action == "import":
            upload(home, *(f"2026-0{month}-{step + 1:02},Shop {step},-{step + month}0.00" for month in (1, 2)))
        elif action == "delete":
            home.delete(path, confirm=True)
        elif action == "undo":
            undo(home, done.pop())
        elif action == "split":
            home.patch(path, amount="-9.00", lines=[{"amount": "-4.00", "category": "Fun"}, {"amount": "-5.00"}])
        elif len(one["lines"]) == 1:
            home.patch(
                path, **{"amount": f"-{step}.50"} if action == "edit" else {"category": "Food", "notes": str(step)}
            )
        done += [latest(home)] if action != "undo" and latest(home) not in done else []
        assert (home.month()["to_budget"], home.balances()["Visa"]) == ("1000.00", "-2400.00"), action
    assert home.faults() == []


def test_a_corrected_starting_balance_corrects_the_debt(carrying):
    home = carrying
    home.patch("/accounts/Visa", starting_balance="-2000.00", starting_date="2025-11-05")
    assert standing(home) == ("1000.00", {"Visa debt": "-2000.00"})
    undo(home, latest(home))
    assert standing(home) == ("1000.00", DEBT)


def test_a_starting_balance_that_comes_later_is_carried_too(home):
    home.post("/accounts", name="Visa", kind="credit_card", carry_debt=True)
    home.patch("/accounts/Visa", starting_balance="-2400.00")
    assert standing(home) == ("0.00", DEBT)


def test_paying_down_takes_only_what_was_budgeted(carrying):
    home = carrying
    home.budget("2026-03", Food="100.00", **{"Visa debt": "200.00"})
    home.add("-60.00", "Food", account="Visa")
    assert card(home) == ("2460.00", "260.00", "2200.00", "0.00")
    before = standing(home)
    paid = home.post("/accounts/Visa/payments")
    assert (paid["amount"], home.balances()["Checking"], standing(home)) == ("260.00", "740.00", before)
    assert card(home) == ("2200.00", "0.00", "2200.00", "0.00")
    assert "Nothing is set aside" in home.refuses(422, "POST", "/accounts/Visa/payments")
    home.post("/accounts/Visa/payments", amount="500.00")
    assert (standing(home), card(home)) == (before, ("1700.00", "0.00", "1700.00", "500.00"))
    assert card(home, "causes")[0]["overpaid", "Visa debt"] == "500.00"


def test_an_old_card_carries_no_more_than_it_still_owes(home):
    home.add("3000.00", "Salary", "2026-01-01")
    add_card(home, day="2026-01-01")
    home.post("/transfers", from_account="Checking", to_account="Visa", amount="1900.00", date="2026-02-01")
    before = ledger_rows(home)
    assert home.patch("/accounts/Visa", carry_debt=True, payoff_date="2026-07-31")["carry_debt"]
    assert standing(home) == ("1100.00", {"Visa debt": "-500.00"})
    undo(home, latest(home))
    assert ledger_rows(home) == before


def test_debt_that_is_no_longer_carried_has_to_be_covered(carrying):
    home = carrying
    home.patch("/accounts/Visa", carry_debt=False)
    assert (card(home), home.month("2026-04")["to_budget"]) == (("2400.00", "0.00", "0.00", "2400.00"), "-1400.00")
    home.patch("/accounts/Visa", carry_debt=True)
    assert standing(home) == ("1000.00", DEBT)


@pytest.mark.parametrize(("path", "name"), [("/categories/Visa debt", "Visa debt"), ("/accounts/Visa", "Visa")])
def test_deleting_the_envelope_or_the_card_can_be_undone(carrying, path, name):
    carrying.delete(path, confirm=True, confirm_name=name)
    assert not any(one["carry_debt"] for one in carrying.items("/accounts"))
    undo(carrying, latest(carrying))
    assert (standing(carrying), carrying.get("/accounts/Visa")["carry_debt"]) == (("1000.00", DEBT), True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"kind": "checking", "carry_debt": True}, "Only a credit card"),
        ({"kind": "other", "due_day": 5}, "Only a credit card"),
        ({"due_day": 32}, "due_day"),
        ({"carry_debt": True, "starting_balance": "2400.00"}, "Put a minus"),
        ({"carry_debt": True, "off_budget": True}, "off budget"),
        ({"carry_debt": True, "payoff_date": "2026-02-01"}, "has passed"),
        ({"payoff_date": "2026-09-01"}, "payoff date"),
    ],
)
def test_what_makes_no_sense_for_a_card_is_refused(home, fields, words):
    assert words in home.refuses(422, "POST", "/accounts", **{"name": "Visa", "kind": "credit_card"} | fields)


def test_an_overdraft_is_no_card_but_an_unknown_kind_may_be(home):
    for name, kind in (("Current", "checking"), ("Old", "other"), ("Visa", "credit_card")):
        home.post("/accounts", name=name, kind=kind, starting_balance="0" if name == "Visa" else "-50.00")
    assert [one["account"] for one in home.get("/card-coverage")["items"]] == ["Old", "Visa"]
    assert "not a credit card" in home.refuses(422, "GET", "/card-coverage", account="Current")


def test_each_card_names_its_own_causes(carrying):
    home = carrying
    add_card(home, "Amex", "0")
    home.budget("2026-03", Food="50.00")
    home.add("-80.00", "Food", account="Amex")
    home.add("-10.00", "Fun", account="Visa")
    home.add("-4.00", account="Amex")
    assert card(home, "causes", name="Amex") == ({("overspent", "Food"): "30.00", ("uncategorized", None): "4.00"},)
    assert card(home, "causes") == ({("carried", "Visa debt"): "2400.00", ("overspent", "Fun"): "10.00"},)


def cover(home, name="Visa", **more):
    return home.post("/months/2026-03/cover", card=name, **more)["added"]


def test_covering_a_card_closes_its_gap_and_leaves_other_cards_and_old_debt(carrying):
    home = carrying
    add_card(home, "Amex", "0")
    home.add("-30.00", "Food", account="Amex")
    home.add("-10.00", "Fun", account="Visa")
    assert (cover(home), card(home, "gap"), card(home, "gap", name="Amex")) == ("10.00", ("0.00",), ("30.00",))
    home.add("-7.00", "Home")
    assert (cover(home, "Amex"), standing(home)) == ("37.00", ("953.00", DEBT))
    assert "as of today" in home.refuses(422, "POST", "/months/2026-04/cover", card="Visa")


def test_covering_budgets_what_was_overpaid_or_takes_back_what_was_overbudgeted(carrying):
    home = carrying
    home.post("/accounts/Visa/payments", amount="500.00")
    assert (cover(home), standing(home)) == ("500.00", ("500.00", {"Visa debt": "-1900.00"}))
    home.budget("2026-03", Food="600.00")
    home.add("-200.00", "Food", account="Visa")
    assert (cover(home), card(home)) == ("100.00", ("2100.00", "200.00", "1900.00", "0.00"))


def test_a_gap_can_be_added_to_the_debt_up_to_what_is_owed(carrying):
    home = carrying
    home.add("-80.00", "Food", account="Visa")
    home.add("-5.00", "Food")
    too_much = [{"category": "Visa debt", "amount": "85.00"}]
    assert "only 80.00" in home.refuses(422, "POST", "/months/2026-03/cover", card="Visa", sources=too_much)
    cover(home, sources=[{"category": "Visa debt", "amount": "80.00"}, {}])
    assert standing(home) == ("995.00", {"Visa debt": "-2480.00"})


def test_a_card_is_due_soon_until_it_is_paid_or_scheduled(home, set_time):
    home.add("1000.00", "Salary")
    add_card(home, balance="-300.00", due_day=15)
    dates = ("due_date", "paid_on", "scheduled_on", "due_soon")
    assert card(home, *dates) == ("2026-03-15", None, None, True)
    home.post("/accounts/Visa/payments", amount="100.00")
    assert card(home, *dates) == ("2026-03-15", "2026-03-10", None, False)
    set_time("2026-04-24T12:00Z")
    home.patch("/accounts/Visa", due_day=31)
    assert card(home, *dates) == ("2026-04-30", None, None, True)
    monthly = {"start": "2026-04-28", "frequency": "monthly"}
    home.post("/schedules", name="Autopay", account="Checking", payee="Visa", amount="-50.00", recurrence=monthly)
    assert card(home, *dates) == ("2026-04-30", None, "2026-04-28", False)
    assert home.patch("/accounts/Visa", due_day=None)["due_day"] is None


def test_a_card_in_another_currency_is_set_aside_in_the_budgets_and_paid_in_its_own(home):
    home.add("1000.00", "Salary")
    home.put("/rates/JPY/2026-03-01", rate="0.01")
    add_card(home, balance="-20000", currency="JPY", carry_debt=True)
    home.budget("2026-03", **{"Visa debt": "50.00"})
    assert (standing(home)[0], card(home)) == ("950.00", ("200.00", "50.00", "150.00", "0.00"))
    home.post("/accounts/Visa/payments")
    assert home.balances() == {"Checking": "950.00", "Savings": "0.00", "Visa": "-15000"}


@pytest.fixture
def carrying_euros(home):
    home.add("1000.00", "Salary", "2026-03-01")
    for day, rate in (("01-10", "1.00"), ("02-03", "1.30"), ("03-01", "1.20")):
        home.put(f"/rates/EUR/2026-{day}", rate=rate)
    add_card(home, balance="-2000.00", currency="EUR", carry_debt=True)
    return home


def test_older_transactions_at_other_rates_leave_to_budget_and_the_debt_alone(carrying_euros):
    home, before = carrying_euros, ledger_rows(carrying_euros)
    imported, agent = (
        upload(home, "2026-01-10,Grocer,-300.01", "2026-02-03,Cinema,-1699.99"),
        home.seen_with("categorize"),
    )
    done = [(home, imported), (home, categorize(home, "Grocer", "Food")), (agent, categorize(agent, "Cinema", "Fun"))]
    assert standing(home) == ("1000.00", DEBT)
    home.patch(f"/transactions/{home.rows(payee='Grocer')[0]['id']}", budget_amount="-333.00")
    assert (standing(home), card(home)) == (("1000.00", DEBT), ("2400.00", "0.00", "2400.00", "0.00"))
    for who, change_id in reversed([*done, (home, latest(home))]):
        undo(who, change_id)
        assert standing(home)[0] == "1000.00"
    assert ledger_rows(home)["lines"] == before["lines"]


def test_what_a_debt_in_another_currency_counts_for_is_corrected_and_undone(carrying_euros):
    home = carrying_euros
    home.patch(f"/transactions/{home.rows(account='Visa')[0]['id']}", budget_amount="-2500.00")
    corrected = latest(home)
    assert standing(home) == ("1000.00", {"Visa debt": "-2500.00"})
    undo(home, corrected)
    assert standing(home) == ("1000.00", DEBT)
    home.patch("/accounts/Visa", starting_balance="-1000.00")
    assert standing(home) == ("1000.00", {"Visa debt": "-1200.00"})


def test_an_account_that_holds_money_is_no_card_whatever_it_is_booked_at(home):
    home.put("/rates/EUR/2026-03-01", rate="1.10")
    home.post("/accounts", name="Holiday", currency="EUR", starting_balance="1000.00", starting_date="2026-03-01")
    home.add("-990.00", "Fun", account="Holiday", budget_amount="-1150.00")
    assert home.get("/card-coverage")["items"] == []


def test_the_archive_keeps_a_card(carrying, user):
    carrying.patch("/accounts/Visa", due_day=15)
    home = Moved(user, archive_of(carrying))
    upload(home, "2026-01-10,Grocer,-300.00")
    categorize(home, "Grocer", "Food")
    assert (standing(home), card(home, "due_date")) == (("1000.00", DEBT), ("2026-03-15",))


def test_an_agent_adds_a_card_reads_its_causes_and_pays_it(home, agent):
    home.add("1000.00", "Salary")
    agent.data("create_account", name="Visa", kind="credit_card", initialBalance=-2400, carry_debt=True, due_day=15)
    home.budget("2026-03", **{"Visa debt": "200.00"})
    assert 'Causes: carried "Visa debt" 2200.00. Dates: due 2026-03-15.' in agent.text("get_card_coverage")
    agent.data("pay_card", account="Visa")
    assert home.balances()["Visa"] == "-2200.00"
