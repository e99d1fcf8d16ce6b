"""Tools that add, change and delete transactions."""

from concurrent.futures import ThreadPoolExecutor

ENTRY = {"account": "Checking", "date": "2026-03-10", "amount": -12}
MOVE = {"from_account": "Checking", "to_account": "Savings", "amount": 200, "date": "2026-03-10"}
SPLIT = ENTRY | {"splits": [{"category": "Food", "amount": -5, "notes": "bread"}, {"category": "Home", "amount": -7}]}
OUT = ENTRY | {"amount": -200, "payee": "Savings"}
IN = {"account": "Savings", "date": "2026-03-11", "amount": 200, "payee": "PAYMENT RECEIVED"}


def test_the_duplicate_check_holds_for_every_kind_of_entry_under_concurrent_calls(home, agent):
    calls = [("create_transaction", ENTRY | {"amount": -1}), ("create_split_transaction", SPLIT)]
    calls += [("create_transfer", MOVE), ("create_transactions", {"transactions": [ENTRY | {"amount": -2}]})]
    with ThreadPoolExecutor(12) as pool:
        texts = list(pool.map(lambda call: agent.text(call[0], **call[1]), calls * 3))
    assert sum("allow_duplicate" in text for text in texts) == 8
    assert home.balances() == {"Checking": "-215.00", "Savings": "200.00"}
    for tool, arguments in calls:
        agent.text(tool, **arguments, allow_duplicate=True)
    assert home.balances() == {"Checking": "-430.00", "Savings": "400.00"}


def test_a_payee_that_names_an_account_is_a_transfer_unless_a_category_says_purchase(home, agent):
    home.post("/accounts", name="Pension", off_budget=True)
    agent.text("create_transaction", **ENTRY | {"amount": -1, "payee": "savings"})
    agent.text("create_transaction", **ENTRY | {"amount": -20, "payee": "Savings", "category": "Food"})
    agent.text("create_transaction", **ENTRY | {"amount": -300, "payee": "Pension", "category": "Home"})
    assert home.balances() == {"Checking": "-321.00", "Savings": "1.00", "Pension": "300.00"}
    assert home.envelopes("spent") == {"Food": "-20.00", "Home": "-300.00"}


def test_a_transfer_is_two_linked_transactions_with_no_category(home, agent):
    assert "two different accounts" in agent.error("create_transfer", **MOVE | {"to_account": "checking"})
    assert "greater than 0" in agent.error("create_transfer", **MOVE | {"amount": -5})
    (line,) = agent.data("create_transfer", **MOVE, notes="rainy day")["lines"]
    other = home.row({"id": line["transfer_transaction_id"]})
    assert (line["category"], other["account"], other["amount"]) == (None, "Savings", "200.00")
    assert other["notes"] == "rainy day"


def test_a_transfer_is_not_added_over_its_other_side(home, agent):
    known = home.post("/transactions", **IN, imported_id="bank-7")
    calls = {"create_transfer": MOVE, "create_transaction": OUT, "create_transactions": {"transactions": [OUT]}}
    for tool, arguments in calls.items():
        assert agent.data(tool, **arguments) == {"created": False, "existing_id": known["id"]}
    agent.text("create_transfer", **MOVE | {"date": "2026-03-09"})
    assert home.balances() == {"Checking": "-200.00", "Savings": "200.00"}  # The bank's has become its other side.


def test_a_payment_that_both_banks_reported_becomes_one_transfer(home, agent):
    sent = home.add("-200.00", payee="ONLINE PMT", imported_id="bank-1")
    categorized = home.add("200.00", "Salary", account="Savings", imported_id="bank-2")
    received = home.post("/transactions", **IN | {"date": "2026-03-13"}, imported_id="bank-3")
    before = home.balances()
    linked = agent.data("update_transaction", transaction_id=sent["id"], payee="Savings")
    assert linked["lines"][0]["transfer_transaction_id"] == received["id"]
    assert [home.row(received)[field] for field in ("payee", "date", "imported_id")] == [
        "Checking",
        "2026-03-13",
        "bank-3",
    ]
    assert (home.balances(), home.row(categorized), home.faults()) == (before, categorized, [])
    agent.text("undo_change", change_id=linked["change_id"])
    assert (home.row(sent), home.row(received)) == (sent, received)


def test_a_bank_id_of_another_account_is_refused_until_it_is_said_to_be_chance(home, agent):
    known = home.add("-1.00", account="Savings", imported_id="7")
    transactions = [ENTRY | {"imported_id": "7"}]
    assert agent.data("create_transactions", transactions=transactions)["existing_id"] == known["id"]
    assert agent.data("create_transactions", transactions=transactions, allow_duplicate=True)["total"] == "-12.00"


def test_an_edit_that_names_no_field_is_not_reported_as_done(home, agent):
    transaction, version = home.add("-5.00", "Food"), home.version()
    assert '"" clears' in agent.error("update_transaction", transaction_id=transaction["id"], category=None)
    assert "name a field" in agent.error("update_category", category="Food")
    assert "name a field" in agent.error("update_category_group", group="Living")
    assert "give a date" in home.refuses(422, "PATCH", f"/tracker/expenses/{transaction['id']}", note="")
    assert home.version() == version


def test_a_split_needs_two_parts_that_sum_to_its_amount(home, agent):
    assert "-1.00 is left to place" in agent.error("create_split_transaction", **SPLIT | {"amount": -13})
    assert "at least 2" in agent.error("create_split_transaction", **SPLIT | {"splits": SPLIT["splits"][:1]})
    transaction = agent.data("create_split_transaction", **SPLIT, payee="Market", cleared=True)
    assert (transaction["payee"], transaction["cleared"], transaction["lines"][0]["notes"]) == ("Market", True, "bread")
    assert home.envelopes("spent") == {"Food": "-5.00", "Home": "-7.00"}


def test_a_batch_names_every_bad_transaction_and_writes_nothing(home, agent):
    home.patch("/accounts/Savings", closed=True)
    transactions = [ENTRY | {"payee": "New shop"}, ENTRY | {"category": "Nowhere"}, ENTRY | {"date": "2026-02-30"}]
    transactions += [OUT, ENTRY, ENTRY | {"amount": -200, "date": "2026-03-11"}]
    error = agent.error("create_transactions", transactions=transactions).splitlines()
    causes = ["Nowhere", "does not exist", "closed", "row 1 has the same"]
    for number, (line, cause) in enumerate(zip(error[1:-1], causes, strict=True), 2):
        assert line.startswith(f"Row {number}: ")
        assert cause in line
    assert "fine, but were not written" in error[-1]
    assert (home.rows(), home.items("/payees")) == ([], [])


def test_a_batch_is_one_change_and_cannot_be_sent_twice(home, agent):
    transactions = [ENTRY | {"imported_id": "a"}, ENTRY | {"imported_id": "b", "allow_duplicate": True}]
    before = len(home.items("/changes"))
    assert agent.data("create_transactions", transactions=transactions)["total"] == "-24.00"
    assert "imported_id" in agent.text("create_transactions", transactions=transactions, allow_duplicate=True)
    assert (len(home.rows()), len(home.items("/changes"))) == (2, before + 1)


def test_a_batch_refuses_both_sides_of_one_movement_in_any_order_and_wording(home, agent):
    mirror = IN | {"payee": "Checking"}
    for transactions in ([OUT, IN], [IN, OUT], [OUT, mirror], [mirror, OUT]):
        assert "row 1 look like the two sides" in agent.error("create_transactions", transactions=transactions)
    assert "row 1" in agent.error("create_transactions", transactions=[OUT, mirror | {"date": OUT["date"]}])
    assert home.rows() == []
    agent.text("create_transactions", transactions=[OUT, OUT | {"date": "2026-03-11"}, IN | {"date": "2026-03-13"}])
    assert home.balances() == {"Checking": "-400.00", "Savings": "600.00"}


def test_a_batch_ends_with_what_its_transfers_did_to_the_budget(home, agent):
    home.post("/accounts", name="Pension", off_budget=True)
    transactions = [OUT, ENTRY, OUT | {"amount": -7, "payee": "Pension"}, OUT | {"amount": 9, "payee": "Pension"}]
    *_, within, leaving, entering = agent.text("create_transactions", transactions=transactions).splitlines()
    assert '200.00 from "Checking" to "Savings": the budget does not change' in within
    assert "leaves the budget" in leaving
    assert 'from "Pension" to "Checking": money enters' in entering


def test_an_update_changes_only_what_it_names(home, agent):
    transaction = home.add("-5.00", "Food", payee="Market", notes="milk")
    edited = agent.data("update_transaction", transaction_id=transaction["id"], amount=-6, cleared=True, notes=None)
    assert [edited[field] for field in ("amount", "cleared", "payee", "notes")] == ["-6.00", True, "Market", "milk"]
    assert "category: Field required" in agent.error("recategorize_transaction", transaction_id=transaction["id"])
    assert home.envelopes("spent") == {"Food": "-6.00"}


def test_a_delete_previews_any_transaction_that_it_can_delete(home, agent):
    part = agent.data("create_split_transaction", **SPLIT)["lines"][0]
    transactions = [part, home.add("-8.00", date="2199-01-01"), home.add("8.50", date="1950-01-01", account="Savings")]
    home.add("-8.50", account="Savings")
    for transaction in transactions:
        before = home.rows()
        assert transaction["amount"] in agent.error("delete_transaction", transaction_id=transaction["id"])
        assert home.rows() == before
        agent.text("delete_transaction", transaction_id=transaction["id"], confirm=True)
    assert sorted(transaction["amount"] for transaction in home.rows()) == ["-7.00", "-8.50"]


def test_bank_sync_says_that_nothing_is_linked_and_logs_no_change(home, agent):
    changes = home.items("/changes")
    assert "no account is linked" in agent.text("run_bank_sync")
    assert agent.data("run_bank_sync", account="savings")["not_linked"] == ["Savings"]
    assert "no account" in agent.error("run_bank_sync", account="Nowhere")
    assert home.items("/changes") == changes
