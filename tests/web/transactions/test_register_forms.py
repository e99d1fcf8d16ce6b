"""The register's pages and forms, over plain HTTP."""

import csv
import re
from decimal import Decimal
from html import unescape

import pytest

from tests.support.register import address_of, from_the_bank, lines_of

HTMX = {"HX-Request": "true"}
ROW = {"account": "Checking", "date": "2026-03-10", "out": "5"}
SPLIT = ROW | {"line": ["a", "b"], "a_category": "Food", "b_category": "Fun"}


def shown(reply):
    return re.findall(r'name="row" value="(t_\w+)"', reply.text)


def words_of(reply):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


@pytest.mark.parametrize(
    ("form", "field", "cause"),
    [
        (ROW | {"out": ""}, "out", "Enter an amount"),
        (ROW | {"in": "2"}, "in", "not in both"),
        (ROW | {"out": "-5"}, "out", "Use no minus"),
        (ROW | {"out": "1.005"}, "out", "too many decimals"),
        (ROW | {"date": "2026-02-30"}, "date", "does not exist"),
        (ROW | {"category": "Fod"}, "category", 'Nearest: "Living: Food"'),
        (SPLIT, "a_out", "Only the last line"),
        (SPLIT | {"a_out": "6"}, "b_out", "1.00 too much"),
        (SPLIT | {"a_out": "5"}, "b_out", "Nothing remains"),
        (SPLIT | {"a_out": "1", "b_out": "2"}, "b_out", "2.00 is left to place"),
        (SPLIT | {"out": "", "a_out": "1"}, "out", "Enter an amount"),
    ],
)
def test_a_refusal_names_its_field_and_its_cause(web, home, form, field, cause):
    reply = web.post(f"/budgets/{home.id}/transactions", data=form, headers=HTMX)
    assert (reply.headers["Pursefold-Field"], home.rows()) == (field, [])
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ({"a_out": "2"}, [("-2.00", "Food"), ("-3.00", "Fun")]),
        ({"out": "", "a_out": "2", "b_out": "1"}, [("-2.00", "Food"), ("-1.00", "Fun")]),
        ({"a_out": "6", "b_in": "1"}, [("-6.00", "Food"), ("1.00", "Fun")]),
        ({"a_out": "5", "b_category": ""}, [("-5.00", "Food")]),
        ({"a_out": "2", "line": ["a", "unused", "b"]}, [("-2.00", "Food"), ("-3.00", "Fun")]),
    ],
)
def test_a_split_is_entered(web, home, typed, lines):
    assert web.post(f"/budgets/{home.id}/transactions", data=SPLIT | typed).status_code == 303
    assert lines_of(home, home.rows()[0]) == lines


def test_a_payee_gets_its_rule_or_else_its_habit_unless_the_category_was_emptied(web, home):
    def category_for(amount, **more):
        web.post(f"/budgets/{home.id}/transactions", data=ROW | {"payee": "Bakery", "out": amount} | more)
        return home.rows()[0]["lines"][0]["category"]

    home.post("/accounts", name="Pension", off_budget=True)
    home.add("-1.00", "Food", payee="Bakery")
    assert [category_for("2"), category_for("3", category_settled="by hand"), category_for("4", account="Pension")] == [
        "Food",
        None,
        None,
    ]
    home.post(
        "/rules",
        conditions=[{"field": "payee", "op": "is", "value": "Bakery"}],
        actions=[{"field": "category", "value": "Fun"}],
    )
    assert (category_for("5"), home.rows()[0]["amount"]) == ("Fun", "-5.00")


def test_pages_of_rows_keep_their_filter_and_its_total(web, home):
    rows = [{"account": "Checking", "date": "2026-03-10", "amount": f"-{n}", "payee": "Bakery"} for n in range(1, 52)]
    oldest = home.post("/transactions/bulk", transactions=rows)["items"][0]
    home.add("-500.00", payee="Florist")
    first = web.get(address_of(home), params={"search": "bak", "tag": ""}, follow_redirects=True)
    older = web.get(unescape(re.search(r'href="([^"]+)">Older', first.text)[1]))
    assert (first.url.query, len(shown(first)), shown(older)) == (b"search=bak", 50, [oldest["id"]])
    assert "51 transactions, in all −1,326.00" in words_of(older)
    assert len(shown(web.get(address_of(home), params={"rows": 200}))) == 52
    assert f'id="form-{oldest["id"]}"' in web.get(address_of(home), params={"edit": oldest["id"]}).text


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ({"search": "nobody", "uncategorized": "1"}, 'No transaction fits: Uncategorized, "nobody".'),
        ({"category": "c_000000000000"}, "No transaction fits: A deleted category."),
        ({"start_date": "2026-05-01", "end_date": "2026-04-01"}, "starts on 1 May 2026, after its end"),
        ({"min_amount": "0.001"}, "too many decimals"),
    ],
)
def test_a_filter_that_finds_nothing_is_named(web, home, query, sentence):
    home.add("-1.00")
    assert sentence in words_of(web.get(address_of(home), params=query))


def test_the_file_follows_the_search(web, home):
    home.add("-9.00", lines=[{"amount": "-6.00", "category": "Food"}, {"amount": "-3.00", "category": "Fun"}])
    home.add("-1.00", "Home")
    page = web.get(address_of(home), params={"search": "food"})
    file = web.get(unescape(re.search(r'href="([^"]+format=csv)"', page.text)[1]))
    assert "1 transaction, in all −6.00" in words_of(page)
    assert [Decimal(row["Amount"]) for row in csv.DictReader(file.text.lstrip("\ufeff").splitlines())] == [Decimal(-6)]


def test_a_coming_bill_stands_over_both_its_accounts_until_it_is_entered(web, home, set_time):
    set_time("2026-03-10T12:00Z")
    for name, start in [("Saving", "2026-03-17"), ("Later", "2026-03-18")]:
        recurrence = {"frequency": "monthly", "start": start}
        home.post("/schedules", name=name, account="Checking", payee="Savings", amount="-50", recurrence=recurrence)
    savings = words_of(web.get(address_of(home, "Savings")))
    assert "17 Mar 2026 From Checking Upcoming 50.00" in savings
    assert "18 Mar" not in savings
    bill = {"schedule": "Saving", "due_date": "2026-03-17", "date": "2026-03-10"}
    web.post(f"/budgets/{home.id}/transactions/bill", data=bill)
    assert home.balances() == {"Checking": "-50.00", "Savings": "50.00"}
    assert "Upcoming" not in words_of(web.get(address_of(home)))


def test_the_banner_counts_what_its_link_shows(web, home):
    from_the_bank(home, ("2026-03-01", "-1.00", "Kiosk", "A"))
    home.add("-2.00")
    home.add("-3.00", "Food")
    home.add("-4.00", payee="Savings")
    home.add("-5.00", account="Savings")
    assert "2 transactions need a category or a review" in words_of(web.get(address_of(home)))
    assert len(shown(web.get(address_of(home), params={"review": 1}))) == 2


def test_the_sure_rows_are_accepted_at_once_and_the_rest_stay(web, home):
    for day in range(1, 6):
        home.add("-5.00", "Food", f"2026-02-0{day}", payee="Market")
        home.add("-9.00", "Fun", f"2026-02-0{day}", payee="Cinema")
    from_the_bank(home, *(("2026-03-01", "-1.00", payee, payee) for payee in ("Market", "Cinema", "Stranger")))
    rows = re.findall(r'name="row" value="(\w+ \w+)"', web.get(f"/budgets/{home.id}/review").text)
    web.post(f"/budgets/{home.id}/review/sure", data={"row": rows})
    assert home.envelopes("spent") == {"Food": "-1.00", "Fun": "-1.00"}
    assert [row["payee"] for row in home.items("/transactions", review=True)] == ["Stranger"]


def test_the_till_says_when_an_envelope_is_overspent(web, home):
    form = {"account": "Checking", "date": "2026-03-10", "amount": "12+2.20", "category": "Food"}
    assert "Food is overspent by 14.20" in words_of(
        web.post(f"/budgets/{home.id}/add", data=form, follow_redirects=True)
    )
    assert web.post(f"/budgets/{home.id}/add", data=form | {"amount": "x"}).headers["Pursefold-Field"] == "amount"


def test_the_till_offers_to_cover_only_what_does_not_carry_over(web, home):
    form = {"account": "Checking", "date": "2026-03-10", "category": "Food"}
    assert "Cover it" in web.post(f"/budgets/{home.id}/add", data=form | {"amount": "5"}, follow_redirects=True).text
    home.put("/months/2026-03/categories/Food/carryover", enabled=True)
    page = words_of(web.post(f"/budgets/{home.id}/add", data=form | {"amount": "7"}, follow_redirects=True))
    assert "Food is overspent by 12.00" in page
    assert "Cover it" not in page


def test_a_bank_figure_that_cannot_be_read_is_kept_beside_its_error(web, home):
    reply = web.get(address_of(home), params={"reconcile": 1, "bank": "12x"})
    assert 'value="12x"' in reply.text
    assert re.search(r'id="bank-error"[^>]*>[^<]+</p>', reply.text)


def test_review_shows_a_guess_with_its_reason(home, web):
    home.add("-20.00", payee="Aldi")
    page = web.get(f"/budgets/{home.id}/review").text
    assert ">Guess<" in page
    assert "Aldi is known for groceries." in page
    assert 'name="category" value="Food"' in page
