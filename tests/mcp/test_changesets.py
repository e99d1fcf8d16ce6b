"""apply_changeset, called with categorize access."""

import pytest


@pytest.fixture
def filer(home):
    with home.agent("categorize") as agent:
        yield agent


def reasons(filer, *changes):
    return [one["reason"] for one in filer.data("apply_changeset", changes=changes)["rejected_changes"]]


def test_a_known_name_is_resolved_to_its_category(home, filer):
    transaction, pets = home.add("-5.00"), home.post("/categories", name="Pets", group="Living")
    assert reasons(filer, {"id": transaction["id"], "category": "Pets"}) == []
    assert home.row(transaction)["lines"][0]["category_id"] == pets["id"]
    assert "Pets" in home.items("/changes")[0]["summary"]


def test_an_unknown_name_is_rejected_and_leaves_nothing_behind(home, filer):
    bad, good = home.add("-5.00"), home.add("-6.00")
    entries = [{"id": bad["id"], "category": "NoSuchCategory", "tags": ["new"]}, {"id": good["id"], "category": "Fun"}]
    (reason,) = reasons(filer, *entries)
    assert "NoSuchCategory" in reason
    assert (home.row(bad), home.items("/tags"), home.faults()) == (bad, [], [])
    assert home.envelopes("spent") == {"Fun": "-6.00"}


def test_tags_are_added_and_notes_set_with_the_category_left_alone(home, filer):
    transaction = home.add("-5.00", "Food", tags=["trip"])
    assert (
        reasons(filer, {"id": transaction["id"], "tags": ["important"]}, {"id": transaction["id"], "notes": "ask"})
        == []
    )
    assert home.row(transaction) == transaction | {"tags": ["important", "trip"], "notes": "ask"}


def test_an_ambiguous_name_is_rejected(home, filer):
    transaction = home.add("-5.00")
    for group in ("Living", "Custom"):
        home.post("/categories", name="Pets", group=group)
    (reason,) = reasons(filer, {"id": transaction["id"], "category": "Pets"})
    assert "ambiguous" in reason
    assert home.row(transaction) == transaction


def test_an_entry_of_the_wrong_shape_is_rejected_alone(home, filer):
    transaction = home.add("-5.00")
    bad = [{"category": "Food", "amount": -500}, {"tags": "one"}, {"notes": "x" * 10_001}, {"tags": []}]
    found = reasons(
        filer, *({"id": transaction["id"]} | one for one in bad), {}, {"id": transaction["id"], "notes": "kept"}
    )
    for reason, cause in zip(found, ('"amount"', "tags:", "notes:", "names no", "id:"), strict=True):
        assert cause in reason
    assert home.row(transaction) == transaction | {"notes": "kept"}


def test_no_split_is_collapsed_and_no_transfer_unlinked(home, filer):
    split = home.add("-5.00", lines=[{"amount": -2, "category": "Food"}, {"amount": -3}])
    transfer = home.add("-9.00", payee="Savings")
    ids = (split["id"], transfer["id"], split["lines"][1]["id"])
    assert len(reasons(filer, *({"id": id_, "category": "Fun"} for id_ in ids))) == 2
    assert (home.envelopes("spent"), home.row(transfer)) == ({"Food": "-2.00", "Fun": "-3.00"}, transfer)


def test_nothing_else_changes_by_another_tool(home, filer):
    transaction = home.add("-5.00", "Food")
    halves = [{"amount": -2}, {"amount": -3}]
    edits = {"amount": -1, "date": "today", "payee": "Shop", "cleared": True, "account": "Savings", "lines": halves}
    for name, value in edits.items():
        assert "Categorize access" in filer.error(
            "update_transaction", transaction_id=transaction["id"], **{name: value}
        )
    assert home.row(transaction) == transaction
