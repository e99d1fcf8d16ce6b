HINTS = {
    "revise_transaction": lambda samples, fields: {"seen_version": samples.home.version()},
    "update_transactions": lambda samples, fields: {"notes": "In bulk"},
    "create_saved_filter": lambda samples, fields: {"filter": fields["filter"] | {"search": "market"}},
}


def furnish(home):
    home.post("/saved-filters", name="Trips", filter={"tag": "trip"})
