HINTS = {"update_saved_report": lambda samples, fields: {"name": "Renamed"}}


def furnish(home):
    home.post("/saved-reports", name="Shops", query={"group_by": "payee", "chart": "donut"}, pinned=True)
