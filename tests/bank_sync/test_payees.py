"""Who is named as the payee."""

import pytest

from tests.support.banks.owner import at

TEXT = "remittanceInformationUnstructured"
PIX = {"payer": {"name": "Ana"}, "receiver": {"name": "Bruno"}}


@pytest.mark.parametrize(
    ("provider", "amount", "text", "sent", "payee"),
    [
        ("gocardless", "-5", "Processor", {"ultimateCreditor": "Bakery"}, "Bakery"),
        ("gocardless", "5", "Processor", {"ultimateDebtor": "Employer"}, "Employer"),
        ("gocardless", "-5", None, {"debtorName": "Bakery", TEXT: "Thanks"}, "Bakery"),
        ("gocardless", "5", None, {"creditorName": "Bakery"}, "Bakery"),
        ("gocardless", "-5", None, {"debtorName": "HOLDER, Hanna", TEXT: "Cash"}, "Cash"),
        (
            "gocardless",
            "-5",
            "NOTPROVIDED",
            {"remittanceInformationStructuredArray": ["Fee", {"reference": "Q1"}]},
            "Fee Q1",
        ),
        ("enable_banking", "-5", "CARD-123456", {"remittance_information": ["Bakery"]}, "Bakery"),
        ("enable_banking", "-5", None, {"bank_transaction_code": {"description": "Interest"}}, "Interest"),
        (
            "pluggy",
            "-5",
            "COMPRA",
            {"merchant": {"name": "", "businessName": "Padaria"}, "paymentData": PIX},
            "Padaria",
        ),
        ("pluggy", "-5", "PIX", {"paymentData": PIX}, "Bruno"),
        ("pluggy", "5", "PIX", {"paymentData": PIX}, "Ana"),
        ("simplefin", "-5", None, {"payee": "N/A", "memo": "Bakery"}, "Bakery"),
        ("akahu", "-5", "Bakery", {"merchant": {"name": "Unknown"}}, "Bakery"),
    ],
)
def test_the_payee_is_the_other_party(owner, bank, amount, text, sent, payee):
    bank.open(details={"ownerName": "Hanna Holder"}).add("2026-03-10", amount, text, **sent)
    owner.link_all()
    assert [row["payee"] for row in owner.rows()] == [payee]


@at("gocardless")
def test_the_holder_is_known_from_other_transactions(owner, books):
    books.add("2026-03-10", "-5.00", "Bakery", debtorName="H Holder")
    books.add("2026-03-11", "-50.00", None, debtorName="H Holder", **{TEXT: "Cash"})
    owner.link_all()
    assert [row["payee"] for row in owner.rows()] == ["Bakery", "Cash"]


def test_the_banks_whole_text_is_kept(owner, books):
    books.add("2026-03-15", "-5.00", "CARTE 14/03 BOULANGERIE")
    owner.link_all()
    assert [(row["payee"], row["imported_payee"]) for row in owner.rows()] == [
        ("Boulangerie", "CARTE 14/03 BOULANGERIE")
    ]
