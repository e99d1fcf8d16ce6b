"""Several statements at once, each of which finds its account."""

import json
import re
from datetime import date, timedelta

import pytest

from pursefold.domain import limits
from pursefold.execution import runner
from pursefold.formats.statements.documents import Document
from tests.support.automation import add_rule, sets, when
from tests.support.pdfs import CARD, CHECKING, as_pdf
from tests.support.processes import command
from tests.support.samples import ledger_rows
from tests.support.statements import (
    EITHER_WAY,
    ROWS,
    Booked,
    as_camt,
    as_csv,
    as_ofx,
    as_qif,
    as_xlsx,
    first_months,
    upload,
    with_balances,
    zipped,
)

EARLIER = [Booked(date(2026, 2, 3), -700, "Kiosk"), Booked(date(2026, 2, 20), -900, "Florist")]


@pytest.fixture
def empty(user):
    return user.new_budget()


def send(home, files, *choices, query=None, **fields):
    pairs = files.items() if isinstance(files, dict) else files
    parts = [("file", (name, text if isinstance(text, bytes) else text.encode())) for name, text in pairs]
    return home.request("POST", "/imports", files=parts, data={"choices": json.dumps(choices), **fields}, params=query)


def imported(home, files, *choices, **fields):
    reply = send(home, files, *choices, **fields)
    assert (reply.status_code, home.faults()) == (200 if "query" in fields else 201, []), reply.text
    return reply.json()


def places(done):
    return [(file["account"], file["placed_by"]) for file in done["files"]]


def balances(home):
    return {one["name"]: one["balance"] for one in home.get("/accounts")["items"]}


def numbered(rows, number, **options):
    return as_ofx(rows, ids=[f"{row.date}" for row in rows], **options).replace("<ACCTID>77", f"<ACCTID>{number}")


@pytest.mark.parametrize("pack", [dict, lambda files: {"bank.zip": zipped(files | {"__MACOSX/._x": "?"})}])
def test_three_months_of_three_accounts_are_one_change_that_one_undo_takes_back(empty, pack):
    before, changes = ledger_rows(empty), len(empty.get("/changes")["items"])
    assert len(imported(empty, pack(first_months()), query={"dry_run": True})["accounts"]) == 3
    assert ledger_rows(empty) == before

    done = imported(empty, pack(first_months()))
    assert balances(empty) == {"Checking": "2410.00", "Savings": "5604.50", "Credit card 4421": "-168.00"}
    assert {one["name"]: (one["starting_balance"], one["starting_date"]) for one in done["accounts"]} == {
        "Checking": ("1000.00", "2026-01-02"),
        "Savings": ("5000.00", "2026-01-06"),
        "Credit card 4421": ("-150.00", "2026-01-04"),
    }
    assert [file["outcome"]["warnings"] for file in done["files"]] == [[]] * 9
    latest, *earlier = empty.get("/changes")["items"]
    assert (len(earlier), empty.get("/statements")["items"][0]["id"]) == (changes, latest["id"])

    assert imported(empty, pack(first_months()))["added"] == 0
    assert len(empty.get("/changes")["items"]) == changes + 1
    empty.post(f"/changes/{latest['id']}/undo")
    assert ledger_rows(empty) == before


def test_later_files_find_the_accounts_that_earlier_ones_began(empty):
    files = list(first_months().items())
    imported(empty, files[:3])
    assert places(imported(empty, files[3:6])) == [
        ("Checking", "balance"),
        ("Savings", "balance"),
        ("Credit card 4421", "number"),
    ]


def test_large_files_that_overlap_add_each_payment_once_and_are_undone(empty):
    rows = [Booked(date(2025, 1, 1) + timedelta(day // 2), -100 - day, f"Shop {day % 7}") for day in range(800)]
    before = ledger_rows(empty)
    done = imported(empty, {"b.csv": as_csv(rows[300:]), "a.csv": as_csv(rows[:450]), "c.csv": as_csv(rows[790:])})
    assert (done["added"], done["matched"], len(done["accounts"])) == (800, 160, 1)
    empty.post(f"/changes/{empty.get('/changes')['items'][0]['id']}/undo")
    assert (ledger_rows(empty), empty.faults()) == (before, [])


def test_a_number_is_remembered_from_a_single_import_and_is_not_kept_in_clear(home):
    upload(home, numbered(EARLIER, "900812345678"), "Savings")
    titled = "Account number:,****5678\n\n" + as_csv([Booked(date(2026, 3, 24), -100, "Fee")])
    assert places(imported(home, {"a.ofx": numbered(ROWS, "900812345678")})) == [("Savings", "number")]
    assert places(imported(home, {"c.csv": titled})) == [("Savings", "number")]
    assert "900812345678" not in str(ledger_rows(home))


def test_two_numbers_are_two_accounts_though_they_end_alike_and_have_the_same_payments(empty):
    done = imported(empty, {"a.ofx": numbered(ROWS, "10005678"), "b.ofx": numbered(ROWS, "20005678")})
    assert len(done["accounts"]) == 2


def test_a_file_with_no_number_goes_by_overlap_name_or_layout_and_otherwise_asks(home):
    later = as_csv([Booked(date(2026, 3, 24), -100, "Fee")])
    upload(home, as_csv(ROWS))
    dry = {"query": {"dry_run": True}}
    assert places(imported(home, {"export.csv": later}, **dry)) == [("Checking", "layout")]
    assert places(imported(home, {"export.xml": as_camt(ROWS)}, **dry)) == [("Checking", "overlap")]
    assert places(imported(home, {"savings_2026-02.csv": as_csv(EARLIER)})) == [("Savings", "name")]

    refused = send(home, {"export.csv": later})
    assert (refused.status_code, '"Checking" or "Savings"' in refused.json()["detail"]) == (422, True)
    assert places(imported(home, {"export.csv": later}, {"account": "savings"})) == [("Savings", "choice")]


def test_other_payments_on_the_same_days_are_another_account(home):
    upload(home, as_csv(ROWS))
    others = [Booked(row.date + timedelta(1), -cents, "Cinema") for row, cents in zip(ROWS, (5, 6, 7), strict=True)]
    done = imported(home, {"Northbank1234_Activity_20260325.csv": as_csv(others)})
    assert places(done) == [("Northbank Checking 1234", None)]
    assert done["accounts"][0]["lacks_balance"]


def test_a_card_whose_signs_were_reversed_knows_its_file_again(home):
    card = "Date,Payee,Amount\n2026-03-02,Bakery,12.50\n2026-03-09,Cinema,9.00\n2026-03-11,Kiosk,-3.00\n"
    upload(home, card, "Savings", signs="reversed")
    done = imported(home, {"export.csv": card})
    assert (places(done), done["added"]) == ([("Savings", "overlap")], 0)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("download.ofx", as_ofx(ROWS).replace("STMTRS", "CCSTMTRS"), "credit_card"),
        ("visa.ofx", as_ofx(ROWS).replace("<BANKTRANLIST>", "<ACCTTYPE>CHECKING\n<BANKTRANLIST>"), "checking"),
        ("statement.pdf", as_pdf(CARD), "credit_card"),
        ("savings.csv", as_csv(ROWS), "savings"),
        ("export.csv", as_csv(ROWS), "other"),
    ],
    ids=["card", "checking", "pdf", "named", "unsaid"],
)
def test_a_new_account_is_of_the_kind_that_its_statement_says(empty, name, content, kind):
    imported(empty, {name: content})
    assert [one["kind"] for one in empty.items("/accounts")] == [kind]


def two_in_ofx():
    second = numbered(EARLIER, "70002222").partition("<OFX>")[2]
    return numbered(ROWS, "70001111").replace("</OFX>", second)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (two_in_ofx(), {"Checking 1111": "852.94", "Checking 2222": "-16.00"}),
        (
            f"!Account\nNJoint\n^\n{as_qif(ROWS)}!Account\nNWallet\n^\n{as_qif(EARLIER)}",
            {"Joint": "852.94", "Wallet": "-16.00"},
        ),
        (
            "Date,Payee,Amount,Account\n"
            + "".join(f"2026-03-1{n},Shop,-{n}.00,{'Joint' if n % 2 else 'Wallet'}\n" for n in range(1, 5)),
            {"Joint": "-4.00", "Wallet": "-6.00"},
        ),
        (
            as_xlsx(
                {
                    kind: [["Date", "Payee", "Amount"], [date(2026, 3, 2), "Fee", -2.5]]
                    for kind in ("Checking", "Savings")
                }
            ),
            {"Checking": "-2.50", "Savings": "-2.50"},
        ),
    ],
    ids=["ofx", "qif", "column", "sheets"],
)
def test_a_file_with_several_accounts_is_parted_the_same_way_each_time(empty, content, names):
    imported(empty, {"export": content})
    assert imported(empty, {"export": content})["added"] == 0
    assert balances(empty) == names


def test_a_part_can_be_named_or_skipped(empty):
    choices = [{"part": "70001111", "new_account": "Bills", "balance": "40"}, {"part": "70002222", "skip": True}]
    imported(empty, {"export": two_in_ofx()}, *choices)
    assert balances(empty) == {"Bills": "40.00"}


def test_the_balance_of_the_day_of_the_download_holds_whatever_comes_later(empty):
    """Each of a bank's OFX files may state today's balance, whatever its period."""

    def downloaded(rows):
        return numbered(rows, "70001111", balance="500.00").replace("20260331", "20260322")

    imported(empty, {"feb.ofx": downloaded(EARLIER)})
    imported(empty, {"mar.ofx": downloaded(ROWS)})
    assert balances(empty) == {"Checking 1111": "500.00"}


def test_an_empty_account_gets_its_starting_balance_from_the_file(home):
    imported(home, {"checking.csv": with_balances(ROWS, 10_000)})
    assert balances(home)["Checking"] == "952.94"


def test_one_file_settles_the_dates_of_its_accounts_others(empty):
    imported(
        empty, {"visa 1.csv": EITHER_WAY.replace("03/04", "03/02"), "visa 2.csv": EITHER_WAY.replace("03/04", "20/03")}
    )
    assert [one["date"] for one in empty.rows()] == ["2026-03-20", "2026-02-03"]


def test_a_question_or_a_bad_file_stops_all_unless_a_part_is_asked_for(empty):
    files, before = {"good.ofx": as_ofx(ROWS), "doubt.csv": EITHER_WAY, "notes.txt": "Hello"}, ledger_rows(empty)
    assert send(empty, files).json()["detail"].startswith('"notes.txt": The file holds no table')
    skip = {"file": "notes.txt", "skip": True}
    assert re.match('"doubt.csv": .* Set date_order', send(empty, files, skip).json()["detail"])
    assert "There is no file" in send(empty, files, {"file": "other.csv"}).json()["detail"]
    assert send(empty, files, {"colour": "red"}).status_code == 422
    assert ledger_rows(empty) == before

    good, doubt, notes = imported(empty, files, query={"dry_run": True}, partial=True)["files"]
    assert (good["outcome"]["added"], doubt["question"]["option"], notes["account"]) == (3, "date_order", None)
    assert imported(empty, files, skip, {"file": "doubt.csv", "date_order": "month_first"})["added"] == 4


def test_files_of_one_name_are_all_read(empty):
    done = imported(empty, [("export.csv", as_csv(EARLIER)), ("export.csv", as_csv(ROWS))])
    assert ([file["name"] for file in done["files"]], done["added"]) == (["export.csv", "export.csv (2)"], 5)


def test_the_limits_count_what_a_zip_holds(empty, monkeypatch):
    monkeypatch.setattr(limits, "STATEMENTS_AT_ONCE", 2)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 5_000)
    two = zipped({"a.csv": as_csv(EARLIER), "b.csv": as_csv(ROWS)})
    assert send(empty, {"two.zip": two, "c.csv": as_csv(ROWS)}).status_code == 413
    assert send(empty, {"big.zip": zipped({"a.csv": " " * 5_001})}).status_code == 413
    assert "damaged" in send(empty, {"cut.zip": two[:-30]}).json()["detail"]
    assert "no file" in send(empty, {"none.zip": zipped({})}).json()["detail"]
    assert imported(empty, {"two.zip": two})["added"] == 5


def test_a_closed_account_takes_nothing(home):
    upload(home, numbered([Booked(date(2026, 1, 5), cents, "Fee") for cents in (-5, 5)], "70001111"), "Savings")
    home.patch("/accounts/Savings", closed=True)
    assert "is closed" in send(home, {"a.ofx": numbered(ROWS, "70001111")}).json()["detail"]


def test_an_agent_imports_several(home, agent):
    files = [{"name": "amex.csv", "text": as_csv(ROWS)}, {"name": "savings.csv", "text": as_csv(EARLIER)}]
    text = agent.text("import_statements", files=files)
    assert 'New account "Amex"' in text
    assert '"savings.csv" into "Savings": 2 new' in text


def test_accounts_that_remember_their_files_survive_an_archive(user, empty):
    imported(empty, first_months())
    archive = empty.request("GET", "/export").content
    assert user.api().request("POST", "/budgets/import", files={"file": ("a.zip", archive)}).status_code == 201


def test_a_file_with_no_transaction_adds_no_account(empty):
    done = imported(empty, {"quiet.ofx": as_ofx([]), "busy.csv": as_csv(ROWS)})
    assert (done["files"][0]["refusal"], len(done["accounts"])) == ("The file holds no booked transaction.", 1)


def test_the_command_imports_files_and_zips(empty, tmp_path):
    (first, text), *others = first_months().items()
    (tmp_path / first).write_text(text)
    (tmp_path / "others.zip").write_bytes(zipped(dict(others)))
    done = command(empty.server.site.settings, "statement", *tmp_path.iterdir(), "--user", empty.user.email)
    assert '"Savings" starts with 5,000.00' in done.stdout
    assert list(balances(empty)) == ["Checking", "Savings", "Credit card 4421"]


def test_a_password_opens_a_locked_file_and_is_part_of_no_proposal(empty):
    files = {"march.pdf": as_pdf(CHECKING, "sesame")}
    assert imported(empty, files, partial=True)["files"][0]["needs_password"]
    assert "never stored" in send(empty.seen_with("propose"), files, {"password": "sesame"}).json()["detail"]
    assert imported(empty, files, {"password": "sesame"})["accounts"][0]["starting_balance"]


def test_the_same_payments_with_other_balances_are_two_accounts(empty):
    rows = [Booked(date(2026, month, 1), 5000, "STANDING ORDER") for month in (1, 2, 3)]
    imported(empty, {"emma.csv": with_balances(rows, 120000), "noah.csv": with_balances(rows, 30000)})
    assert balances(empty) == {"Emma Savings": "1350.00", "Noah Savings": "450.00"}


def test_an_empty_account_gets_its_starting_balance_though_a_rule_transfers_into_it(home):
    add_rule(home, when("imported_payee", "contains", "to sav"), sets("payee", "Savings"))
    sent = [Booked(date(2026, 1, 3), -1000, "Shop"), Booked(date(2026, 1, 12), -2000, "TO SAV")]
    received = [Booked(date(2026, 1, 12), 2000, "Deposit"), Booked(date(2026, 1, 31), 150, "INTEREST")]
    files = {"checking.csv": with_balances(sent, 100000), "savings.csv": with_balances(received, 500000)}
    assert [one["balance"] for one in imported(home, files)["accounts"]] == ["970.00", "5021.50"]


def test_files_that_only_open_at_the_same_balance_are_two_accounts(empty):
    purchases = [Booked(date(2026, 1, day), -2000, "Shop") for day in (3, 14, 25)]
    interest = [Booked(date(2026, 1, 31), 150, "INTEREST")]
    imported(empty, {"a.csv": with_balances(purchases, 100000), "b.csv": with_balances(interest, 100000)})
    assert sorted(balances(empty).values()) == ["1001.50", "940.00"]


POCKET_MONEY = [Booked(date(2026, month, 1), 5000, "DEPOSIT") for month in (1, 2, 3)]


def test_the_same_payments_with_other_balances_and_names_are_two_accounts_one_after_the_other(empty):
    for _ in range(2):
        imported(empty, {"emma.csv": with_balances(POCKET_MONEY, 120000)})
        imported(empty, {"noah.csv": with_balances(POCKET_MONEY, 30000)})
    assert balances(empty) == {"Emma Savings": "1350.00", "Noah Savings": "450.00"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"export.csv": with_balances(POCKET_MONEY, 120000)}, {"export (1).csv": with_balances(POCKET_MONEY, 30000)}),
        ({"emma.csv": as_csv(POCKET_MONEY)}, {"noah.csv": as_csv(POCKET_MONEY)}),
        ({"checking.csv": as_csv(ROWS)}, {"savings.csv": as_csv(ROWS)}),
    ],
    ids=["balances", "names", "kinds"],
)
def test_the_same_payments_with_one_sign_of_another_account_are_asked_about(empty, first, second):
    imported(empty, first)
    assert "Nothing shows whether it belongs to" in send(empty, second).json()["detail"]
    assert imported(empty, second, {"new_account": "Other"})["added"] == 3
    assert imported(empty, first)["added"] == 0


def card(rows, number, balance=None):
    return (
        numbered(rows, number, balance=balance)
        .replace("STMTRS", "CCSTMTRS")
        .replace("20260331", f"{rows[-1].date:%Y%m%d}")
    )


LATER = [Booked(date(2026, 3, 4), -300, "Cinema"), Booked(date(2026, 3, 9), -100, "Bakery")]


@pytest.mark.parametrize("at_once", [False, True])
def test_a_replaced_card_goes_on_in_its_account_which_knows_both_numbers(empty, at_once):
    old, new = {"a.ofx": card(EARLIER, "40001111", "-66.00")}, {"b.ofx": card(LATER, "40002222", "-70.00")}
    for files in [old | new] if at_once else [old, new]:
        imported(empty, files)
    assert balances(empty) == {"Credit card 1111": "-70.00"}
    assert places(imported(empty, old | new)) == [("Credit card 1111", "number")] * 2


def test_a_new_card_number_with_no_balance_is_asked_about_and_with_another_balance_is_another_card(empty):
    imported(empty, {"a.ofx": card(EARLIER, "40001111", "-66.00")})
    assert '"Credit card 1111"' in send(empty, {"b.ofx": card(LATER, "40002222")}).json()["detail"]
    assert places(imported(empty, {"b.ofx": card(LATER, "40002222", "-500.00")})) == [("Credit card 2222", None)]


@pytest.mark.parametrize(
    "content",
    [
        two_in_ofx(),
        two_in_ofx().replace("70002222", "80001111"),
        numbered(ROWS, "70001111"),
        "Date,Payee,Amount,Account\n" + "".join(f"2026-03-1{n},Shop,-{n}.00,7000111{n % 2}\n" for n in range(1, 5)),
    ],
    ids=["two", "alike", "one", "column"],
)
def test_no_reply_holds_an_accounts_whole_number(empty, content):
    reply = send(empty, {"export": content})
    assert (reply.status_code, "...1111" in reply.text) == (201, True)
    assert "0001111" not in reply.text + str(ledger_rows(empty))
    assert imported(empty, {"export": content})["added"] == 0


def test_a_part_is_chosen_by_its_whole_number_or_as_it_is_shown(home):
    assert '"...1111" or "...2222"' in upload(home, two_in_ofx()).json()["detail"]
    assert upload(home, two_in_ofx(), part="...1111").json()["added"] == 3
    assert upload(home, two_in_ofx(), "Savings", part="70002222").json()["added"] == 2


def test_no_file_is_read_while_the_budget_is_locked(empty, monkeypatch):
    files = list(first_months().items())
    imported(empty, files[:3])
    steps, lock, read_into = [], runner.lock_for_change, Document.read_into
    monkeypatch.setattr(runner, "lock_for_change", lambda *given: steps.append("lock") or lock(*given))
    monkeypatch.setattr(Document, "read_into", lambda *given: steps.append("read") or read_into(*given))
    imported(empty, [*files[3:], ("doubt.csv", EITHER_WAY)], partial=True)
    assert (steps[0], steps[steps.index("lock") :]) == ("read", ["lock"])
