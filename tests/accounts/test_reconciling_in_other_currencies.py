"""An account in another currency is compared with its bank in that currency."""

import pytest

from tests.support.abroad import both_amounts, open_abroad
from tests.support.browser import plain_browser

pytestmark = pytest.mark.usefixtures("tenth_of_march")


@pytest.fixture(autouse=True)
def accounts(home):
    open_abroad(home)
    home.add("5000", "Salary", "2026-03-02", account="Yen", cleared=True)


def test_an_equal_number_in_another_currency_explains_nothing(home):
    home.add("-12.50", "Food")
    gap = home.get("/accounts/Yen/reconciliation", expected_balance="3750")
    assert (gap["balance"], gap["difference"], gap["explanations"]) == ("5000", "-1250", [])


def test_adjustments_are_in_that_currency(home):
    done = home.post("/accounts/Yen/adjustment", expected_balance="3750", difference="-1250", category="Food")
    assert (done["balance"], both_amounts(home, "Yen")[-1]) == ("3750", ("-1250", "-8.38"))
    assert home.items("/changes")[0]["summary"].endswith("after an adjustment of -1250 JPY")
    residual = home.post("/accounts/Dinars/residual", category="Food", target_balance="-0.005")
    assert (residual["adjustment"], both_amounts(home, "Dinars")) == ("-0.005", [("-0.005", "-0.02")])


def test_the_page_reads_the_banks_figure_in_that_currency(home):
    home.add("1.235", "Salary", account="Dinars", cleared=True)
    with plain_browser(home.server, home.user) as client:
        form = {"bank": "1.235", "as_of": "2026-03-10"}
        assert client.post(f"/budgets/{home.id}/accounts/Dinars/reconcile", data=form).status_code == 303
    assert home.rows(account="Dinars")[0]["reconciled"]


def test_its_history_is_in_that_currency(home):
    home.patch("/accounts/Yen", starting_balance="1000", starting_date="2026-03-01")
    history = home.get("/accounts/Yen/balances")
    assert [history[name] for name in ("starting_balances", "change", "closing_balance")] == ["1000", "5000", "6000"]
