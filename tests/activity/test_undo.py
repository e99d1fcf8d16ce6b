"""Undo, over REST."""

import pytest
from sqlalchemy import update

from pursefold.activity import erasure
from pursefold.activity.erasure import erase_history
from pursefold.activity.undo import OneChange, undo_change
from pursefold.domain.errors import Forbidden
from pursefold.store.tables.log import LoggedChange
from pursefold.users.tokens import caller_for_token
from tests.support.browser import plain_browser
from tests.support.samples import ledger_rows


def latest(home):
    return home.get("/changes", limit=1)["items"][0]["id"]


def undo(home, change):
    return home.post(f"/changes/{change}/undo")


def blocked(home, change):
    return home.refuses(409, "POST", f"/changes/{change}/undo")


def edit(home, row, **fields):
    home.patch(f"/transactions/{row['id']}", **fields)
    return latest(home)


def test_an_undo_happens_once_and_can_itself_be_undone(home):
    home.add("-5.00", "Food", payee="Market", tags=["trip"])
    added, after = latest(home), ledger_rows(home)
    first = undo(home, added)
    assert (home.rows(), home.items("/payees"), home.items("/tags")) == ([], [], [])
    assert first["id"] in blocked(home, added)
    assert undo(home, first["id"])["summary"].startswith("Redid: Added -5.00")
    assert ledger_rows(home) == after
    undo(home, added)
    assert home.rows() == []


@pytest.mark.parametrize("has_messages", [True, False], ids=["messages", "as 0.1.0 logged it"])
def test_undoing_an_undo_is_called_a_redo_whatever_the_names_say(home, has_messages):
    home.post("/payees", name="Undid: it")
    added, said = home.get("/changes", limit=1)["items"][0]["summary"], []
    for _ in range(3):
        if not has_messages:
            with home.server.site.database.write() as connection:
                connection.execute(update(LoggedChange).values(message=None))
        said.append(undo(home, latest(home))["summary"])
    assert said == [f"Undid: {added}", f"Redid: {added}", f"Undid: {added}"]


def test_a_person_is_told_what_is_in_the_way_with_no_ids(home):
    home.post("/payees", name="Market")
    added = latest(home)
    home.seen_with(name="Sam").patch("/payees/Market", name="Shop")
    assert f"In the way is {latest(home)}, by Sam" in blocked(home, added)
    with plain_browser(home.server, home.user) as web:
        reply = web.post(f"/budgets/{home.id}/changes/{added}/undo", headers={"HX-Request": "true"})
    detail = reply.json()["detail"]
    assert detail.startswith("That cannot be undone, because Sam has since made this change: ")
    assert detail.endswith(". Undo that first.")
    assert "_" not in detail


def test_only_a_later_edit_of_the_same_field_is_in_the_way(home):
    row = home.add("-5.00", "Food")
    recategorized, first, second = (
        edit(home, row, **one) for one in ({"category": "Fun"}, {"notes": "a"}, {"notes": "b"})
    )
    undo(home, edit(home, row, notes="c"))
    assert f"In the way is {second}" in blocked(home, first)
    undo(home, recategorized)
    assert (home.envelopes("spent"), home.row(row)["notes"]) == ({"Food": "-5.00"}, "b")


def test_a_later_transaction_keeps_what_it_depends_on(home):
    home.post("/accounts", name="Wallet")
    made = latest(home)
    home.add("-5.00", account="Wallet")
    assert latest(home) in blocked(home, made)


def test_a_payee_that_came_with_a_transaction_stays_if_others_use_it(home):
    home.add("-5.00", payee="Market")
    first = latest(home)
    home.add("-6.00", payee="Market")
    undo(home, first)
    assert [row["payee"] for row in home.rows()] == ["Market"]


def test_a_transaction_does_not_come_back_into_an_account_that_is_gone(home):
    home.delete(f"/transactions/{home.add('-5.00', account='Savings')['id']}", confirm=True)
    deleted = latest(home)
    home.delete("/accounts/Savings", confirm=True, confirm_name="Savings")
    assert latest(home) in blocked(home, deleted)


@pytest.mark.parametrize("method", ["PATCH", "DELETE"])
def test_a_name_that_was_taken_since_is_in_the_way(home, method):
    fields = {"name": "Old"} if method == "PATCH" else {"confirm": True, "confirm_name": "Savings"}
    home.call(method, "/accounts/Savings", **fields)
    freed = latest(home)
    home.post("/accounts", name="SAVINGS")
    assert latest(home) in blocked(home, freed)


def test_a_later_reconciliation_is_in_the_way_but_an_earlier_one_is_not(home):
    row = home.add("-5.00")
    corrected, noted = edit(home, row, amount="-6.00"), edit(home, row, notes="n")
    locked = edit(home, row, reconciled=True)
    assert locked in blocked(home, corrected)
    undo(home, noted)
    undo(home, edit(home, row, amount="-7.00", unlock=True))
    assert (home.row(row)["amount"], home.row(row)["reconciled"]) == ("-6.00", True)


def test_an_undo_that_would_break_an_invariant_names_the_change_in_the_way(home):
    row = home.add("-5.00", "Food")
    uncategorized = edit(home, row, category="")
    made_a_transfer = edit(home, row, payee="Savings")
    assert made_a_transfer in blocked(home, uncategorized)


def test_no_money_goes_back_into_an_account_that_was_closed_since(home):
    row = home.add("5.00", account="Savings")
    noted, corrected = edit(home, row, notes="n"), edit(home, row, amount="6.00")
    home.post("/accounts/Savings/close", transfer_to="Checking")
    closed = latest(home)
    assert f"In the way is {closed}" in blocked(home, corrected)
    for change in (noted, closed, corrected):
        undo(home, change)
    assert home.balances() == {"Checking": "0.00", "Savings": "5.00"}


def test_an_account_does_not_come_back_on_budget_with_later_transactions(home):
    home.patch("/accounts/Savings", off_budget=True)
    moved = latest(home)
    home.add("5.00", account="Savings")
    assert f"In the way is {latest(home)}" in blocked(home, moved)


def test_names_swapped_in_a_batch_swap_back(home):
    renames = [("Checking", "Spare"), ("Savings", "Checking"), ("Spare", "Savings")]
    before = ledger_rows(home)
    home.post(
        "/batch", steps=[{"operation": "update_account", "arguments": {"account": a, "name": b}} for a, b in renames]
    )
    undo(home, latest(home))
    assert ledger_rows(home) == before


def test_a_token_undoes_only_its_own_changes_and_a_person_any(home):
    row, filer = home.add("-5.00", "Food"), home.seen_with("categorize")
    added, filed = latest(home), edit(filer, row, category="Fun", tags=["new"])
    for other in (filer, home.seen_with("write")):
        other.refuses(403, "POST", f"/changes/{added}/undo")
    undo(filer, filed)
    assert home.row(row) == row
    by_person = undo_change(home.user.caller, OneChange(change_id=added), home.id)
    home.refuses(403, "POST", f"/changes/{by_person.id}/undo")
    assert home.rows() == []


def test_all_that_an_agent_did_since_a_time_is_undone_at_once_after_a_preview(home, set_time):
    agent = home.seen_with(name="Helper")
    set_time("2026-03-09T12:00Z")
    kept = agent.add("-1.00", "Food")
    set_time("2026-03-10T12:00Z")
    row = agent.add("-2.00")
    undo(agent, edit(agent, row, notes="x"))
    edit(agent, kept, category="Fun")
    home.add("-4.00")
    after = ledger_rows(home)
    assert 'as "Food": category "Fun"' in agent.refuses(409, "POST", "/undo", since="2026-03-10")
    home.refuses(403, "POST", "/undo", since="2026-03-10", actor="Helper", confirm=True)
    done = agent.post("/undo", since="2026-03-10T11:00", confirm=True)
    assert (home.envelopes("spent"), home.balances()["Checking"]) == ({"Food": "-1.00"}, "-5.00")
    undo(agent, done["id"])
    assert ledger_rows(home) == after
    assert [bool(one["undone_by"]) for one in home.items("/changes", actor="Helper")] == [0, 1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("rows_per_step", [2, 20_000])
def test_an_owner_erases_old_history_and_the_ledger_stays(home, set_time, monkeypatch, rows_per_step):
    monkeypatch.setattr(erasure, "_ROWS_PER_STEP", rows_per_step)
    set_time("2100-01-01T12:00Z")
    row = home.add("-5.00", date="2100-01-01", notes="secret")
    old = latest(home)
    set_time("2100-01-02T12:00Z")
    recent = edit(home, row, amount="-6.00")
    with pytest.raises(Forbidden):
        erase_history(caller_for_token(home.server.site, home.token), home.id, "2100-01-02")
    assert erase_history(home.user.caller, home.id, "2100-01-02") == 7
    home.refuses(404, "GET", f"/changes/{old}")
    undo(home, recent)
    assert home.row(row) == row
