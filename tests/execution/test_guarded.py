"""Guarded access: everyday work goes through, and the rest waits as a proposal."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from pursefold.core.operation import OPERATIONS, Kind
from pursefold.domain.access import Access
from pursefold.domain.errors import Forbidden
from pursefold.execution.approval import approve_proposal, effect_of_proposal
from pursefold.execution.batch import Batch, run_batch
from pursefold.execution.runner import may_call
from pursefold.users.tokens import GrantLimits, caller_for_token, list_grants, lower_grant
from tests.support.abroad import open_abroad
from tests.support.automation import RENT, add_rule, sets, share, when
from tests.support.browser import add_member
from tests.support.rest import Household
from tests.support.samples import ledger_rows
from tests.support.server import running_server
from tests.support.statements import import_lines, upload

pytestmark = pytest.mark.usefixtures("tenth_of_march")

PURCHASE = {"account": "Checking", "date": "2026-03-10", "amount": "-12.00", "allow_duplicate": True}
AT_THE_MARKET = [when("payee_name", "is", "Market")]


def guarded(home, **limits):
    return home.seen_with("guarded", limits=limits)


def waits(agent, method, path, /, **fields):
    """Requires a proposal and an unchanged ledger. Returns why it waits."""
    before = ledger_rows(agent)
    reply = agent.send(method, path, **fields)
    assert (reply.status_code, ledger_rows(agent)) == (202, before), reply.text
    return reply.json()["waits_because"]


def goes(agent, method, path, /, **fields):
    """Requires a change, and returns its id."""
    reply = agent.send(method, path, **fields)
    assert reply.status_code in (200, 201), reply.text
    return reply.headers["Pursefold-Change"]


def steps(*pairs):
    return [{"operation": operation, "arguments": arguments} for operation, arguments in pairs]


def statement(count, amount="-1.00"):
    days = (dt.date(2026, 3, 9) - dt.timedelta(days=number) for number in range(count))
    return "\n".join(["Date,Payee,Amount", *(f"{day},Market,{amount}" for day in days)])


def approve_newest(home):
    proposal_id, person = home.items("/proposals")[-1]["id"], home.user.caller
    return approve_proposal(person, home.id, proposal_id, effect_of_proposal(person, home.id, proposal_id).fingerprint)


def test_everyday_work_goes_through_with_the_deletes_that_are_part_of_it(home):
    agent = guarded(home, largest_amount="100")
    lines = [{"amount": "-8.00", "category": "Food"}, {"amount": "-4.00", "category": "Fun"}]
    split = f"/transactions/{agent.add('-12.00', lines=lines, tags=['trip'], payee='Market')['id']}"
    goes(agent, "PATCH", split, lines=[{"amount": "-12.00", "category": "Food"}], tags=[])
    goes(agent, "PATCH", "/payees/Market", name="Shop")
    goes(agent, "PATCH", "/payees/Shop", name="Market")
    for amount in ("80", "0"):
        goes(agent, "PUT", "/months/2026-03/categories/Food/budgeted", amount=amount)
    rule = add_rule(agent, AT_THE_MARKET, sets("category", "Food"))
    goes(agent, "PATCH", f"/rules/{rule['id']}", actions=[sets("category", "Fun")])
    import_lines(agent, "03-11,Elsewhere,-12.00")
    goes(agent, "POST", f"{split}/unmatch")
    goes(agent, "DELETE", split, confirm=True)
    slip = goes(agent, "POST", "/transactions", **PURCHASE, payee="Never seen", tags=["new"])
    goes(agent, "POST", f"/changes/{slip}/undo")
    assert (home.items("/proposals"), home.faults()) == ([], [])


def test_what_is_destructive_waits_and_says_why(home):
    agent = guarded(home)
    home.add("-5.00", "Food", payee="Market", cleared=True)
    merge = steps(("create_tag", {"name": "first"}), ("merge_categories", {"category": "Food", "into": "Fun"}))
    assert [
        waits(agent, "DELETE", "/accounts/Checking", confirm=True, confirm_name="Checking"),
        waits(agent, "POST", "/batch", steps=merge),
        waits(agent, "POST", "/accounts/Savings/close"),
        waits(agent, "PATCH", "", currency="EUR"),
        waits(agent, "PUT", "/rates/EUR/2026-03-01", rate="900"),
    ] == [
        'Removing the account "Checking" needs approval.',
        'Removing the category "Food" needs approval.',
        'Closing the account "Savings" needs approval.',
        "Changing the settings of the whole budget needs approval.",
        "Setting an exchange rate needs approval, since it holds for the whole budget.",
    ]


def test_an_undo_gets_no_further(home):
    agent = guarded(home)
    home.post("/payees", name="Unused")
    assert "Wallet" in waits(agent, "POST", f"/changes/{goes(agent, 'POST', '/accounts', name='Wallet')}/undo")
    assert "Wallet" in waits(agent, "POST", "/undo", since="2026-01-01", confirm=True)
    slip = goes(agent, "POST", "/transactions", **PURCHASE, payee="Never seen")
    hidden = steps(
        ("undo_change", {"change_id": slip}),
        ("delete_payee", {"payee": "Unused", "confirm": True, "confirm_name": "Unused"}),
    )
    assert "Unused" in waits(agent, "POST", "/batch", steps=hidden)


def test_reconciling_goes_through_and_unlocking_waits(home):
    agent = guarded(home)
    home.post("/accounts", name="Wallet", starting_balance="100.00", starting_date="2026-03-01")
    purchase = f"/transactions/{home.add('-5.00', account='Wallet', cleared=True)['id']}"
    locking = goes(agent, "POST", "/accounts/Wallet/reconciliation", expected_balance="95.00", as_of="2026-03-10")
    goes(agent, "PATCH", purchase, category="Food", unlock=True)
    import_lines(agent, "02-20,Bakery,-8.00", account="Wallet")  # It moves the reconciled starting balance.
    assert {
        waits(agent, "PATCH", purchase, amount="-6.00", unlock=True),
        waits(agent, "PATCH", purchase, cleared=False, unlock=True),
        waits(agent, "DELETE", purchase, confirm=True, unlock=True),
        waits(agent, "PATCH", "/accounts/Wallet", starting_balance="7.00", unlock=True),
        waits(agent, "POST", f"/changes/{locking}/undo"),
    } == {"Unlocking a reconciled transaction needs approval."}


@pytest.mark.parametrize("action", [{"op": "delete-transaction"}, sets("amount", "-1"), sets("account", "Savings")])
def test_a_rule_that_would_alter_what_banks_report_waits(home, action):
    agent = guarded(home)
    assert "rule" in waits(agent, "POST", "/rules", conditions=AT_THE_MARKET, actions=[action])
    rule = add_rule(home, AT_THE_MARKET, action)
    assert "rule" in waits(agent, "PATCH", f"/rules/{rule['id']}", conditions=[when("amount", "lt", "0")])


def test_the_hour_slides_and_counts_only_what_went_through_unasked(home, set_time):
    agent = guarded(home, transactions_per_hour=3)
    first = agent.add("-1.00")
    set_time("2026-03-10T12:30Z")
    goes(agent, "POST", "/transactions/bulk", transactions=[PURCHASE] * 2)
    goes(agent, "PATCH", f"/transactions/{first['id']}", category="Food", notes="Lunch", cleared=True)
    assert waits(agent, "PATCH", f"/transactions/{first['id']}", date="2026-03-09") == (
        "This connection may add, delete or change 3 transactions an hour. It had used 3, and this takes 1."
    )
    approve_newest(home)
    assert home.row(first)["date"] == "2026-03-09"
    set_time("2026-03-10T13:00Z")
    goes(agent, "POST", "/transactions", **PURCHASE)
    assert "had used 3" in waits(agent, "POST", "/transactions", **PURCHASE)
    goes(guarded(home, transactions_per_hour=3), "POST", "/transactions", **PURCHASE)


def test_a_call_that_waits_is_not_also_made_when_it_is_retried_later(home, set_time):
    agent, transfer = guarded(home, transactions_per_hour=2), {"from_account": "Checking", "to_account": "Savings"}
    agent.add("-1.00")
    proposal = agent.post("/transfers", **transfer, amount="20", date="2026-03-10")
    set_time("2026-03-10T14:00Z")
    assert agent.post("/transfers", **transfer, amount="20", date="2026-03-10")["id"] == proposal["id"]
    assert len(home.rows()) == 1


def test_a_statement_does_not_count_but_hides_nothing_beside_it(home):
    agent = guarded(home, transactions_per_hour=2)
    imported = upload(agent, statement(310), signs="as_written")
    assert (imported.status_code, len(home.rows())) == (201, 310)
    assert "this takes 310" in waits(agent, "POST", f"/changes/{imported.headers['Pursefold-Change']}/undo")

    typed = [home.add("-2.00", account="Savings", date=f"2026-03-0{day}")["id"] for day in (7, 8, 9)]
    matching = ("import_statement", {"account": "Savings", "text": statement(3, "-2.00"), "signs": "as_written"})
    edits = [("update_transaction", {"transaction_id": id_, "amount": "-9.00"}) for id_ in typed]
    assert "this takes 3" in waits(agent, "POST", "/batch", steps=steps(matching, *edits))


def test_a_run_of_rules_and_a_bulk_insert_are_counted(home):
    agent = guarded(home, transactions_per_hour=2)
    home.post("/transactions/bulk", transactions=[PURCHASE | {"payee": "Market"}] * 3)
    add_rule(home, AT_THE_MARKET, {"op": "delete-transaction"})
    assert "this takes 3" in waits(agent, "POST", "/rules/run", overwrite=True, confirm=True)
    assert "this takes 301" in waits(agent, "POST", "/transactions/bulk", transactions=[PURCHASE] * 301)


def test_a_schedule_that_posts_by_itself_counts(home):
    agent = guarded(home, transactions_per_hour=0)
    goes(agent, "POST", "/schedules", **RENT)
    assert "this takes 1" in waits(agent, "PATCH", "/schedules/Rent", auto_post=True)
    assert "this takes 1" in waits(agent, "POST", "/schedules/Rent/post")


def test_the_largest_amount_holds_however_money_moves(home):
    agent = guarded(home, largest_amount="100")
    open_abroad(home, "Yen")
    small, large = (f"/transactions/{home.add(amount, 'Food')['id']}" for amount in ("-5.00", "-900.00"))
    home.post("/schedules", **RENT)
    goes(agent, "POST", "/transactions", **PURCHASE | {"amount": "-100.00"})
    goes(agent, "POST", "/transactions", **PURCHASE | {"account": "Yen", "amount": "-10000"})
    goes(agent, "PATCH", large, lines=[{"amount": "-600", "category": "Home"}, {"amount": "-300", "category": "Fun"}])
    assert waits(agent, "POST", "/transactions", **PURCHASE | {"amount": "-100.01"}) == (
        "The amount 100.01 is above this connection's limit of 100.00."
    )
    cancelling = [{"amount": "-905", "category": "Food"}, {"amount": "900", "category": "Fun"}]
    splitting = [share(1, "signed-amount", "-900"), share(2, "remainder")]
    for method, path, fields in [
        ("PATCH", small, {"lines": cancelling}),
        ("PATCH", large, {"account": "Savings"}),
        ("DELETE", large, {"confirm": True}),
        ("POST", "/transactions", PURCHASE | {"account": "Yen", "amount": "-1", "budget_amount": "-900"}),
        ("POST", "/accounts", {"name": "Wallet", "starting_balance": "900"}),
        ("POST", "/months/2026-03/moves", {"from": "Food", "to": "Fun", "amount": "900"}),
        ("POST", "/schedules", RENT | {"name": "More rent"}),
        ("POST", "/schedules", RENT | {"name": "Abroad", "account": "Yen", "amount": "-20000"}),
        ("PATCH", "/schedules/Rent", {"auto_post": True}),
        ("POST", "/schedules/Rent/post", {}),
        ("POST", "/rules", {"conditions": AT_THE_MARKET, "actions": splitting}),
        ("POST", "/accounts/Savings/statements", {"text": statement(2, "-900.00"), "signs": "as_written"}),
        ("POST", "/accounts/Savings/statements", {"text": statement(301, "-900.00"), "signs": "as_written"}),
    ]:
        assert "limit of 100.00" in waits(agent, method, path, **fields), path


def test_a_dry_run_says_whether_it_would_wait_and_uses_nothing_up(home):
    with home.agent("guarded", limits={"transactions_per_hour": 1}) as agent:
        batch = {"steps": steps(("create_transaction", PURCHASE))}
        assert agent.data("run_batch", **batch, dry_run=True)["dry_run"]["waits_because"] is None
        assert "change_id" in agent.data("run_batch", **batch)
        assert "it would wait as a proposal. This connection may" in agent.text("run_batch", **batch, dry_run=True)
        assert home.items("/proposals") == []
        assert "this takes 1. Nothing has changed yet." in agent.text("run_batch", **batch)


def test_what_cannot_be_a_proposal_is_refused_unless_it_is_a_sync(user):
    assert "cannot wait as a proposal" in user.api("guarded").send("POST", "/budgets", name="New").json()["detail"]
    assert user.api().items("/budgets") == []
    unjudged = [one for one in OPERATIONS.values() if one.access is Access.WRITE and one.kind is not Kind.WRITE]
    assert [one.name for one in unjudged if may_call(Access.GUARDED, one)] == ["run_bank_sync"]


def test_nothing_gets_round_the_runner_or_a_viewers_role(home):
    caller = caller_for_token(home.server.site, guarded(home).token)
    with pytest.raises(Forbidden):
        run_batch(caller, Batch(steps=steps(("create_tag", {"name": "new"}))), home.id)
    home.seen_with("guarded", add_member(home, "viewer")).refuses(403, "POST", "/transactions", **PURCHASE)


@pytest.mark.parametrize(("lowered_to", "status"), [("propose", "waiting"), ("categorize", "ended")])
def test_its_proposal_lasts_while_it_may_propose(home, lowered_to, status):
    proposal = guarded(home).post("/accounts/Savings/close")
    grant = next(one for one in list_grants(home.user.caller) if one.access == "guarded")
    lower_grant(home.user.caller, grant.id, GrantLimits(access=lowered_to))
    assert home.get(f"/proposals/{proposal['id']}")["status"] == status


def test_parallel_calls_share_one_limit_across_budgets_and_replicas(home):
    work, token = home.user.new_household("Work"), home.user.token("guarded", limits={"transactions_per_hour": 5})
    with running_server(home.server.site.settings) as replica, ThreadPoolExecutor(8) as pool:
        agents = [Household(home.user, token, budget.id) for budget in (home, work) * 2]
        agents[2].server = agents[3].server = replica
        replies = list(pool.map(lambda agent: agent.send("POST", "/transactions", **PURCHASE), agents * 5))
    assert sorted(reply.status_code for reply in replies) == [201] * 5 + [202] * 15
    assert len(home.rows() + work.rows()) == 5
