from decimal import Decimal

HINTS = {
    "create_split_transaction": lambda samples, fields: {"amount": sum_of(fields["splits"])},
    "update_expense": lambda samples, fields: {"id": samples.home.rows(payee="Market")[-1]["id"]},
    "update_payee": lambda samples, fields: {"name": samples.choose(["Renamed", "Market"])},
    "run_batch": lambda samples, fields: {
        "steps": [
            {"operation": "create_payee", "arguments": {"name": "Batched"}},
            {"operation": "update_payee", "arguments": {"payee": "Batched", "name": samples.choose(["One", "Two"])}},
        ]
    },
}


def sum_of(lines):
    return str(sum(Decimal(line["amount"]) for line in lines))
