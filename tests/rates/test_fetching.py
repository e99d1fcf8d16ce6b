"""Rates that come by themselves, from a stand-in on loopback. Today is Tuesday, 10 March 2026."""

from datetime import date

import httpx2
import pytest

from pursefold import outbound
from pursefold.budgets.service import delete_budget
from pursefold.domain.errors import InvalidInput
from pursefold.rates.update_job import update_rates
from pursefold.settings import PUBLIC_RATES_URL, Settings
from pursefold_web import jobs
from tests.support.banks.owner import banking
from tests.support.moving import Moved, archive_of
from tests.support.oauth import MockInternet
from tests.support.rate_source import running_rate_source
from tests.support.server import running_server
from tests.support.statements import upload

THIS_YEAR = ("2025-12-18", "2026-03-10")


@pytest.fixture(scope="module")
def running_source():
    with running_rate_source() as source:
        yield source


@pytest.fixture(scope="module")
def server(new_settings, running_source):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "update_rates", lambda site: None)  # The tests run it themselves.
        with running_server(new_settings(rates_url=running_source.url)) as running:
            yield running


@pytest.fixture
def source(running_source):
    running_source.reset()
    return running_source


@pytest.fixture
def home(home, source, tenth_of_march):
    """The job serves every budget, so none outlives its test."""
    home.post("/accounts", name="Francs", currency="CHF")
    yield home
    for budget in home.user.api().items("/budgets"):
        delete_budget(home.user.caller, budget["id"])


def budget_amount(home, amount="-8.00", day="2026-03-08", account="Francs"):
    return home.row(home.add(amount, "Food", day, account))["budget_amount"]


def rate_on(home, day):
    return [(one["rate"], one["fetched"]) for one in home.items("/rates", start_date=day, end_date=day)]


def undo_latest(home):
    home.post(f"/changes/{home.get('/changes', limit=1)['items'][0]['id']}/undo")


def test_a_write_gets_its_rate_and_the_source_gets_only_codes_and_dates(home, source):
    changes = len(home.items("/changes"))
    assert (budget_amount(home), budget_amount(home, "-16.00", "2026-01-01")) == ("-9.00", "-18.00")
    ((query, headers),) = source.requests
    assert query == {"base": "CHF", "quotes": "USD", "from": THIS_YEAR[0], "to": THIS_YEAR[1]}
    assert set(headers) <= {"Host", "Accept", "Accept-Encoding", "User-Agent"}
    assert (len(home.items("/changes")), home.faults()) == (changes + 2, [])


def test_the_budget_is_not_locked_while_the_source_is_asked(home, source):
    source.meanwhile = lambda: home.post("/payees", name="Meanwhile")
    assert budget_amount(home) == "-9.00"
    assert [payee["name"] for payee in home.items("/payees")] == ["Meanwhile"]


def test_a_weak_currency_keeps_its_precision(home):
    home.post("/accounts", name="Rupiah", currency="IDR")
    assert budget_amount(home, "-162000000", account="Rupiah") == "-10000.00"


def test_a_first_foreign_account_opens_with_a_balance(home):
    home.post("/accounts", name="Euros", currency="EUR", starting_balance="100.00", starting_date="2024-06-01")
    assert [row["budget_amount"] for row in home.rows(account="Euros")] == ["108.00"]


def test_a_statement_gets_the_rates_of_all_its_years(home, source):
    statement = "Date,Payee,Amount\n2024-05-03,Coop,-8.00\n2026-03-04,Migros,-16.00"
    assert upload(home, statement, "Francs", signs="as_written").status_code == 201
    assert sorted(row["budget_amount"] for row in home.rows(account="Francs")) == ["-18.00", "-9.00"]
    assert source.asked() == [("CHF", "USD", "2023-12-18", "2024-12-31"), ("CHF", "USD", *THIS_YEAR)]


def test_a_sync_gets_its_rates(user, source, monkeypatch):
    with banking(user, "simplefin", monkeypatch) as owner:
        owner.bank.open("Travel", "80.00", "CHF").add("2026-03-10", "-8.00", "Coop")

        def answer_for_the_source(request):
            if request.url.path == "/v2/rates":
                status, body = source.answer(request.url.params)
                return httpx2.Response(status, content=body)
            return None

        owner.bank.interfere = answer_for_the_source
        owner.link_all()
        assert [row["budget_amount"] for row in owner.home.rows(account="Travel")] == ["-9.00", "90.00"]
    delete_budget(user.caller, owner.home.id)


def test_a_batch_in_two_currencies_is_written_once(home):
    home.post("/accounts", name="Euros", currency="EUR")
    steps = [
        {"operation": "create_transaction", "arguments": {"account": account, "amount": "-8.00"}}
        for account in ("Checking", "Francs", "Euros")
    ]
    for _ in range(2):
        assert home.request("POST", "/batch", {"Idempotency-Key": "one"}, json={"steps": steps}).is_success
    assert sorted(row["budget_amount"] for row in home.rows()) == ["-8.00", "-8.64", "-9.00"]


@pytest.mark.parametrize(
    "reply",
    [
        (503, b""),
        (302, b""),
        (404, b"{}"),
        (200, b"[]"),
        (200, b"<html>"),
        (200, b"[" * 100_000),
        (200, b" " * 300_000 + b"[GOOD]"),
        *(
            (200, b'[GOOD,{"date":"2026-03-05","base":"CHF","quote":"USD","rate":%s}]' % rate)
            for rate in (b"-1", b"NaN", b"1e400", b"true", b"null", b'"1"')
        ),
        (200, b'[GOOD,{"date":"2026-03-05","base":"EUR","quote":"USD","rate":1.08}]'),
        (200, b'[GOOD,{"date":"soon","base":"CHF","quote":"USD","rate":1.08}]'),
        (200, b'[{"date":"2026-03-06","base":"CHF","quote":"USD","rate":0}]'),
        (200, b'[{"date":"2031-03-06","base":"CHF","quote":"USD","rate":1.1}]'),
    ],
    ids=lambda reply: f"{reply[0]} {reply[1][-40:]}",
)
def test_a_bad_reply_stores_nothing_and_the_refusal_names_the_currency(home, source, reply):
    good = b'{"date":"2026-03-06","base":"CHF","quote":"USD","rate":1.125}'
    source.reply = reply[0], reply[1].replace(b"GOOD", good)
    assert "CHF" in home.refuses(422, "POST", "/transactions", account="Francs", amount="-8.00")
    assert home.items("/rates") == []


def test_nothing_is_asked_for_a_day_too_far_ahead_or_for_another_fault(home, source):
    assert "CHF" in home.refuses(422, "POST", "/transactions", account="Francs", amount="-8.00", date="2026-05-01")
    home.refuses(422, "POST", "/transactions", account="Francs", amount="-8.001")
    assert source.requests == []


def test_a_typed_rate_wins_and_no_fetch_stands_in_the_way_of_undo(home):
    home.put("/rates/CHF/2026-03-06", rate="2")
    undo_latest(home)
    update_rates(home.server.site)
    assert rate_on(home, "2026-03-06") == [("1.125", True)]
    assert "fetched" in home.refuses(409, "DELETE", "/rates/CHF/2026-03-06")
    undo_latest(home)
    assert (rate_on(home, "2026-03-06"), budget_amount(home)) == ([("2", False)], "-16.00")
    assert rate_on(Moved(home.user, archive_of(home)), "2026-03-06") == [("2", False)]
    home.delete("/rates/CHF/2026-03-06")
    assert budget_amount(home, "-80.00") == "-90.00"


def test_the_job_fills_the_history_and_then_asks_only_for_new_days(home, source, set_time):
    source.first_day = date(2024, 2, 1)
    home.add("80.00", None, "2019-06-01", "Francs", budget_amount="70.00")
    home.put("/rates/CHF/2026-03-10", rate="2")
    update_rates(home.server.site)
    assert [last for *_, last in source.asked()] == ["2026-03-10", "2025-12-31", "2024-12-31", "2023-12-31"]
    assert home.get("/reports/net-worth", start_date="2025-06", end_date="2025-06")["closing"] == "90.00"
    assert home.get("/reports/net-worth", start_date="2026-03", end_date="today")["closing"] == "160.00"

    source.requests.clear()
    version = home.version()
    update_rates(home.server.site)
    assert ([last for *_, last in source.asked()], home.version()) == (["2023-12-31"], version)

    source.in_dollars["CHF"] = "1.25"
    set_time("2026-03-11T18:00Z")
    update_rates(home.server.site)
    assert ("CHF", "USD", "2026-03-03", "2026-03-11") in source.asked()
    assert home.get("/reports/net-worth", start_date="2026-03", end_date="today")["closing"] == "100.00"
    assert rate_on(home, "2026-03-10") == [("2", False)]


def test_the_job_asks_nothing_without_an_open_foreign_account(home, source):
    home.post("/accounts/Francs/close")
    update_rates(home.server.site)
    assert source.requests == []


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        (None, PUBLIC_RATES_URL),
        ("", ""),
        ("http://rates:8080/", "http://rates:8080"),
        ("https://a.example/v2", "https://a.example"),
    ],
)
def test_an_empty_setting_turns_fetching_off(monkeypatch, variable, url):
    monkeypatch.delenv("PURSEFOLD_RATES_URL")
    if variable is not None:
        monkeypatch.setenv("PURSEFOLD_RATES_URL", variable)
    assert Settings.from_environment().rates_url == url


@pytest.mark.parametrize("url", ["rates", "ftp://rates", "https://me:secret@rates", "https://rates?key=1"])
def test_the_setting_is_a_plain_address(monkeypatch, url):
    monkeypatch.setenv("PURSEFOLD_RATES_URL", url)
    with pytest.raises(InvalidInput, match="PURSEFOLD_RATES_URL"):
        Settings.from_environment()


@pytest.mark.parametrize(("url", "looked_up"), [("", []), (PUBLIC_RATES_URL, ["api.frankfurter.dev"])])
def test_the_public_source_is_never_sought_in_the_home_network(home, monkeypatch, url, looked_up):
    internet = MockInternet({}, ["192.168.1.10"])
    monkeypatch.setattr(outbound, "internet", internet.fetcher)
    monkeypatch.setattr(home.server.site.settings, "rates_url", url)
    assert "CHF" in home.refuses(422, "POST", "/transactions", account="Francs", amount="-8.00")
    assert (internet.looked_up, internet.requests) == (looked_up, [])
