"""What each payment into a loan went to."""

from collections import defaultdict

from pursefold.core.context import Context
from pursefold.core.loans import read_loan
from pursefold.core.models import Money, Result
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.loans import Charge, Charged
from pursefold.store.tables.ledger import Account, Line, Payee, Transaction
from pursefold.store.tables.loans import LoanCharge, LoanTerms


class PaymentParts(Result):
    """In the loan's currency."""

    interest: Money
    escrow: Money
    principal: Money
    is_estimate: bool
    """The lender has not reported the interest."""


def payment_parts(context: Context, account_id: str) -> dict[str, PaymentParts]:
    """By the payment's line in the account. One from before the loan had terms is left out."""
    account, money = context.by_id(Account)[account_id], context.currency_of(account_id).to_major
    if account.kind != AccountKind.LOAN:
        return {}
    context.settle()

    def parts_of(amount: int, charges: list[Charged]) -> PaymentParts:
        interest, escrow = (-sum(one.amount for one in charges if one.charge is kind) for kind in Charge)
        return PaymentParts(
            interest=money(interest),
            escrow=money(escrow),
            principal=money(amount - interest - escrow),
            is_estimate=any(one.is_estimate and one.amount and one.charge is Charge.INTEREST for one in charges),
        )

    def compute() -> dict[str, PaymentParts]:
        loan, by_payment = read_loan(context, account), defaultdict(list)
        for one in loan.charges:
            by_payment[one.payment_id].append(one)
        payments = (one for one in loan.entries if one.is_payment and (one.id in by_payment or one.date >= loan.since))
        return {one.id: parts_of(one.amount, by_payment[one.id]) for one in payments}

    return context.derived(
        ("loan payments", account_id), [Account, Transaction, Line, Payee, LoanTerms, LoanCharge], compute
    )
