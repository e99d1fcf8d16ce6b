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
HINTS["unmatch_transaction"] = lambda samples, fields: {"transaction_id": _matched(samples.home), "match_id": None}


def furnish(home):
    home.add("-6.45", "Fun", "2026-03-25", payee="Kiosk")
    home.post("/accounts/Checking/statements", text="Date,Payee,Amount\n2026-03-26,ZQ81,-6.45\n")


def _matched(home):
    with reading(home.user.caller, home.id) as context:
        return next((match.transaction_id for match in context.having(Match)), "t_000000000000")
