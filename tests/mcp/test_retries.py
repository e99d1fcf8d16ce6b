"""A call that comes twice counts once or is pointed out, and a likely slip is remarked on."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pursefold.mcp.toolsets import TOOLS
from tests.support.samples import ledger_rows

MOVE = {"from": "Food", "to": "Fun", "amount": 15, "month": "2026-03"}
COUNTED_TWICE = [
    ("transfer_between_categories", MOVE),
    ("hold_for_next_month", {"amount": 15, "month": "2026-03"}),
    ("update_budget_amount", {"category": "Food", "amount": 15, "month": "2026-03", "mode": "delta"}),
    ("create_rule", {"condition_field": "notes", "condition_op": "contains", "condition_value": "pizza",
                     "action_field": "category", "action_value": "Food"}),
]  # fmt: skip

pytestmark = pytest.mark.usefixtures("mid_march", "remarks_on_dates")


def said(reply):
    assert not reply.is_error, reply.content[0].text
    return "\n".join(block.text for block in reply.content)


def purchase(agent, amount, **more):
    return agent.attempt("create_transaction", **{"account": "Checking", "amount": amount} | more)


def bank_reports(agent, *lines):
    agent.data("import_statement", account="Checking", text="\n".join(["Date,Description,Amount", *lines]))


def test_every_write_tool_and_no_other_takes_a_request_id():
    taking = {name for name, tool in TOOLS.items() if "request_id" in tool.schema["properties"]}
    assert taking == {name for name, tool in TOOLS.items() if tool.operation.writes}


@pytest.mark.parametrize(("tool", "arguments"), COUNTED_TWICE)
def test_a_call_runs_once_with_a_request_id_and_is_pointed_out_without(home, agent, tool, arguments):
    home.add("100.00", "Salary")
    first = agent.attempt(tool, **arguments, request_id="one")
    after = ledger_rows(home)
    again = agent.attempt(tool, **arguments, request_id="one")
    assert (again.structured_content, again.content[0], ledger_rows(home)) == (
        first.structured_content,
        first.content[0],
        after,
    )
    assert "nothing was done again" in said(again)

    meant = agent.data(tool, **arguments)
    assert "remarks" not in meant
    repeated = agent.attempt(tool, **arguments)
    assert f"the change {meant['change_id']}, so it has counted twice" in said(repeated)
    assert repeated.structured_content["remarks"][0] in said(repeated)


def test_parallel_calls_with_one_request_id_run_once(home, agent):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: agent.data("transfer_between_categories", **MOVE, request_id="a"), range(4)))
    assert len({reply["change_id"] for reply in replies}) == 1
    assert home.envelopes("budgeted") == {"Food": "-15.00", "Fun": "15.00"}


def test_a_request_id_serves_one_request_and_a_refusal_does_not_use_it_up(agent):
    assert "Fod" in agent.error("transfer_between_categories", **MOVE | {"from": "Fod"}, request_id="a")
    agent.data("transfer_between_categories", **MOVE, request_id="a")
    other = MOVE | {"amount": 16}
    assert "used for a different request" in agent.error("transfer_between_categories", **other, request_id="a")
    assert "must be text" in agent.error("transfer_between_categories", **other, request_id=["a"])


def test_a_repeat_is_not_pointed_out_after_a_minute_or_an_undo_or_to_another_token(home, agent, set_time):
    agent.data("transfer_between_categories", **MOVE)
    with home.agent("write") as other:
        assert "remarks" not in other.data("transfer_between_categories", **MOVE)
    set_time("2026-03-15T12:01:01Z")
    later = agent.data("transfer_between_categories", **MOVE)
    assert "remarks" not in later
    agent.data("undo_change", change_id=later["change_id"])
    assert "remarks" not in agent.data("transfer_between_categories", **MOVE)


@pytest.mark.parametrize("payee", [{"payee": "Blue Heron Cafe"}, {}])
@pytest.mark.parametrize("day", ["08", "09", "10", "11", "12"])
def test_a_receipt_finds_the_banks_transaction_two_days_either_way(home, agent, day, payee):
    bank_reports(agent, "2026-03-10,SQ *BLUE HERON CAFE 4411,-4.50")
    (reported,) = home.items("/transactions")
    reply = purchase(agent, -4.5, date=f"2026-03-{day}", category="Food", **payee)
    assert reply.structured_content == {"created": False, "existing_id": reported["id"]}


def test_another_shops_payment_of_the_day_before_is_only_remarked_on(home, agent):
    bank_reports(agent, "2026-03-10,NORTHGATE PARKING,-4.50")
    (reported,) = home.items("/transactions")
    assert f"The bank has reported {reported['id']}" in said(purchase(agent, -4.5, date="2026-03-11", payee="Cafe"))
    assert len(home.items("/transactions")) == 2


@pytest.mark.parametrize(("day", "is_remarked_on"), [("08", True), ("11", False)])
def test_a_receipt_finds_the_banks_transaction_that_a_person_typed_later(home, agent, day, is_remarked_on):
    typed = home.add("-20.00", "Food", payee="Hardware", date="2026-03-10")
    bank_reports(agent, "2026-03-10,ACE HARDWARE 22,-20.00")
    reply = purchase(agent, -20, date=f"2026-03-{day}", payee="Ace Hardware")
    assert (f"The bank has reported {typed['id']}" in said(reply)) is is_remarked_on


def test_an_amount_far_above_the_payees_usual_one_is_remarked_on(agent):
    for day, amount in enumerate((-4.5, -3.8, -5.2), 1):
        purchase(agent, amount, payee="Cafe", date=f"2026-03-0{day}")
    remark = 'Check the amount: 450.00 is 100 times the usual 4.50 of "Cafe".'
    slip = purchase(agent, -450, payee="Cafe")
    assert remark in said(slip)
    agent.data("undo_change", change_id=slip.structured_content["change_id"])
    rows = [{"account": "Checking", "amount": -450, "payee": "Cafe"}]
    several = agent.attempt("create_transactions", transactions=rows)
    assert remark in said(several)
    agent.data("undo_change", change_id=several.structured_content["change_id"])

    lunch = purchase(agent, -38, payee="Cafe").structured_content
    assert "remarks" not in lunch
    assert "remarks" not in purchase(agent, -450, payee="Garage").structured_content
    assert "Check the amount" in said(agent.attempt("update_transaction", transaction_id=lunch["id"], amount=-3800))


def test_money_in_from_a_payee_who_is_only_ever_paid_is_remarked_on(agent):
    for amount in (-4.5, -3.8):
        purchase(agent, amount, payee="Cafe")
    slip = purchase(agent, 5, payee="Cafe")
    assert 'Check the sign: 5.00 is money in from "Cafe"' in said(slip)
    assert "remarks" not in agent.data("update_transaction", transaction_id=slip.structured_content["id"], amount=-5)
    for amount in (900, 910, 920):
        assert "remarks" not in purchase(agent, amount, payee="Employer").structured_content


def test_a_date_years_off_is_remarked_on(home, agent):
    old = purchase(agent, -1, date="2025-03-14").structured_content
    assert old["remarks"] == ["Check the year: the date is 2025-03-14, and today is 2026-03-15."]
    assert "Check the year" in said(purchase(agent, -2, date="2062-03-14"))
    assert "remarks" not in purchase(agent, -3, date="2025-11-20").structured_content
    assert "remarks" not in agent.data("update_transaction", transaction_id=old["id"], date="2025-03-12")
    assert "remarks" in agent.data("update_transaction", transaction_id=old["id"], date="2021-03-12")

    rows = [{"account": "Checking", "amount": "-1.00", "date": f"2020-01-{day:02}"} for day in range(1, 31)]
    remarks = agent.data("create_transactions", transactions=rows)["remarks"]
    assert (len(remarks), remarks[-1]) == (11, "Remarks left out: 20 more.")
