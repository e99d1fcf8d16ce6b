"""Tools for loans and other debts."""

from pursefold.core.tool_text import flags, labelled, listed, paragraph
from pursefold.core.tools import FULL, form, tool
from pursefold.domain.text import quoted
from pursefold.loans.payoff import PayoffOutcome, PayoffView, get_payoff
from pursefold.loans.plans import DebtPlan, DebtTargetsSet, plan_debts, set_debt_targets
from pursefold.loans.service import LoanView, get_loan, remove_loan_terms, set_loan_terms

_MOST_PAYMENTS = 12


@tool("get_loan", get_loan, FULL)
@tool("set_loan_terms", set_loan_terms, FULL)
@tool("remove_loan_terms", remove_loan_terms, FULL)
def describe_loan(loan: LoanView) -> str:
    terms = [
        f"from {one.date} {one.interest_rate}%, {labelled(payment=one.payment, escrow=one.escrow or None)}"
        for one in loan.terms
    ]
    payments = [
        f"{one.date} {one.amount}: "
        + labelled(interest=one.interest, escrow=one.escrow or None, principal=one.principal)
        + flags(estimate=one.is_estimate)
        for one in loan.payments
    ]
    return paragraph(
        f"{quoted(loan.account)} owes {loan.owed} {loan.currency}.",
        listed("Terms", terms) or "It has no interest rate and payment.",
        (loan.payoff.warning or f"Left to pay: {_describe_outcome(loan.payoff)}.") if loan.payoff else None,
        listed("Payments", payments, _MOST_PAYMENTS),
    )


@form("get_loan", get_payoff, FULL, description="With extra or one_off, what paying more would leave.")
def describe_payoff(payoff: PayoffView) -> str:
    return payoff.warning or f"Left to pay: {_describe_outcome(payoff)}."


@tool("plan_debts", plan_debts, FULL)
def describe_plan(plan: DebtPlan) -> str:
    debts = [
        f"{quoted(one.account)} owes {one.owed} at {one.interest_rate}%: pay {one.planned_payment} next, "
        + _describe_outcome(one)
        for one in plan.debts
    ]
    outcomes = {"The payments alone": plan.without_plan, "Avalanche": plan.avalanche, "Snowball": plan.snowball}
    return paragraph(
        *(f"{name}: {_describe_outcome(outcome)}." for name, outcome in outcomes.items() if debts),
        listed(f"By {plan.strategy}", debts) or "No loan or card with terms owes anything.",
        listed("Left out until set_loan_terms gives them a rate and a payment", plan.without_terms),
        *plan.warnings,
    )


@tool("set_debt_targets", set_debt_targets, FULL)
def describe_targets(done: DebtTargetsSet) -> str:
    targets = [f"{quoted(one.category)} {one.describe()}" for one in done.targets]
    return paragraph(listed("Set these targets", targets), *done.warnings)


def _describe_outcome(outcome: PayoffOutcome) -> str:
    if not outcome.months:
        return "never paid off" if outcome.months is None else "nothing"
    return f"{outcome.months} payments until {outcome.last_month}, with {outcome.interest} of interest"
