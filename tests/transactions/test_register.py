"""What the register needs of the service layer, through REST."""

import random
from decimal import Decimal

import pytest

from pursefold.ledger import lookups
from pursefold.transactions.register import get_register
from pursefold.transactions.search import TransactionQuery
from tests.support.register import lines_of


@pytest.fixture(scope="module")
def stocked(server):
    home = server.new_user().new_household()
    home.post("/accounts", name="Pension", off_budget=True)
    home.add("900.00", "Salary", payee="Employer", cleared=True)
    home.add("-4.50", "Food", payee="Café Luna", notes="100% rye", tags=["trip"])
    home.add("-60.00", payee="Savings")
    home.add("-1234.00", account="Pension", payee="Fees")
    home.add("7.00")
    parts = [{"amount": "-20.00", "category": "Fun", "payee": "Kiosk"}, {"amount": "-10.00", "notes": "Stamps"}]
    home.add("-30.00", payee="Market", lines=parts)
    return home


@pytest.mark.parametrize("most_summed", [0, 100], ids=["many", "few"])
@pytest.mark.parametrize(
    ("query", "matches", "total"),
    [
        ({"search": "CAFE"}, 1, "-4.50"),
        ({"search": "%"}, 1, "-4.50"),
        ({"search": "#trip"}, 1, "-4.50"),
        ({"search": "4,50"}, 1, "-4.50"),
        ({"search": "4"}, 1, "-4.50"),
        ({"search": "-1,234"}, 1, "-1234.00"),
        ({"search": "luna food"}, 1, "-4.50"),
        ({"search": "luna fun"}, 0, "0.00"),
        ({"search": "market"}, 1, "-30.00"),
        ({"search": "market stamps"}, 1, "-10.00"),
        ({"search": "savings"}, 1, "-60.00"),
        ({"flow": "spending"}, 2, "-34.50"),
        ({"flow": "income"}, 2, "907.00"),
        ({"flow": "budget"}, 4, "872.50"),
        ({"flow": "spending", "payee": "Market"}, 1, "-10.00"),
        ({"flow": "budget", "no_payee": True}, 1, "7.00"),
        ({"flow": "spending", "untagged": True}, 1, "-30.00"),
        ({"group": "Living"}, 2, "-24.50"),
        ({"state": "cleared"}, 1, "900.00"),
        ({"review": True}, 2, "-3.00"),
    ],
    ids=str,
)
def test_a_filter_counts_and_sums_its_lines(stocked, monkeypatch, most_summed, query, matches, total):
    monkeypatch.setattr(lookups, "MOST_SUMMED", most_summed)
    page = get_register(stocked.user.caller, TransactionQuery(**query), stocked.id).model_dump(mode="json")
    assert stocked.get("/transactions", **query)["items"] == page["items"]
    assert (page["matches"], len(page["items"]), page["total"]) == (matches, matches, total)
    assert sum(
        Decimal(page["shares"].get(transaction["id"], transaction["amount"])) for transaction in page["items"]
    ) == Decimal(total)


EDITS = [
    {"notes": "Ours"},
    {"notes": "Theirs"},
    {"amount": "-2.00"},
    {"amount": "-3.00"},
    {"category": "Fun"},
    {"category": "Home"},
    {"date": "2026-03-11"},
    {"tags": ["one"]},
    {"tags": ["two"]},
    {"cleared": True},
]


def test_of_two_edits_both_stand_or_the_second_is_refused(home):
    rng = random.Random(7)
    for _ in range(25):
        transaction, (first, second) = home.add("-1.00", "Food", allow_duplicate=True), rng.choices(EDITS, k=2)
        seen, path = home.version(), f"/transactions/{transaction['id']}"
        home.patch(path, **first)
        if first.keys() == second.keys() and first != second:
            assert "Not saved: Test token changed" in home.refuses(
                409, "POST", f"{path}/revision", seen_version=seen, **second
            )
        else:
            revised = home.post(f"{path}/revision", seen_version=seen, **second)
            now = revised["transaction"] | {"category": revised["transaction"]["lines"][0]["category"]}
            assert (now | first | second, revised["also_changed_by"]) == (now, ["Test token"])


def test_two_ways_of_splitting_one_transaction_collide(home):
    transaction, seen = home.add("-9.00"), home.version()
    path, own_line = f"/transactions/{transaction['id']}", {"id": transaction["lines"][0]["id"]}
    home.patch(path, lines=[{"amount": "-5.00", "category": "Food"}, {"amount": "-4.00", "category": "Fun"}])
    for line in ({}, own_line):
        ours = [line | {"amount": "-1.00"}, {"amount": "-8.00"}]
        assert "Not saved" in home.refuses(409, "POST", f"{path}/revision", seen_version=seen, lines=ours)


def test_a_bulk_category_leaves_alone_what_cannot_take_it(home):
    split = home.add("-9.00", lines=[{"amount": "-5.00", "category": "Food"}, {"amount": "-4.00"}])
    plain, transfer = home.add("-1.00", tags=["old"]), home.add("-2.00", payee="Savings")
    ids = [transaction["id"] for transaction in (split, plain, transfer)]
    outcome = home.post(
        "/transactions/bulk-update", transaction_ids=ids, category="fun", add_tags=["#new"], remove_tags=["old"]
    )
    assert (outcome["done"], outcome["left_alone"], home.row(plain)["tags"]) == (1, 2, ["new"])
    assert lines_of(home, split) == [("-5.00", "Food"), ("-4.00", None)]
    assert home.items("/changes")[0]["summary"] == 'Changed 1 transaction: category "Fun", tagged "new", untagged "old"'
    assert "None of these" in home.refuses(
        422, "POST", "/transactions/bulk-update", transaction_ids=ids[:1], category="Fun"
    )


def test_one_locked_transaction_stops_a_whole_bulk_change(home):
    transactions = [home.add("-1.00"), home.add("-2.00", payee="Savings"), *home.rows(account="Savings")]
    home.patch(f"/transactions/{transactions[1]['id']}", reconciled=True)
    ids = [transaction["id"] for transaction in transactions]
    home.refuses(409, "POST", "/transactions/bulk-update", transaction_ids=ids, date="2026-03-01")
    home.refuses(409, "POST", "/transactions/bulk-delete", transaction_ids=ids, confirm=True)
    assert "This would delete" in home.refuses(
        409, "POST", "/transactions/bulk-delete", transaction_ids=ids, unlock=True
    )
    home.post("/transactions/bulk-delete", transaction_ids=ids, confirm=True, unlock=True)
    assert (home.rows(), home.faults()) == ([], [])


def test_an_adjustment_books_only_the_difference_that_was_seen(home):
    home.add("10.00", cleared=True)
    home.add("-3.00")
    path, statement = "/accounts/Checking/adjustment", {"balance_counts": "cleared_only", "as_of": "2026-03-31"}
    assert "matches" in home.refuses(409, "POST", path, expected_balance="10", **statement)
    assert "is now -1.00" in home.refuses(409, "POST", path, expected_balance="9", difference="-2", **statement)
    assert home.post(path, expected_balance="9", difference="-1", category="Fun", **statement)["locked"] == 2
    assert home.envelopes("spent") == {"Fun": "-1.00"}


def test_a_saved_filter_needs_a_free_name_and_something_to_filter(home):
    saved = home.post("/saved-filters", name="Open", filter={"uncategorized": True, "min_amount": "-5.5"})
    assert saved["query"] == {"min_amount": "-5.5", "uncategorized": "1"}
    home.refuses(409, "POST", "/saved-filters", name="open", filter={"search": "x"})
    home.refuses(422, "POST", "/saved-filters", name="All", filter={"search": ""})
    home.delete("/saved-filters/Open", confirm=True)
    assert home.items("/saved-filters") == []


def test_a_word_in_very_many_payees_names_finds_each_transaction_once(home):
    bought = [{"account": "Checking", "amount": "-1", "payee": f"Stall {n}", "notes": "stall"} for n in range(101)]
    home.post("/transactions/bulk", transactions=bought, allow_duplicate=True)
    home.add("-2", "Food", payee="Grocer")
    found = home.get("/transactions", search="stall")
    assert (found["matches"], found["total"]) == (101, "-101.00")
