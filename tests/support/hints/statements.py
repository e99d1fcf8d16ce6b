STATEMENT = {
    "text": "Date,Payee,Amount\n2026-03-20,Hardware shop,-17.35\n",
    "base64": None,
    "columns": "date=1",
    "encoding": None,
    "part": None,
}

HINTS = dict.fromkeys(("import_statement", "preview_statement"), lambda samples, fields: STATEMENT)
