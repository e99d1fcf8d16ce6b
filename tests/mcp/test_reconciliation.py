"""Explaining a gap, and booking a residual."""

import pytest

pytestmark = pytest.mark.usefixtures("mid_march")

RESIDUAL = {"account": "Checking", "category": "Fun"}


def test_explanations_come_strongest_first(home, agent):
    lone = home.add("-48.20", date="2026-01-20")
    later = home.add("48.20", date="2026-03-18")
    elsewhere = home.add("48.20", account="Savings")
    twins = [home.add("-48.20", date=date, payee="Market") for date in ("2026-03-11", "2026-03-10")]
    version = home.version()
    gap = agent.data("reconcile_account", account="Checking", expected_balance=-96.4)
    assert (gap["balance"], gap["difference"]) == ("-144.60", "48.20")
    assert [(one["cause"], one["transactions"]) for one in gap["explanations"]] == [
        ("entered_twice", twins),
        ("other_account", [elsewhere]),
        ("after_cutoff", [later]),
        ("same_amount", [lone]),
    ]
    recent = agent.text("reconcile_account", account="Checking", expected_balance=-96.4, lookback_days=30)
    assert (twins[0]["id"] in recent, lone["id"] in recent, home.version()) == (True, False, version)


def test_a_gap_that_only_a_combination_fits_is_left_unexplained(home, agent):
    home.add("-30.00", cleared=True)
    home.add("-20.00")
    assert "No single transaction" in agent.text("reconcile_account", account="Checking", expected_balance=0)
    bank = {"account": "Checking", "expected_balance": -30}
    assert "check balance_counts" in agent.text("reconcile_account", **bank)
    assert "They match" in agent.text("reconcile_account", **bank, balance_counts="cleared_only")
    assert agent.data("reconcile_account", **bank, as_of="2026-03-09")["balance"] == "0.00"


def test_a_residual_goes_by_all_transactions_and_tells_of_the_uncleared(home, agent):
    home.add("-100.00", cleared=True)
    home.add("-20.00", date="2026-03-15")
    text = agent.text("reconcile_currency_residual", **RESIDUAL)
    assert (
        "1 transaction not marked cleared, of -20.00. Without, it is -100.00 and the adjustment would be 100.00" in text
    )
    assert (home.balances()["Checking"], home.envelopes("spent")) == ("0.00", {"Fun": "120.00"})
    changes = home.items("/changes")
    assert agent.data("reconcile_currency_residual", **RESIDUAL)["status"] == "already_matches"
    assert home.items("/changes") == changes


def test_a_residual_refuses_dates_ahead_or_impossible_and_checks_for_duplicates(home, agent):
    home.add("-5.00", date="2026-03-15", cleared=True)
    assert "after today" in agent.error("reconcile_currency_residual", **RESIDUAL, date="tomorrow")
    assert "does not exist" in agent.error("reconcile_currency_residual", **RESIDUAL, date="2026-09-31")
    target = RESIDUAL | {"target_balance": -10, "payee": "Bank", "notes": "drift"}
    assert agent.data("reconcile_currency_residual", **target)["created"] is False
    text = agent.text("reconcile_currency_residual", **target, allow_duplicate=True)
    assert text.endswith('-5.00 in "Checking" payee "Bank" category "Fun" notes "drift" (cleared)')


@pytest.mark.parametrize(
    ("choice", "amount", "reading"), [("exclude", "-40.00", "not counting"), ("include", "80.00", "counting")]
)
def test_a_residual_asks_about_transactions_dated_ahead(home, agent, choice, amount, reading):
    home.add("-100.00", cleared=True)
    home.add("-80.00", date="2026-04-12")
    home.add("-40.00", date="2026-03-16", imported_id="bank-1")
    _, posted, planned, question = agent.text("reconcile_currency_residual", **RESIDUAL, target_balance=-140).split(
        "\n"
    )
    assert "the bank has reported it" in posted
    assert "may not have seen it" in planned
    assert 'of -40.00, or "include" if so, for 80.00' in question
    assert len(home.rows()) == 3
    transaction = agent.data("reconcile_currency_residual", **RESIDUAL, target_balance=-140, future_rows=choice)[
        "transaction"
    ]
    assert transaction["amount"] == amount
    assert transaction["notes"] == f"FX residual adjustment ({reading} 2 transactions dated after today)"


def test_a_residual_is_not_taken_for_a_payment_that_the_bank_reported(home, agent):
    home.add("-40.00", payee="Bank", date="2026-03-14", imported_id="bank-1")
    booked = agent.data("reconcile_currency_residual", **RESIDUAL, payee="Bank", target_balance=-80)
    assert (booked["status"], home.balances()["Checking"]) == ("booked", "-80.00")


def test_an_off_budget_residual_takes_no_category(home, agent):
    home.post("/accounts", name="Abroad", off_budget=True)
    agent.text("reconcile_currency_residual", account="Abroad", category="Fun", target_balance=3)
    assert (home.balances()["Abroad"], home.envelopes("spent")) == ("3.00", {})


def test_the_far_side_of_an_accounts_own_transfer_explains_nothing(home, agent):
    home.add("-50.00", payee="Savings")
    gap = agent.data("reconcile_account", account="Checking", expected_balance=0, as_of="2026-03-31")
    assert [one["cause"] for one in gap["explanations"]] == ["same_amount"]
