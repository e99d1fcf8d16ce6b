import re
from datetime import date

import pytest

from pursefold.demo.bank_files import sample_files
from tests.support.onboarding import assert_agrees_with_the_accounts
from tests.support.statements import zipped


@pytest.mark.parametrize("today", [date(2026, 3, 10), date(2026, 12, 31)], ids=str)
def test_the_sample_files_lead_to_a_funded_budget(user, set_time, today):
    set_time(f"{today}T12:00Z")
    home = user.new_budget()
    assert home.request("POST", "/imports", files={"file": ("all.zip", zipped(sample_files(today)))}).status_code == 201
    stated = [re.search(r"<BALAMT>([^<]+)", text)[1] for text in sample_files(today).values()]
    assert sorted(one["balance"] for one in home.items("/accounts")) == sorted(stated)
    plan = home.post("/first-budget")
    assert (len(plan["schedules"]), plan["possible_transfers"], plan["short_by"]) == (8, 0, "0.00")
    assert_agrees_with_the_accounts(home, plan["month"])
