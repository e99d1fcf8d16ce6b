"""Saved reports, and a report as a file."""

import csv
import io
import zipfile

import pytest

from tests.support.moving import Moved

MARCH = {"start_date": "2026-03-01", "end_date": "2026-03-31"}


@pytest.fixture
def shopped(home, set_time):
    set_time("2026-03-20T12:00Z")
    home.add("-30.00", "Food", "2026-03-02", payee="Market", tags=["trip"])
    home.add("-20.00", "Fun", "2026-03-03", payee="Cinema", tags=["work"], account="Savings")
    home.add("-5.00", "Food", "2026-02-03", payee="Kiosk")
    return home


def totals(home, **query):
    return {one["name"]: one["total"] for one in home.get("/reports/query", **query)["items"]}


def file_of(home, **query):
    reply = home.send("GET", "/downloads/report", **query)
    assert reply.is_success, reply.text
    return reply.content


def rows_of(home, **query):
    return list(csv.DictReader(io.StringIO(file_of(home, **query).decode("utf-8-sig"), newline="")))


def undo_last(home):
    home.post(f"/changes/{home.items('/changes')[0]['id']}/undo")


def test_a_range_in_words_moves_and_arguments_override(shopped, set_time):
    shopped.post("/saved-reports", name="Shops", query={"group_by": "payee", "period": "last month"})
    assert totals(shopped, saved="shops") == {"Kiosk": "-5.00"}
    assert totals(shopped, saved="Shops", group_by="category", start_date="2026-03-03") == {"Fun": "-20.00"}
    assert [row["Payee"] for row in rows_of(shopped, saved="Shops")] == ["Kiosk"]
    with shopped.agent("read", toolset="chat") as agent:
        assert "Kiosk" in agent.text("run_report", saved="Shops")
    set_time("2026-04-02T12:00Z")
    assert totals(shopped, saved="Shops") == {"Market": "-30.00", "Cinema": "-20.00"}


def test_whole_months_end_before_this_one(shopped):
    found = shopped.get("/reports/query", period="last 3 whole months")
    assert (found["start_date"], found["end_date"], found["total"]) == ("2025-12-01", "2026-02-28", "-5.00")


@pytest.mark.parametrize(
    ("field", "path", "name"),
    [
        ("category", "categories", "Food"),
        ("group", "groups", "Living"),
        ("payee", "payees", "Market"),
        ("tag", "tags", "trip"),
        ("account", "accounts", "Checking"),
    ],
)
def test_it_lasts_through_a_renaming(shopped, field, path, name):
    shopped.post("/saved-reports", name="Mine", query={field: name, "group_by": "month"})
    before = totals(shopped, saved="Mine")
    shopped.patch(f"/{path}/{name}", name="Other")
    assert totals(shopped, saved="Mine") == before != {}


@pytest.mark.parametrize(
    ("field", "name", "path", "merge"),
    [
        ("category", "Food", "/categories/Food/merge", {"into": "Fun"}),
        ("tag", "trip", "/tags/trip/merge", {"into": "work"}),
        ("payee", "Market", "/payees/merge", {"payees": ["Market"], "into": "Cinema"}),
    ],
)
def test_a_saved_report_and_a_saved_filter_follow_a_merge_and_its_undo(shopped, field, name, path, merge):
    shopped.post("/saved-reports", name="Mine", query={field: name, "group_by": "month", **MARCH})
    shopped.post("/saved-filters", name="Mine", filter={field: name, **MARCH})
    shopped.post(path, **merge)
    assert totals(shopped, saved="Mine") == {"2026-03": "-50.00"}
    assert len(shopped.rows(**shopped.items("/saved-filters")[0]["query"])) == 2
    undo_last(shopped)
    assert totals(shopped, saved="Mine") == {"2026-03": "-30.00"}


def test_one_whose_filter_is_deleted_says_so_and_never_counts_more(shopped):
    shopped.post("/saved-reports", name="Trips", query={"tag": "trip"})
    shopped.delete("/tags/trip", confirm=True, confirm_name="trip")
    assert 'The tag that "Trips" filters by is deleted' in shopped.refuses(409, "GET", "/reports/query", saved="Trips")
    assert "deleted" in shopped.get("/saved-reports/Trips")["problem"]
    assert totals(shopped, saved="Trips", tag="work") == {"Fun": "-20.00"}
    undo_last(shopped)
    assert totals(shopped, saved="Trips") == {"Food": "-30.00"}


def test_what_cannot_run_is_not_saved(shopped):
    shopped.post("/saved-reports", name="Taken", query={})
    shopped.refuses(409, "POST", "/saved-reports", name="taken", query={})
    shopped.refuses(404, "POST", "/saved-reports", name="New", query={"category": "Nothing"})
    for query in ({"period": "soon"}, {"chart": "pie"}, {"measure": "budgeted", "group_by": "payee"}):
        shopped.refuses(422, "POST", "/saved-reports", name="New", query=query)
        shopped.refuses(422, "PATCH", "/saved-reports/Taken", query=query)
    for number in range(6):
        shopped.post("/saved-reports", name=f"Pinned {number}", query={}, pinned=True)
    assert "Unpin one" in shopped.refuses(422, "PATCH", "/saved-reports/Taken", pinned=True)


def test_it_is_in_the_archive(shopped, user):
    shopped.post("/saved-reports", name="Food", query={"category": "Food", "chart": "lines"}, pinned=True)
    copy = Moved(user, shopped.request("GET", "/export").content)
    assert copy.items("/saved-reports") == shopped.items("/saved-reports")
    assert copy.get("/reports/query", saved="Food")["items"][0]["amounts"] == ["-5.00", "-30.00"]


def test_a_files_columns_sum_to_the_report_whatever_a_limit_cuts(shopped):
    rows = rows_of(shopped, group_by="payee", step="month", limit=1)
    assert [[row[name] for name in ("Payee", "Total", "2026-02", "2026-03")] for row in rows] == [
        ["Market", "-30.00", "0.00", "-30.00"],
        ["Everything else", "-25.00", "-5.00", "-20.00"],
    ]
    months = rows_of(shopped, group_by="month", compare="previous_period", period="this month")
    assert [(row["Month"], row["Total"], row["Previous"]) for row in months] == [("2026-03", "-50.00", "-5.00")]


def test_a_name_is_no_formula_in_either_file(home):
    home.add("-1.50", "Food", payee="=1+1")
    assert rows_of(home, group_by="payee")[0]["Payee"] == "'=1+1"
    with zipfile.ZipFile(io.BytesIO(file_of(home, group_by="payee", format="xlsx"))) as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert ("<t>=1+1</t>" in sheet, "<v>-1.50</v>" in sheet, "<f>" in sheet) == (True, True, False)
