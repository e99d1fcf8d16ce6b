"""A user's quota of budgets and of storage."""

import pytest
from sqlalchemy import update

from pursefold.activity.erasure import erase_history
from pursefold.budgets.service import delete_budget
from pursefold.core.context import reading
from pursefold.core.quotas import measure_budgets, size_of
from pursefold.store.tables.people import Budget
from tests.support.server import running_server

NO_ROOM = "may store at most 1 MB"
LONG = {"account": "Checking", "amount": "-1.00", "notes": "n" * 10_000}


@pytest.fixture(scope="module")
def small(new_settings):
    with running_server(new_settings(budgets_per_user=2, storage_mb_per_user=1)) as server:
        yield server


@pytest.fixture
def home(small):
    return small.new_user().new_household()


def fill(home):
    """Returns the ids of the transactions that fitted."""
    ids = []
    for length in (10_000, 300):
        row = LONG | {"notes": "n" * length, "allow_duplicate": True}
        while (reply := home.send("POST", "/transactions", **row)).status_code == 201:
            ids.append(reply.json()["id"])
            assert len(ids) < 100
        assert (reply.status_code, NO_ROOM in reply.text) == (413, True)
    return ids


def import_copy(home, archive):
    headers = {"Authorization": f"Bearer {home.token}"}
    return home.server.http.post("/api/v1/budgets/import", files={"file": ("copy.zip", archive)}, headers=headers)


def sizes(home):
    with reading(home.user.caller, home.id) as context:
        return context.budget.stored_bytes, size_of(context.connection, home.id)


def test_a_budget_past_the_quota_is_refused_until_one_is_deleted(home):
    archive = home.send("GET", "/export").content
    second = import_copy(home, archive).json()["id"]
    for reply in (home.user.api().send("POST", "/budgets", name="Third"), import_copy(home, archive)):
        assert (reply.status_code, "at most 2 budgets" in reply.text) == (413, True)
    delete_budget(home.user.caller, second)
    assert home.user.new_budget("Third").id


def test_past_the_storage_quota_adding_is_refused_and_deleting_makes_room(small, home, set_time):
    set_time("2026-03-10T12:00Z")
    other = home.user.new_household("Other")
    ids = fill(home)
    refused = [
        other.send("POST", "/transactions", **LONG),
        other.send("POST", "/transactions?dry_run=true", **LONG),
        other.seen_with("propose").send("POST", "/transactions", **LONG),
        home.send("PATCH", f"/transactions/{ids[-1]}", notes="m" * 9_000),
    ]
    assert [(one.status_code, NO_ROOM in one.text) for one in refused] == [(413, True)] * 4
    assert (len(home.rows()), other.rows()) == (len(ids), [])
    small.new_user().new_household().post("/transactions", **LONG)

    assert home.send("PATCH", f"/transactions/{ids[0]}", category="Food").status_code == 200
    for one in ids[:3]:
        assert home.send("DELETE", f"/transactions/{one}", confirm=True).status_code == 200
    set_time("2026-03-11T12:00Z")
    erase_history(home.user.caller, home.id, "2026-03-11")
    other.post("/transactions", **LONG)


def test_imports_count_and_one_that_does_not_fit_leaves_nothing(home):
    statement = "\n".join(["Date,Payee,Amount", *(f"2026-03-01,Shop,-{n}.00" for n in range(1, 1_201))])
    upload = {"files": {"file": ("statement.csv", statement)}}
    assert home.request("POST", "/accounts/Checking/imports", **upload).status_code == 201
    counted, measured = sizes(home)
    assert counted == pytest.approx(measured, rel=0.2)
    refused = [home.request("POST", "/accounts/Savings/imports", **upload)]
    refused.append(import_copy(home, home.send("GET", "/export").content))
    assert [(one.status_code, NO_ROOM in one.text) for one in refused] == [(413, True)] * 2
    assert len(home.user.api().items("/budgets")) == 1


def test_a_budget_from_an_earlier_release_is_measured(small, home):
    with small.site.database.write() as connection:
        connection.execute(update(Budget).where(Budget.id == home.id).values(stored_bytes=None))
    home.post("/transactions", **LONG)
    measure_budgets(small.site.database)
    counted, measured = sizes(home)
    assert counted == measured > 20_000
