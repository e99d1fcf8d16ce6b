from pursefold.core.context import reading
from pursefold.store.tables.statements import Match

STATEMENT = {
    "text": "Date,Payee,Amount\n2026-03-20,Hardware shop,-17.35\n",
    "base64": None,
    "columns": "date=1",
    "encoding": None,
    "part": None,
}

HINTS = dict.fromkeys(("import_statement", "preview_statement"), lambda samples, fields: STATEMENT)
HINTS["import_statements"] = lambda samples, fields: {
    "files": [{"name": "march.csv", "text": STATEMENT["text"]}],
    "choices": [{"account": choice["account"]} for choice in fields.get("choices", ()) if "account" in choice],
}
HINTS["unmatch_transaction"] = lambda samples, fields: {"transaction_id": _matched(samples.home), "match_id": None}
HINTS["review_transfer"] = lambda samples, fields: _possible_transfer(samples.home)


def furnish(home):
    home.add("-6.45", "Fun", "2026-03-25", payee="Kiosk")
    home.post(
        "/accounts/Checking/statements", text="Date,Payee,Amount\n2026-03-26,ZQ81,-6.45\n2026-03-24,To Kim,-31.07\n"
    )
    home.post("/accounts/Savings/statements", text="Date,Payee,Amount\n2026-03-25,From Kim,31.07\n", signs="as_written")


def _possible_transfer(home):
    pairs = [(one["sent"]["id"], one["received"]["id"]) for one in home.get("/suggestions")["transfers"]]
    sent, received = pairs[0] if pairs else ("t_000000000000", "t_000000000001")
    return {"transaction_id": sent, "other_transaction_id": received, "is_transfer": True}


def _matched(home):
    with reading(home.user.caller, home.id) as context:
        return next((match.transaction_id for match in context.having(Match)), "t_000000000000")
