"""What holds for the REST door as a whole."""

import pytest

from pursefold.domain import limits

JSON = {"Content-Type": "application/json"}


def post_raw(home, content, headers=JSON):
    return home.request("POST", "/transactions", headers, content=content)


def test_a_json_number_is_read_exactly(home):
    assert post_raw(home, '{"account": "Checking", "amount": -19.99}').json()["amount"] == "-19.99"
    too_fine = post_raw(home, '{"account": "Checking", "amount": 1.00000000000000000001}')
    assert "too many decimals" in too_fine.json()["detail"]


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"[]",
        b"",
        b'{"account": "Caf\xe9", "amount": 1}',
        b"[" * 100_000,
        b'{"account": "Checking", "amount": 1e99999999999999999999}',
        b'{"account": "Checking", "amount": ' + b"1" * 5_000 + b"}",
        b'{"account": "Checking", "amount": NaN}',
        b'{"account": "Checking", "amount": 1, "notes": "\\ud800"}',
        b'{"account": "Checking", "amount": 1, "\\ud800": 1}',
    ],
    ids=lambda content: content[-24:].decode("latin-1"),
)
def test_a_broken_body_gets_a_problem_document(home, content):
    response = post_raw(home, content)
    assert (response.status_code, response.json()["status"]) == (422, 422)
    assert home.rows() == []


def test_a_body_that_is_not_sent_as_json_is_told_so(home):
    response = post_raw(home, '{"account": "Checking", "amount": 1}', {"Content-Type": "text/plain"})
    assert "application/json" in response.json()["detail"]


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(home):
    body = b" " * (limits.JSON_BYTES + 1)
    for content in (body, iter([body])):
        response = post_raw(home, content, JSON | {"Connection": "close"})
        assert (response.status_code, response.json()["status"]) == (413, 413)


def test_an_unknown_query_parameter_is_refused_on_reads_and_writes(home):
    assert '"acount"' in home.refuses(422, "GET", "/transactions", acount="Checking")
    assert '"preview"' in home.refuses(422, "POST", "/payees?preview=true", name="Shop")


def test_a_query_parameter_that_comes_twice_is_refused(home):
    assert '"account"' in home.refuses(422, "GET", "/transactions", account=["Checking", "Savings"])
    assert '"dry_run"' in home.refuses(422, "POST", "/payees?dry_run=true&dry_run=false", name="Shop")


def test_a_delete_does_not_ignore_its_body(home):
    response = home.request("DELETE", "/categories/Fun?confirm=true&confirm_name=Fun", json={"dry_run": True})
    assert (response.status_code, "query" in response.text) == (422, True)
    assert home.request("DELETE", "/categories/Fun?confirm=true&confirm_name=Fun", json={}).status_code == 200


def test_a_fault_in_a_list_is_counted_from_one(home):
    rows = [{"account": "Checking", "amount": 1}, {"account": "Checking"}]
    detail = home.refuses(422, "POST", "/transactions/bulk", transactions=rows)
    assert detail == "transactions, item 2, amount: Field required."


@pytest.mark.parametrize("name", ['"\\ud800"', "[" * 400 + "]" * 400], ids=["half a character", "deep"])
def test_a_broken_step_is_refused_under_an_idempotency_key_too(home, name):
    content = '{"steps": [{"operation": "create_payee", "arguments": {"name": ' + name + "}}]}"
    assert home.request("POST", "/batch", JSON | {"Idempotency-Key": "one"}, content=content).status_code == 422


def test_a_nul_in_a_path_is_no_crash(home):
    home.refuses(422, "GET", "/accounts/a%00b")
    assert home.user.api().send("GET", "/budgets/a%00b").status_code == 404


def test_the_openapi_description_has_each_routes_fields_and_reply(server):
    description = server.http.get("/openapi.json").json()
    edit = description["paths"]["/api/v1/budgets/{budget}/accounts/{account}"]["patch"]
    assert edit["security"] == [{"token": []}]
    assert edit["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].endswith("AccountView")
    fields = description["components"]["schemas"]["AccountEdit"]["properties"]
    assert "closed" in fields
    assert "account" not in fields


def test_no_two_models_in_the_description_share_a_name(server):
    """Else their schemas are named after Python modules, and so are the classes of generated clients."""
    schemas = server.http.get("/openapi.json").json()["components"]["schemas"]
    assert [name for name in schemas if "__" in name or "-" in name] == []
