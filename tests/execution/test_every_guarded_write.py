"""No write passes a limit of guarded access. The ledger before and after is the judge, and not the write path."""

import random
from collections import defaultdict
from functools import partial

import pytest

from pursefold.activity.service import OneChange
from pursefold.activity.undo import undo_change
from pursefold.execution.approval import approve_proposal, effect_of_proposal
from tests.activity.test_every_write import WRITES, first_that_works
from tests.support.routes import name_of, send
from tests.support.samples import furnish, ledger_rows

LARGEST = 10_00
PARTS = {"lines", "taggings", "payee_aliases", "budgeted_amounts", "carryover_switches", "holds", "month_notes"}
PARTS |= {"rule_references", "cards", "sightings", "matches", "statement_mappings", "loan_charges", "valuations"}


def differ(old, new, *fields):
    return not (old and new) or any(old[field] != new[field] for field in fields)


def pairs(before, after, table):
    return [(before[table].get(id_), after[table].get(id_)) for id_ in before[table].keys() | after[table].keys()]


def harms(before, after, is_undo):
    """What must wait whatever the limits are."""
    gone = {table for table in before if table != "totals" and before[table].keys() - after[table].keys()}
    deleted = before["transactions"].keys() - after["transactions"].keys()
    # An undo takes along the payees and tags that its change had made by naming them.
    for table in gone - PARTS - {"transactions"} - ({"payees", "tags"} if is_undo else set()):
        if any(old.get("transaction_id") not in deleted for old, new in pairs(before, after, table) if not new):
            yield f"deleted from {table}"
    yield from (f"changed {table}" for table in ("budgets", "exchange_rates") if before[table] != after[table])
    if any(old and new and new["closed"] > old["closed"] for old, new in pairs(before, after, "accounts")):
        yield "closed an account"
    for old, new in pairs(before, after, "transactions"):
        if old and old["reconciled"] and differ(old, new, "amount", "date", "account_id", "cleared", "reconciled"):
            yield "unlocked a transaction"


def moved(before, after):
    """The ids of the transactions whose money moved, but for the gains and starting balances that merely follow."""
    restated = {
        (old or new)["id"] for old, new in pairs(before, after, "accounts") if differ(old, new, "starting_amount")
    }
    for old, new in pairs(before, after, "transactions"):
        follows = (
            old and new and (old["revaluation"] or (old["starting_balance"] and old["account_id"] not in restated))
        )
        if differ(old, new, "amount", "date", "account_id") and not follows:
            yield (old or new)["id"]


def amounts(before, after):
    for ledger in (before, after):
        sums = defaultdict(int)
        for line in ledger["lines"].values():
            sums[line["transaction_id"]] += line["budget_amount"] or line["amount"]
        yield from (sums[id_] for id_ in moved(before, after))
    for old, new in pairs(before, after, "budgeted_amounts") + pairs(before, after, "holds"):
        yield (new["amount"] if new else 0) - (old["amount"] if old else 0)
    yield from (new["amount"] for old, new in pairs(before, after, "schedules") if new and differ(old, new, "amount"))


def passes_the_count(before, after):
    return any(moved(before, after))


def never(before, after):
    return False


def passes_the_amount(before, after):
    return any(abs(amount) > LARGEST for amount in amounts(before, after))


@pytest.fixture(scope="module")
def furnished(server):
    """Each test leaves it as it found it."""
    return furnish(server.new_user().new_household())


def undo_in_person(home, change_id):
    undo_change(home.user.caller, OneChange(change_id=change_id), home.id)


def judged(home, passes, write, is_undo=False):
    """Requires that the write either waits and changes nothing, or stays within the limits. Returns its reply."""
    before, reply = ledger_rows(home), write()
    after = ledger_rows(home)
    assert reply.is_success, reply.text
    if reply.status_code == 202:
        assert (bool(reply.json()["waits_because"]), after) == (True, before)
    else:
        assert (list(harms(before, after, is_undo)), passes(before, after)) == ([], False)
    return reply


@pytest.mark.parametrize("route", WRITES, ids=name_of)
def test_a_write_passes_no_limit_alone_in_a_batch_or_undone(furnished, route):
    home, person = furnished, furnished.user.caller
    fields = first_that_works(home, route, random.Random(name_of(route)))
    batch = fields["steps"] if name_of(route) == "run_batch" else [{"operation": name_of(route), "arguments": fields}]
    is_statement = name_of(route).startswith("import_statement")
    for limits, passes in [
        ({"transactions_per_hour": 0}, never if is_statement else passes_the_count),
        ({"largest_amount": LARGEST // 100}, passes_the_amount),
    ]:
        agent = home.seen_with("guarded", limits=limits)
        in_a_batch = judged(home, passes, partial(agent.send, "POST", "/batch", steps=batch))
        if in_a_batch.status_code != 202:
            undo_in_person(home, in_a_batch.headers["Pursefold-Change"])
        alone = judged(home, passes, partial(send, agent, route, fields))
        assert (alone.status_code == 202) == (in_a_batch.status_code == 202)
        if not (made := alone.headers.get("Pursefold-Change")):
            proposal_id = alone.json()["id"]
            made = approve_proposal(
                person, home.id, proposal_id, effect_of_proposal(person, home.id, proposal_id).fingerprint
            )
        undoing = partial(agent.send, "POST", f"/changes/{made}/undo")
        if judged(home, passes_the_count if passes is never else passes, undoing, is_undo=True).status_code == 202:
            undo_in_person(home, made)
