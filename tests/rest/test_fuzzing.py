"""No request to a route of the OpenAPI description gets a 500, or breaks an invariant.

By default a sample is tried. For every route, and every awkward value in every field:

    FUZZ_EXAMPLES=100 .venv/bin/pytest tests/rest/test_fuzzing.py
"""

import json
import os
import random
from urllib.parse import quote, urlencode

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pursefold.rest.router import PREFIX
from tests.support.routes import BUDGET_ROUTES, in_its_path
from tests.support.samples import Samples, furnish, references

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "0"))
AWKWARD = [
    *("a\0b", "a\ud800", "", "9" * 5_000, "\N{SUPERSCRIPT TWO}", None, {"a\0": "\ud800"}),
    *(0, -1, 2**31, 2**63, "1e999999", "1e-999999", "-99999999999.99"),
    *("1900-01-01", "2200-12-31", "9999-12-31", "1900-01", "2200-12"),
]


@pytest.fixture
def routes(user):
    """Each with a household. Reads follow the writes, to meet what those stored, and deletes come last."""
    ordered = sorted(BUDGET_ROUTES, key=lambda route: {"GET": 1, "DELETE": 2}.get(route.method, 0))

    def with_households():
        home = None
        for route in ordered:
            if home is None or (EXAMPLES and route.method != "GET"):
                home = furnish(user.new_household())
            yield route, home
            if EXAMPLES or route is ordered[-1]:
                assert home.faults() == [], route.path

    return with_households()


def test_schemathesis_finds_no_server_error(server, user, routes):
    schema = schemathesis.openapi.from_dict(server.http.get("/openapi.json").json())
    headers, statuses = {"Authorization": f"Bearer {user.token()}"}, []

    def fuzz(operation, make_real):
        @settings(max_examples=EXAMPLES or 4, phases=[Phase.generate])
        @given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]))
        def send(case):
            make_real(case)
            reply = case.call(server.url, session, headers)
            statuses.append(reply.status_code)
            if reply.status_code >= 500:
                crashes.append((operation.label, case.query, case.body))

        send()

    crashes = []
    with requests.Session() as session:
        session.trust_env = False
        others = {found.ok().label: found.ok() for found in schema.get_all_operations()}
        for number, (route, home) in enumerate(routes):
            operation = others.pop(f"{route.method} {PREFIX}{route.path}")
            if EXAMPLES or number % 8 == server.site.database.is_sqlite:  # A strategy is slow to build.
                fuzz(operation, real_ids_for(route, home))
        for operation in others.values():
            fuzz(operation, lambda case: case.path_parameters.update(budget=home.id, account="Checking"))
    assert crashes == []
    assert sum(status < 300 for status in statuses) > len(statuses) / 4  # So it got past the lookups.


def real_ids_for(route, home):
    """Puts the household's own rows, and real dates, where a case has made some up."""
    real = Samples(home).request(route.operation, also=lambda path: True)
    referring = {path[-1] for path, _ in references(route.operation.request_type)}

    def made_real(drawn, sample, name=""):
        if isinstance(drawn, dict) and isinstance(sample, dict):
            return {key: made_real(value, sample.get(key), key) for key, value in drawn.items()}
        if isinstance(drawn, list) and isinstance(sample, list) and sample:
            return [made_real(item, sample[at % len(sample)], name) for at, item in enumerate(drawn)]
        return sample if isinstance(drawn, str) and (name in referring or str(sample).startswith("2026-")) else drawn

    def make_real(case):
        case.path_parameters = {name: real.get(name, home.id) for name in route.path_fields}
        case.query, case.body = made_real(case.query, real), made_real(case.body, real)

    return make_real


def test_an_awkward_value_in_a_sound_request_is_no_server_error(routes):
    """Schemathesis writes no lone surrogate, and seldom an edge of our own limits."""
    chance, crashes = random.Random(0), []
    for route, home in routes:
        samples = Samples(home)
        sound = samples.request(route.operation, also=in_its_path(route))
        whole = samples.request(route.operation, also=lambda path: True)
        tries = [(place, value) for place in places_in(whole) for value in AWKWARD]
        for place, value in tries if EXAMPLES else chance.sample(tries, min(3, len(tries))):
            source = sound if place in places_in(sound) else whole
            if send_raw(home, route, sound | replaced({place[0]: source[place[0]]}, place, value)).status_code >= 500:
                crashes.append((route.operation.name, place, ascii(value)[:20]))
    assert crashes == []


def test_a_rejected_entry_is_named_even_if_its_id_is_no_text(home):
    body = json.dumps({"changes": [{"id": "a\ud800", "notes": "x"}]})
    reply = home.request("POST", "/changesets", {"Content-Type": "application/json"}, content=body)
    assert [entry["id"] for entry in reply.json()["rejected_changes"]] == ["a"]


def places_in(value, place=()):
    """The path of each field, however deep. Of a list, only the first item."""
    children = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    return [found for key, child in children for found in [(*place, key), *places_in(child, (*place, key))]]


def replaced(value, place, new):
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy


def send_raw(home, route, fields):
    """Unlike httpx, it can send a lone surrogate."""
    in_path = {name: quote(str(value), errors="surrogatepass") for name, value in fields.items()}
    path = route.path.partition("{budget}")[2].format(**in_path)
    rest = {name: value for name, value in fields.items() if name not in route.path_fields}
    headers = {"Content-Type": "application/json", "Connection": "close"}  # After a 500 the server closes it anyway.
    if route.has_body:
        return home.request(route.method, path, headers, content=json.dumps(rest))
    return home.request(route.method, f"{path}?{urlencode(rest, doseq=True, errors='surrogatepass')}", headers)
