"""Banks that send purchases as money in."""

import pytest

from tests.support.banks.owner import at


@pytest.fixture
def card(bank):
    """It owes 300 from before and 45 for two purchases, and says all of it the wrong way round."""
    books = bank.open(opening="300")
    books.add("2026-03-10", "40.00", "Grocer")
    books.add("2026-03-12", "5.00", "Bus")
    return books


PUT_RIGHT = [("03-10", "-40.00", "Grocer"), ("03-12", "-5.00", "Bus")]


@at("gocardless")
@pytest.mark.parametrize("institution", ["SEB_KORT_AB_SE_SKHSFI21", "SEB_CARD_ESSESESS", "CETELEM_CETMPTP1XXX"])
def test_a_known_card_is_right_with_no_option_set(owner, bank, card, institution):
    bank.bank_id = institution
    if institution.startswith("SEB"):
        listed = {"ITAV": "1655.00", "expected": "300.00", "nonInvoiced": "-45.00"}
        card.balances = [bank.listed_balance(*one) for one in listed.items()]
    owner.link_all()
    assert (owner.ledger(), owner.home.balances()["Everyday"], owner.agrees()) == (PUT_RIGHT, "-345.00", True)
    assert (owner.sync()["accounts"][0]["signs_corrected"], owner.ledger()) == (False, PUT_RIGHT)


@at("gocardless")
def test_a_card_that_would_hold_money_once_reversed_is_asked_about(owner, bank, card):
    bank.bank_id, card.balances = "CETELEM_CETMPTP1XXX", [bank.listed_balance("ITBD", "-345.00")]
    owner.link_all()
    assert [one["remedy"] for one in owner.source()["problems"]] == ["confirm_balance"]
    owner.confirm_balance("-345")
    assert (owner.home.balances()["Everyday"], owner.link["health"]) == ("-345.00", "ok")


@at("gocardless")
def test_what_was_synced_before_a_card_was_known_is_put_right(owner, bank, card):
    owner.link_all()
    owner.wait(days=30)
    owner.sync()
    bank.bank_id = "CETELEM_CETMPTP1XXX"
    assert owner.sync()["accounts"][0]["signs_corrected"]
    assert (owner.ledger(), owner.home.balances()["Everyday"], owner.agrees()) == (PUT_RIGHT, "-345.00", True)


@at("gocardless")
def test_only_pending_purchases_lack_their_minus_at_nbg(owner, bank, books):
    bank.bank_id = "NBG_ETHNGRAAXXX"
    books.add("2026-03-17", "7.00", None, remittanceInformationUnstructured="ΑΓΟΡΑ ΕΠΙΣΤΡΟΦΗ")
    books.add("2026-03-18", "12.00", None, None, True, remittanceInformationUnstructured="ΑΓΟΡΑ ΦΟΥΡΝΟΣ")
    books.add("2026-03-19", "50.00", None, None, True, remittanceInformationUnstructured="ΚΑΤΑΘΕΣΗ")
    owner.link_all()
    assert [row["amount"] for row in owner.rows()] == ["7.00", "-12.00", "50.00"]


def test_the_choice_puts_right_what_was_synced_and_can_be_taken_back(owner, card):
    owner.link_all()
    grocer = owner.rows()[0]["id"]
    owner.home.patch(f"/transactions/{grocer}", category="Food", notes="Party")
    owner.reverse_signs()
    assert [(row["amount"], row["needs_review"]) for row in owner.rows()] == [("-40.00", True), ("-5.00", True)]
    assert [(row["id"], row["notes"], row["lines"][0]["category"]) for row in owner.rows()[:1]] == [
        (grocer, "Party", "Food")
    ]
    assert (owner.home.balances()["Everyday"], owner.agrees(), owner.source()["reverse_signs"]) == (
        "-345.00",
        True,
        True,
    )
    assert len(owner.home.rows(account="Everyday")) == 3
    assert (owner.sync()["added"], owner.home.faults()) == (0, [])
    owner.reverse_signs(False)
    assert ([row["amount"] for row in owner.rows()], owner.home.balances()["Everyday"]) == (["40.00", "5.00"], "345.00")


@at("simplefin")
def test_the_choice_holds_from_the_first_sync(owner, card):
    owner.connect()
    owner.post(
        f"/{owner.link_id}/accounts", **owner.choices(Everyday="new"), **{f"reverse-{owner.source()['id']}": "true"}
    )
    owner.sync()
    assert (owner.ledger(), owner.home.balances()["Everyday"]) == (PUT_RIGHT, "-345.00")


@at("simplefin")
def test_a_typed_purchase_is_matched_once_the_signs_are_right_and_a_deleted_one_stays_deleted(owner, card):
    owner.link_all()
    owner.home.delete(f"/transactions/{owner.rows()[1]['id']}", confirm=True)
    typed = owner.home.add("-40.00", "Food", date="2026-03-10", payee="Grocer", account="Everyday")
    owner.wait(days=30)
    owner.sync()
    owner.reverse_signs()
    assert [(row["id"], row["cleared"]) for row in owner.rows()] == [(typed["id"], True)]


@at("simplefin")
def test_a_reversal_that_is_undone_is_made_again_and_only_once(owner, card):
    owner.link_all()
    owner.reverse_signs()
    owner.undo_latest()
    assert owner.home.balances()["Everyday"] == "345.00"
    assert [owner.sync()["accounts"][0]["signs_corrected"] for _ in range(2)] == [True, False]
    assert (owner.ledger(), owner.home.balances()["Everyday"], owner.home.faults()) == (PUT_RIGHT, "-345.00", [])


@at("simplefin")
def test_a_reversal_waits_for_a_sync_that_works(owner, card):
    owner.link_all()
    card.fault = "down"
    owner.reverse_signs()
    card.fault = None
    owner.sync()
    assert (owner.ledger(), owner.agrees()) == (PUT_RIGHT, True)


def test_a_receipt_on_the_opening_balance_goes_to_the_new_one(owner, card):
    def opening():
        (start,) = (one for one in owner.home.rows(account="Everyday") if one["starting_balance"])
        return f"/transactions/{start['id']}/attachments"

    owner.link_all()
    owner.home.request("POST", opening(), files={"file": ("statement.pdf", b"%PDF-1.4 %%EOF")})
    for reverse, balance in ((True, "-345.00"), (False, "345.00")):
        owner.reverse_signs(reverse)
        assert [one["name"] for one in owner.home.items(opening())] == ["statement.pdf"]
        assert owner.home.balances()["Everyday"] == balance
