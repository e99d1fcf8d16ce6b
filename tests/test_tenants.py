"""No route or tool reaches another tenant's rows, or goes beyond its caller's access.

The cases come from the route and tool tables, so a new route or tool is covered as soon as it is listed.
"""

from contextlib import ExitStack

import pytest

from pursefold.core.operation import OPERATIONS, Kind
from pursefold.domain.access import Access
from pursefold.mcp.toolsets import TOOLS
from pursefold.rest.routes import ROUTES
from tests.support.mcp import needed_by, taken_by
from tests.support.rest import Household
from tests.support.routes import BUDGET_ROUTES, in_its_path, name_of, send
from tests.support.samples import Samples, furnish, ledger_rows, references, with_value

BUDGET_TOOLS = [one for tool in TOOLS.values() for one in tool.forms() if one.operation.kind is not Kind.ACROSS_BUDGETS]
each_route = pytest.mark.parametrize("route", BUDGET_ROUTES, ids=name_of)
each_tool = pytest.mark.parametrize("tool", BUDGET_TOOLS, ids=lambda tool: f"{tool.name}-{tool.operation.name}")


class Tenants:
    def __init__(self, server):
        self.ours, self.theirs = (furnish(server.new_user().new_household()) for _ in range(2))
        self.samples, self.their_samples = Samples(self.ours), Samples(self.theirs)
        self.weaker = {access: self.ours.seen_with(access) for access in (Access.READ, Access.CATEGORIZE)}
        self.as_furnished = self.ledgers()

    def ledgers(self):
        return ledger_rows(self.ours), ledger_rows(self.theirs)

    def try_each_reference(self, operation, model, ask, also=lambda path: False, offered=lambda name: True):
        """`ask` gives the reply as text. It must be the same for their id as for one that does not exist."""
        for path, target in references(model):
            if offered(path[0]):
                fields = self.samples.request(operation, model, lambda p, path=path: also(p) or p == path[: len(p)])
                foreign, unknown = self.their_samples.ids(target)[0], f"{target.id_prefix}_000000000000"
                reply = ask(with_value(fields, path, foreign))
                assert foreign in reply, f"{path} was never looked up, so add a hint to tests/support/samples.py"
                assert reply.replace(foreign, unknown) == ask(with_value(fields, path, unknown))
        assert self.ledgers() == self.as_furnished


@pytest.fixture(scope="module")
def tenants(server):
    return Tenants(server)


@pytest.fixture(scope="module")
def agents(tenants):
    """Connected on first use, by access and toolset."""
    connected = {}
    with ExitStack() as stack:

        def agent(access, tool):
            key = (access, min(tool.toolsets))
            if key not in connected:
                connected[key] = stack.enter_context(tenants.ours.agent(access, toolset=key[1]))
            return connected[key]

        yield agent


def test_every_operation_has_a_route_and_only_reads_use_get():
    routes = [route for listed in ROUTES.values() for route in listed]
    routed = {route.operation.name for route in routes}
    assert [tool.name for tool in TOOLS.values() if tool.operation.name not in routed] == []
    assert [name for name, one in OPERATIONS.items() if one.kind is Kind.WRITE and name not in routed] == []
    assert [route.path for route in routes if route.method == "GET" and route.operation.writes] == []


def test_no_route_answers_without_a_token(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path, methods in paths.items() for method in methods if path.startswith("/api/")]
    assert len(calls) > len(BUDGET_ROUTES)
    for method, path in [*calls, ("post", "/mcp")]:
        for headers in ({}, {"Authorization": "Bearer pf_wrong"}):
            assert server.http.request(method, path, headers=headers).status_code == 401, path


@each_route
def test_a_route_into_another_budget_answers_as_for_none(tenants, route):
    fields = tenants.their_samples.request(route.operation, also=in_its_path(route))
    owner_elsewhere = tenants.theirs.user.token(budgets=[tenants.theirs.user.new_budget(name_of(route)).id])
    for token in (tenants.ours.token, owner_elsewhere):
        foreign, unknown = (
            send(Household(tenants.ours.user, token, id_), route, fields) for id_ in (tenants.theirs.id, "b_0")
        )
        assert (foreign.status_code, foreign.text.replace(tenants.theirs.id, "b_0")) == (404, unknown.text)
    assert tenants.ledgers() == tenants.as_furnished


@each_route
def test_a_route_takes_another_tenants_id_as_unknown(tenants, route):
    def ask(fields):
        reply = send(tenants.ours, route, fields)
        return f"{reply.status_code} {reply.text}"

    tenants.try_each_reference(route.operation, route.operation.request_type, ask, in_its_path(route))


@each_route
def test_a_route_needs_its_access(tenants, route):
    fields = tenants.samples.request(route.operation, also=in_its_path(route))
    for access, weaker in tenants.weaker.items():
        if not access.covers(route.operation.access):
            assert send(weaker, route, fields).status_code == 403
        elif not route.operation.writes:
            assert send(weaker, route, fields).status_code != 403
    assert tenants.ledgers() == tenants.as_furnished


@each_tool
def test_a_tool_takes_another_tenants_ids_as_unknown(tenants, agents, tool):
    agent, required = agents(Access.WRITE, tool), needed_by(tool)

    def ask(fields):
        result = agent.attempt(tool.name, **taken_by(tool, fields))
        return f"{result.is_error} {result.content[0].text}"

    def is_required(path):
        return len(path) == 1 and path[0] in required

    fields = tenants.their_samples.request(tool.operation, tool.request_type, is_required)
    fields = taken_by(tool, fields)
    assert "There is no budget" in agent.error(tool.name, **fields, budget_id=tenants.theirs.id)
    tenants.try_each_reference(
        tool.operation, tool.request_type, ask, is_required, tool.schema["properties"].__contains__
    )


@each_tool
def test_a_tool_beyond_the_grant_is_neither_listed_nor_callable(tenants, agents, tool):
    fields = tenants.samples.request(tool.operation, tool.request_type, lambda path: path[0] in needed_by(tool))
    fields = taken_by(tool, fields)
    for access in tenants.weaker:
        agent, allowed = agents(access, tool), access.covers(tool.operation.access)
        assert (tool.name in agent.listed) == allowed
        if not allowed:
            assert f"you have {access} access" in agent.error(tool.name, **fields)
    assert tenants.ledgers() == tenants.as_furnished
