def of_the_loan(**more):
    return lambda samples, fields: {"account": "Loan", **more}


def a_new_account(samples, fields):
    terms = {"kind": "loan", "interest_rate": "4.5", "payment": "90.00", "escrow": "10.00"}
    return terms if fields.keys() & {"interest_rate", "payment", "escrow"} else {}


EXTRAS = {"extra": "5.00", "one_off": "5.00", "one_off_month": None}
HINTS = {
    "create_account": a_new_account,
    "get_loan": of_the_loan(),
    "get_payoff": of_the_loan(**EXTRAS),
    "plan_debts": of_the_loan(**EXTRAS),
    "set_debt_targets": of_the_loan(extra="5.00"),
    "set_loan_terms": of_the_loan(interest_rate="4.5", payment="90.00", escrow="10.00"),
    "remove_loan_terms": of_the_loan(date="2026-01-02"),
    "update_account_value": lambda samples, fields: {"account": "Fund", "date": "2026-03-12"},
    "get_account_gains": lambda samples, fields: {"start_date": "2026-01-02", "end_date": "2026-03-31"},
}


def furnish(home):
    start = {"starting_balance": "-900.00", "starting_date": "2026-01-02"}
    home.post("/accounts", name="Loan", kind="loan", interest_rate="6", payment="100.00", **start)
    home.post("/accounts", name="Fund", kind="investment")
