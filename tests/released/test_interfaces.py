"""A program that was written against a release keeps working."""

import copy
import json
from pathlib import Path

import pytest

from tests.released.interfaces import breaks, snapshots

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/openapi.json"))
ROWS = "/api/v1/budgets/{budget}/transactions"
# Each has its upgrade step in the changelog.
CHANGED_ON_PURPOSE = {
    "POST /api/v1/budgets/{budget}/accounts (create_account) takes application/json.off_budget has another default",
    "POST /api/v1/budgets (create_budget) takes application/json.currency has another default",
    "POST /api/v1/budgets (create_budget) takes application/json.time_zone has another default",
    "POST /api/v1/budgets/import (import_budget) takes multipart/form-data.time_zone has another default",
    "pursefold import takes.--time-zone has another default",
    *(f"pursefold statement takes.--{name} has another default" for name in ("keep-balance", "skip-deleted")),
    "tool import_statement takes.keep_balance has another default",
    *(
        f"POST /api/v1/budgets/{{budget}}/accounts/{{account}}/{route}.{name} has another default"
        for name in ("keep_balance", "skip_deleted")
        for route in (
            "statements (import_statement) takes application/json",
            "statements/preview (preview_statement) takes application/json",
            "imports (upload_statement) takes multipart/form-data",
        )
    ),
}


@pytest.fixture(scope="module")
def current():
    return snapshots()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_nothing_that_was_released_has_broken(current, release):
    released = {name: json.loads((release / f"{name}.json").read_text()) for name in current}
    assert set(breaks(released, current)) - CHANGED_ON_PURPOSE == set()


def model(snapshot, name):
    return snapshot["openapi"]["components"]["schemas"][name]


def fields(snapshot, kind, name):
    return snapshot[kind][f"{name} takes"]["properties"]


BREAKING = {
    "is gone": lambda one: one["openapi"]["paths"][ROWS].pop("post"),
    "gives 200.items[].amount is gone": lambda one: model(one, "TransactionView")["properties"].pop("amount"),
    "may now be ['null']": lambda one: model(one, "LineView")["properties"]["id"].update(type=["string", "null"]),
    "may now lack ['tags']": lambda one: model(one, "TransactionView")["required"].remove("tags"),
    "now requires ['notes']": lambda one: model(one, "NewTransaction")["required"].append("notes"),
    "has a tighter maxLength": lambda one: model(one, "NewTransaction")["properties"]["account"].update(maxLength=5),
    "takes fewer values": lambda one: model(one, "Mode")["enum"].pop(),
    "no longer takes ['number']": lambda one: fields(one, "tools", "tool create_transaction")["amount"].update(
        type="string"
    ),
    "tool get_payees in chat is gone": lambda one: one["tools"].pop("tool get_payees in chat"),
    "--repair is gone": lambda one: fields(one, "commands", "pursefold check").pop("--repair"),
    "has another default": lambda one: fields(one, "commands", "pursefold serve")["--port"].update(default=80),
    "budget is gone": lambda one: fields(one, "python", "pursefold.local.Client.call").pop("budget"),
}


@pytest.mark.parametrize("fault", BREAKING)
def test_a_breaking_change_is_found(current, fault):
    changed = copy.deepcopy(current)
    BREAKING[fault](changed)
    assert any(found.endswith(fault) for found in breaks(current, changed))


def test_an_addition_is_no_break(current):
    grown = copy.deepcopy(current)
    grown["openapi"]["paths"]["/api/v1/receipts"] = grown["openapi"]["paths"][ROWS]
    for name in ("NewTransaction", "TransactionView"):
        model(grown, name)["properties"]["receipt"] = {"type": "string"}
    model(grown, "TransactionView")["required"].append("receipt")
    model(grown, "NewTransaction")["required"].remove("account")
    model(grown, "Mode")["enum"].append("payday")
    grown["tools"]["tool add_receipt takes"] = {"type": "object", "required": ["file"]}
    fields(grown, "commands", "pursefold check")["--quiet"] = {"type": "boolean"}
    assert list(breaks(current, grown)) == []
