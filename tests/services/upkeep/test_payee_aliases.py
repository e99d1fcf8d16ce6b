"""A payee's former names and bank texts go on meaning it."""

from tests.support.automation import add_rule, sets, when
from tests.support.statements import upload


def bank_reports(home, text, day):
    """Returns the transaction that the bank's line became."""
    upload(home, f"Date,Payee,Amount\n2026-02-{day},{text},-{day}.40").raise_for_status()
    return home.rows(start_date=f"2026-02-{day}", end_date=f"2026-02-{day}")[0]


def payees(home):
    return [one["name"] for one in home.items("/payees")]


def undo_latest(home):
    return home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")


def test_an_import_finds_a_payee_through_renames_and_merges(home):
    home.patch(f"/payees/{bank_reports(home, 'Hlltp', 14)['payee']}", name="Hill")
    assert bank_reports(home, "HLLTP", 15)["payee"] == "Hill"
    home.post("/payees/merge", payees=["Hill"], into="Hilltop Market")
    assert bank_reports(home, "Hlltp", 16)["payee"] == "Hilltop Market"
    assert home.add("-1.00", payee="hill")["payee"] == "Hilltop Market"
    assert (payees(home), len(home.rows(payee="Hlltp")), home.faults()) == (["Hilltop Market"], 4, [])


def test_undoing_a_merge_gives_each_payee_its_names_back(home):
    home.post("/payees", name="Kiosk")
    home.post("/payees", name="Hlltp")
    home.patch("/payees/Hlltp", name="Hill")
    home.post("/payees/merge", payees=["Hill"], into="Kiosk")
    undo_latest(home)
    assert [home.get(f"/payees/{name}")["name"] for name in ("Hlltp", "Hill", "Kiosk")] == ["Hill", "Hill", "Kiosk"]


def test_a_payee_that_is_given_an_alias_as_its_name_takes_it(home):
    for name in ("Bakery", "Cafe"):
        home.post("/payees", name=name)
    home.patch("/payees/Bakery", name="Rolls")
    home.post("/payees", name="bakery")
    home.patch("/payees/Cafe", name="Beans")
    home.patch("/payees/Rolls", name="Cafe")
    assert [home.get(f"/payees/{name}")["name"] for name in ("Bakery", "Cafe", "Rolls")] == ["bakery", "Cafe", "Cafe"]
    home.delete("/payees/Cafe", confirm=True, confirm_name="Cafe")
    for name in ("Cafe", "Rolls"):
        home.refuses(404, "GET", f"/payees/{name}")


def test_payees_can_be_merged_under_a_former_name(home):
    for name in ("Orla", "Orla Metro"):
        home.post("/payees", name=name)
    home.patch("/payees/Orla", name="Orla Extra")
    home.post("/payees/merge", payees=["Orla Extra", "Orla Metro"], into="Orla")
    assert payees(home) == ["Orla"]


def test_an_alias_does_not_get_its_payee_merged_or_deleted(home):
    home.post("/payees", name="Stall")
    home.post("/payees/merge", payees=["Stall"], into="Market")
    assert "alias" in home.refuses(422, "POST", "/payees/merge", payees=["Stall"], into="Kiosk")
    assert "alias" in home.refuses(422, "DELETE", "/payees/Stall", confirm=True, confirm_name="Market")


def test_a_rule_that_sets_a_payee_by_name_follows_a_rename(home):
    add_rule(home, when("imported_payee", "contains", "hlltp"), sets("payee_name", "Hill"))
    bank_reports(home, "Hlltp North", 14)
    home.patch("/payees/Hill", name="Hilltop Market")
    assert (bank_reports(home, "Hlltp South", 15)["payee"], payees(home)) == ("Hilltop Market", ["Hilltop Market"])
