HINTS = {
    # A version ahead of all, so that the same request can be sent again after an undo.
    "revise_transaction": lambda samples, fields: {"seen_version": 2**62},
    "update_transactions": lambda samples, fields: {"notes": "In bulk"},
    "create_saved_filter": lambda samples, fields: {"filter": fields["filter"] | {"search": "market"}},
}


def furnish(home):
    home.post("/saved-filters", name="Trips", filter={"tag": "trip"})
