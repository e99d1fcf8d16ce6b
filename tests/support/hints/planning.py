from tests.support.planning import await_review

EVERY_MONTH = {"start": "2026-03-20", "frequency": "monthly"}


def a_target(samples, fields):
    bill = {"due_date": "2026-03-20", "pay_from": "Checking"} if fields.keys() & {"pay_from", "payee"} else {}
    if "income_category" in fields:
        others = dict.fromkeys(("amount", "cap", "due_date", "repeat_months", "weekdays", "pay_from", "payee"))
        return others | {"kind": "percent", "percent": "10", "income_category": "Salary"}
    others = {"repeat_months": None, "weekdays": None, "percent": None, "of_last_month": False}
    return {"kind": "monthly", "amount": "45.00"} | others | bill


def a_cover(samples, fields):
    if "card" in fields:
        return {"month": "this month", "card": "Store card"}
    sources = {"sources": [{"category": "Food"}]} if "sources" in fields else {}
    return {"month": "this month", "category": "Fun", "purchase": "9.00", "overbudgeted": False} | sources


def a_split(samples, fields):
    first, last = fields["splits"]
    return {
        "transaction_id": samples.home.rows(payee="Market")[-1]["id"],
        "splits": [first | {"amount": "-5.00"}, last | {"amount": None}],
    }


HINTS = {
    "set_target": a_target,
    "remove_target": lambda samples, fields: {"category": "Home"},
    "snooze_target": lambda samples, fields: {"category": "Home", "snoozed": True},
    "fund_targets": lambda samples, fields: {"month": "this month"},
    "cover_overspending": a_cover,
    "preview_cover": a_cover,
    "fill_budget": lambda samples, fields: {"month": "2026-04", "source": "last_month"},
    "split_transaction": a_split,
    "split_transactions": lambda samples, fields: {"transactions": [a_split(samples, fields["transactions"][0])]},
    "set_schedule": lambda samples, fields: {"account": "Checking", "amount": "-7.25", "recurrence": EVERY_MONTH},
    "lock_reconciliation": lambda samples, fields: {"account": "Savings", "expected_balance": "91.07", "as_of": None},
}


def furnish(home):
    home.put("/categories/Home/target", kind="monthly", amount="50.00")
    await_review(home, home.rows(payee="Employer"))
